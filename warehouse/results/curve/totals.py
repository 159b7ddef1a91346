"""The steps of a curve as totals, in which the cells weigh as they do on a leaderboard."""

from collections.abc import Mapping, Sequence

from warehouse.results.compare.matchup import Matchup
from warehouse.results.compare.rows import ComparedRows
from warehouse.results.compare.totals import tested_totals
from warehouse.results.curve.wording import Row
from warehouse.results.leaderboard.rates import total_rate
from warehouse.stats import Rate
from warehouse.store.sql import literal
from warehouse.trials.contrast import contrast
from warehouse.trials.counting import CountedTrials
from warehouse.trials.entries import Cell
from warehouse.trials.metrics import common_metric
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.tallies import Tallies, Tally

Weights = Mapping[Cell, float]


def curve_weights(trials: CountedTrials, totals: Sequence[Weights]) -> Weights:
    """Let those of the suites' totals that have trials weigh equally, as in Overall.

    Ratings cannot be averaged with the results of another suite, so then the first stands alone.
    """
    query = f"select distinct suite, environment from {trials.copied} where {IS_SCORED}"
    found = set(trials.snapshot.fetch(query))
    kept = [its for total in totals if (its := [cell for cell in total if cell in found])]
    metric = common_metric(trials.metrics.of(cell) for its in kept for cell in its)
    kept = kept if metric.is_fraction or metric.is_amount else kept[:1]
    return {cell: 1 / len(its) / len(kept) for its in kept for cell in its}


def in_cells(weights: Weights) -> str:
    """Return the condition for a trial in one of these cells."""
    return " or ".join(
        f"(suite = {literal(suite)} and environment "
        f"{'is null' if environment is None else f'= {literal(environment)}'})"
        for suite, environment in weights
    )


class StepParts:
    """The tallies that make up each step, with their weights. Without several cells to weigh, a
    step is its own only part."""

    def __init__(self, steps: Tallies, keys: Sequence[str], weights: Weights) -> None:
        self.weights = list(weights.values()) or [1.0]
        self._parts = {step: {step: 1.0} for step in steps.values()}
        if len(weights) > 1:
            cells = Tallies(steps.trials, [*keys, *Cell._fields])
            for group, step in steps.items():
                its = {cell: w for cell, w in weights.items() if cells[(*group, *cell)].n}
                parts = {cells[(*group, *cell)]: w / sum(its.values()) for cell, w in its.items()}
                self._parts[step] = parts or {step: 1.0}

    def has_all(self, step: Tally) -> bool:
        return len(self._parts[step]) == len(self.weights)

    def by_cell(self, steps: Sequence[Tally]) -> list[Sequence[Tally]]:
        """Return each cell's tallies of some steps that have all cells."""
        return list(zip(*(self._parts[step] for step in steps), strict=True))

    def rate(self, step: Tally, confidence: float | None = None) -> Rate:
        parts = self._parts[step]
        return total_rate(parts, confidence) if len(parts) > 1 else step.rate(confidence)

    def replicate_columns(self, step: Tally) -> Row:
        """Only a replicate that has all of the step's cells has a total."""
        columns, parts = step.replicate_columns(), self._parts[step]
        if len(parts) > 1 and columns["replicate_rates"]:
            rates = [(w, its.replicate_columns()["replicate_rates"]) for its, w in parts.items()]
            columns["replicate_rates"] = {
                name: sum(w * its[name] for w, its in rates)
                for name in columns["replicate_rates"]
                if all(name in its for _, its in rates)
            }
        return columns


def weighed_tests(
    tested: Sequence[Row], matchup: Matchup, compared: ComparedRows, weights: Weights
) -> list[Row]:
    """Test the same pairs again, as totals of the cells that both sides have."""
    trials, confidence = compared.tallies.trials, matchup.trials.selection.confidence
    cells = Tallies(trials, [*compared.group_sql, *Cell._fields], task=matchup.task_sql)
    groups = {tally: group for group, tally in compared.tallies.items()}
    totals = []
    for row in tested:
        shared = []
        for cell, weight in weights.items():
            a, b = (cells[(*groups[side], *cell)] for side in row["contrast"].sides)
            if a.n and b.n and (found := contrast(a, b, confidence)):
                shared.append((found, weight))
        whole = sum(weight for _, weight in shared)
        totals.append([(found, weight / whole) for found, weight in shared])
    kept = [row for row, its in zip(tested, totals, strict=True) if its]
    figures = tested_totals(list(filter(None, totals)), matchup)
    return [row | its for row, its in zip(kept, figures, strict=True)]
