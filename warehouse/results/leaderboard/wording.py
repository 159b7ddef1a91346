"""The sentences under a leaderboard: who leads each suite, how to read it, and what needs care."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from warehouse.output.notes import Note, listed
from warehouse.output.rounding import Quantity
from warehouse.results.leaderboard.columns import OVERALL, BoardColumn
from warehouse.results.leaderboard.grid import BoardGrid
from warehouse.results.leaderboard.ranks import MOST_LEADERS, Contest
from warehouse.results.leaderboard.rates import Standings
from warehouse.trials.entries import UNKNOWN, Cell, unversioned_names, version_name
from warehouse.trials.notes import outside_totals_notes, unscored_words

_MOST_NAMED = 3


def leader_notes(
    standings: Standings, suite: str, ranked: dict[BoardColumn, list[Contest]]
) -> Iterator[Note]:
    """Say who leads a suite, for each of its versions, in the first section that has it."""
    column = BoardColumn("total", suite)
    title = suite
    if suite == UNKNOWN:
        title = "No suite" if len(standings.suites) > 1 else f"All {standings.trials.task_word}s"
    if not ranked[column] and len(standings.weights[column]) > 1:
        statement = f"{title}: no model has every environment, so there is no total to rank."
        yield Note("leader", statement, suite=suite, version=None, leaders=[], tied=[])
    for contest in ranked[column]:
        if contest.entries[0].section != ranked[column][0].entries[0].section:
            break
        placings = {standings.names[entry]: its for entry, its in contest.placings.items()}
        leaders = [name for name, its in placings.items() if its.is_best]
        tied = [name for name, its in placings.items() if its.is_tied_with_best and not its.is_best]
        place = f"{title}, {version_name(contest.version)}" if contest.version else title
        short = {name: name for name in placings}
        if contest.version:  # the sentence names the version once
            short = {
                standings.names[e]: name for e, name in unversioned_names(contest.entries).items()
            }
        named = ([short[name] for name in its] for its in (leaders, tied))
        statement = f"{place}: {_finding(contest, column, *named)}."
        values: dict[str, Any] = {"version": contest.version, "leaders": leaders, "tied": tied}
        values |= {"is_lone": len(placings) == 1, "ranked": len(placings)}
        yield Note("leader", statement, suite=suite, **values)


def _finding(contest: Contest, column: BoardColumn, leaders: list[str], tied: list[str]) -> str:
    standings, placings = contest.standings, contest.placings
    first = next((e for e in contest.entries if placings[e].is_best), contest.entries[0])
    result, quantity = standings.results[column][first], standings.quantity(column)
    figure = quantity.with_interval(result.rate or 0, result.ci_low, result.ci_high)
    if contest.metric.name != "success":
        figure = f"a {quantity.name} of {figure}"
    if len(contest.entries) == 1:
        return f"only {standings.names[first]} has a result, {figure}"
    if all(map(contest.metric.is_failure, contest.rates.values())):
        return "no model succeeded, so none leads"
    if not leaders:
        reason = _why_none_leads(contest, quantity)
        rivals = listed(tied, _MOST_NAMED) or "any model"
        return f"no leader is named, since {reason}; {rivals} may be the best"
    lead = (
        f"{listed(leaders, _MOST_NAMED)} {'leads' if len(leaders) == 1 else 'lead'} with {figure}"
    )
    if tied:
        whom = "it" if len(leaders) == 1 else "them"
        return f"{lead}, but {listed(tied, _MOST_NAMED)} cannot be told from {whom}"
    if len(leaders) == len(contest.entries):
        return lead
    place = contest.entries.index(first)
    if all(place in winners for winners in contest.beaten_by.values()):
        return f"{lead}, significantly ahead of all others"
    return f"{lead}, and each other model is significantly behind at least one"


def _why_none_leads(contest: Contest, quantity: Quantity) -> str:
    trials = contest.standings.trials

    def named(places: Iterable[int]) -> str:
        return listed(contest.standings.names[contest.entries[n]] for n in places)

    if not contest.front_runners:
        value = "an amount" if quantity.is_amount else "a score"
        return f"every model lacks {value} for over a tenth of the {trials.task_word}s"
    place, rivals = next(iter(contest.front_runners.items()))
    if contest.metric.is_failure(contest.rates[contest.entries[place]]):
        return f"only models that lack over a tenth of the {trials.task_word}s have a success"
    among = " of those that are not partial" * (
        contest.rates[contest.entries[0]] != contest.rates[contest.entries[place]]
    )
    highest = f"{named([place])} has the {quantity.best} {quantity.name}{among}"
    ahead, behind = ("above", "below")[:: quantity.sign]
    if winners := contest.beaten_by.get(place):
        shared = f"the {trials.task_word}s that they share"
        return f"{highest}, but is significantly {behind} {named(winners)} on {shared}"
    return f"{highest}, but {unscored_words(trials)} could put {named(rivals)} {ahead} it"


def legend_notes(standings: Standings, grid: BoardGrid) -> Iterator[Note]:
    yield Note("marks", grid.legend, severity="method")
    statement = "A rank is the range that tests of all pairs leave open, after Holm's correction."
    yield Note("ranks", statement, severity="method")
    scored = [cell for cell in standings.cells if standings.trials.metrics.of(cell).name == "score"]
    if scored and len(scored) < len(standings.cells):
        names = listed(standings.labels.name(*cell) for cell in scored)
        statement = f"The mean score, and not the success rate, is given for {names}."
        yield Note("metrics", statement, "--metric chooses one for all.", "method", cells=scored)
    totals = [c for c in grid.columns if c.kind == "total" and len(standings.weights[c]) > 1]
    if totals:
        yield Note("totals", "A suite's environments weigh equally in its total.", "", "method")
    yield from outside_totals_notes(_outside_totals(standings), standings.trials.trial_word)
    if lacking := [
        f"{line.name} in {total.suite}"
        for line in grid.lines
        if not line.entry.is_reference
        for total in totals
        if total not in line.results and any(c.suite == total.suite for c in line.results)
    ]:
        statement = f"No total, since an environment is missing: {listed(lacking)}."
        yield Note("no_total", statement, "--environment chooses them.", entries=lacking)
    if OVERALL in grid.columns:
        statement = "Overall is the mean of the suite totals, for models that have them all."
        yield Note("overall", statement, "--suite and --environment choose the cells.", "method")
    if any(line.entry.is_reference for line in grid.lines):
        yield Note("reference", "Humans are shown for reference, and are not ranked.", "", "method")


def _outside_totals(standings: Standings) -> dict[str, int]:
    """Count the trials of each cell that has no weight in its suite's total."""
    sizes: Counter[Cell] = Counter()
    for slot, rate in standings.rates.items():
        sizes[slot.cell] += rate.n
    return {
        standings.labels.name(*cell): sizes[cell]
        for cell in standings.cells
        if cell not in standings.weights[BoardColumn("total", cell.suite)]
    }


