"""The notes on what the rows of a comparison hold, and on what they leave out."""

from collections.abc import Iterator, Sequence
from typing import Any

from warehouse.output.notes import Note, listed
from warehouse.results.compare.matchup import Matchup
from warehouse.results.compare.rows import ComparedRows
from warehouse.trials.keys import Group
from warehouse.trials.notes import (
    interval_notes,
    replicate_key_notes,
    unscored_advice,
    unscored_words,
)


def row_notes(
    matchup: Matchup, compared: ComparedRows, tested: Sequence[dict[str, Any]]
) -> Iterator[Note]:
    """`tested` are the results of those of the rows that could be tested."""
    trials, keys = matchup.trials, compared.keys
    if groups := compared.one_sided:
        statement = f"Not compared, since only one side has them: {_named(groups, keys)}."
        yield Note("one_sided_groups", statement, groups=groups)
    pairs = {row["contrast"].sides for row in tested}
    if groups := [row.values for row in compared.rows if (row.a, row.b) not in pairs]:
        statement = f"not compared, since the sides share no task there: {_named(groups, keys)}."
        yield Note("no_shared_task", statement, severity="warning", groups=groups)
    yield from side_notes(matchup, compared, is_a=True)
    yield from side_notes(matchup, compared, is_a=False)
    names = {a: matchup.a.name for a, _ in pairs} | {b: matchup.b.name for _, b in pairs}
    yield from interval_notes(trials, names)
    yield from replicate_key_notes(trials, names)
    if not compared.is_by_cell and any(len({s.cell for s in a.slots}) > 1 for a, _ in pairs):
        advice = "Add suite,environment to --by to part them."
        if "suite" in keys and _has_unequal_environments(matchup):
            statement = (
                "rows pool environments of different sizes, so they differ from the suites' "
                "totals, in which environments weigh equally."
            )
            yield Note("pooled_cells", statement, "Without --by, the totals are shown.", "warning")
        else:
            yield Note("pooled_cells", "Rows pool suites or environments.", advice)


def _has_unequal_environments(matchup: Matchup) -> bool:
    return bool(
        matchup.trials.snapshot.fetch(
            "select suite from (select suite, count(distinct task_id) as size "
            f"from {matchup.in_common_cells.copied} group by suite, environment) "
            "group by suite having count(distinct size) > 1"
        )
    )


def side_notes(matchup: Matchup, compared: ComparedRows, *, is_a: bool) -> Iterator[Note]:
    """Count the unfinished and the unscored trials of one side."""
    trials, name = matchup.trials, (matchup.a if is_a else matchup.b).name
    tallies = [its for group, its in compared.tallies.items() if group[0] == is_a]
    whose = f"{trials.trial_word}s of {name}"
    if count := sum(its.unfinished for its in tallies):
        statement = f"Unfinished {whose}, counted as they stand: {count}."
        yield Note("unfinished", statement, side=name, count=count)
    if count := sum(its.unscored for its in tallies):
        fate = "counted as failures" if trials.selection.are_unscored_zero else "not compared"
        statement = f"Unscored {whose}, which are {fate}: {count}."
        if trials.metrics.usual.is_amount:
            statement = f"Not compared: {count} of {name}'s {unscored_words(trials)}."
        yield Note("unscored", statement, unscored_advice(trials), side=name, count=count)


def _named(groups: Sequence[Group], keys: Sequence[str]) -> str:
    return listed(
        dict.fromkeys(
            " ".join(
                f"no {key}" if value == "" else str(value)
                for key, value in zip(keys, group, strict=True)
                if value is not None or key != "environment"
            )
            for group in groups
        )
    )