def ranking_notes(standings: Standings, shown: Sequence[Contest]) -> Iterator[Note]:
    task, names = standings.trials.task_word, standings.names
    if any(contest.version for contest in shown):
        statement = "Entries are ranked only against those on the same benchmark version."
        yield Note("ranked_by_version", statement)
    if left_out := [names[entry] for contest in shown for entry in contest.left_out]:
        statement = f"Overall leaves out {listed(left_out)}, and ranks only the others."
        if ahead := dict.fromkeys(
            names[entry]
            for contest in shown
            for place in contest.front_runners
            for entry in contest.left_out_ahead_of(place)
        ):
            statement += (
                f" Its {standings.basis.quantity.best} is not marked best, since it is behind "
                f"{listed(ahead)} where both have results."
            )
        yield Note("overall", statement, "--suite chooses the suites.", entries=left_out)
    if any(contest.is_limited for contest in shown):
        statement = (
            f"Pairwise tests are limited: each entry is tested against its column's {MOST_LEADERS} "
            f"{standings.basis.quantity.best} rates only. The ranks hold, but are wider than all "
            "pairs would give."
        )
        yield Note("limited_pairs", statement, leaders=MOST_LEADERS)
    partial = [
        names[e] for its in shown for e, placing in its.placings.items() if placing.is_partial
    ]
    if partial := list(dict.fromkeys(partial)):
        statement = (
            f"Shown with their n and not marked best, since they lack over a tenth of a column's "
            f"{task}s: {listed(partial)}."
        )
        yield Note("partial_entries", statement, entries=partial)
    if any(contest.has_unshared_tasks for contest in shown):
        statement = f"Not every model has the same {task}s. A test uses those that two models share"
        if not any(its.are_tasks_named for its in standings.tallies.values()):
            statement += ", and is unpaired if there are hardly any"
        yield Note("unshared_tasks", f"{statement}.", "`compare` counts them.")
