"""`compare`: whether one side beats another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.notes import Note, listed
from warehouse.output.table import Table
from warehouse.results.compare_layout import Comparison, describe
from warehouse.results.contrast import CONTRAST_COLUMNS, CONTRAST_PERCENT, contrast, verdict
from warehouse.results.entries import Cell
from warehouse.results.grouping import Group, Keys, natural_sorted, sorted_groups, split_keys
from warehouse.results.matchup import Matchup, match_up
from warehouse.results.selection import Selection
from warehouse.results.sides import Side, find_sides
from warehouse.results.tallies import Tallies, tally
from warehouse.results.trials import SelectedTrials, select_trials
from warehouse.stats import holm
from warehouse.store.snapshot import Snapshot

_COLUMNS = (
    *(*Cell._fields, *CONTRAST_COLUMNS, "p_adjusted", "verdict", "detectable", "needed"),
    *("unshared_a", "unshared_b", "episodes_a", "episodes_b", "unscored_a", "unscored_b", "method"),
)


def compare(
    snapshot: Snapshot, selection: Selection, a: str, b: str, by: Keys | None = None
) -> Comparison:
    """Return A minus B for each suite and environment that both have, or for each group of `by`
    within those."""
    trials, side_a, side_b = _sides(snapshot, selection, a, b)
    keys = [] if by is None else split_keys(by)
    expressions = {f"by_{n}": sql for n, sql in enumerate(trials.key_expressions(keys))}
    matchup = match_up(trials, side_a, side_b, expressions)
    columns = list(expressions)
    if by is None:
        keys = columns = list(matchup.shared_keys)
    # A group of these tallies starts with whether it is side A's.
    tallies = tally(snapshot, matchup.relation, ["is_a", *columns], task="pairing_id")
    of_a, of_b = ({g[1:] for g in tallies.scored if g[0] == is_a} for is_a in (True, False))
    if not (groups := sorted_groups(of_a & of_b, keys)):
        raise WarehouseError(f"{a} and {b} have no {listed(keys)} in common. Change --by.")
    cells = _cells_by_group(matchup, columns)
    rows = _tested(tallies, groups, selection.confidence)
    for group, row in zip(groups, rows, strict=True):
        row["keys"] = dict(zip(keys, group, strict=True))
        row |= _place(cells[(True, *group)], cells[(False, *group)])
    notes = [*matchup.notes, *_left_out(matchup, tallies, sorted_groups(of_a ^ of_b, keys))]
    if by is not None and any(len(cells[(True, *group)]) > 1 for group in groups):
        advice = "Add suite,environment to --by to part them."
        notes.append(Note("pooled_cells", "Rows pool suites or environments.", advice))
    extra_keys = [key for key in keys if key not in Cell._fields]
    table = Table(
        (*_COLUMNS, *extra_keys),
        [(*(row[c] for c in _COLUMNS), *(row["keys"][k] for k in extra_keys)) for row in rows],
        tuple(notes),
        CONTRAST_PERCENT | {"detectable"},
    )
    contrasts = [row["contrast"] for row in rows]
    return describe(table, contrasts, matchup, None if by is None else keys)


def is_regression(table: Table) -> bool:
    """Whether A is significantly worse than B in some row, after Holm's correction."""
    return "b_better" in table.column("verdict")


def _sides(
    snapshot: Snapshot, selection: Selection, a: str, b: str
) -> tuple[SelectedTrials, Side, Side]:
    side_a, side_b = find_sides(snapshot, a, b)
    trials = select_trials(snapshot, selection, [side_a.condition(), side_b.condition()])
    return trials, side_a, side_b


def _tested(tallies: Tallies, groups: Sequence[Group], confidence: float) -> list[dict[str, Any]]:
    """Test A against B in each group, with Holm's correction over the groups."""
    paired = tallies.paired([((True, *group), (False, *group)) for group in groups])
    contrasts = [contrast(each, confidence) for each in paired]
    adjusted = holm(found.test.p_value for found in contrasts)
    # A row that passes Holm's strictest step is settled whatever the other rows do.
    strictest = 1 - (1 - confidence) / len(groups)
    rows = []
    for group, its_tally, found, p in zip(groups, paired, contrasts, adjusted, strict=True):
        power = contrast(its_tally, strictest).test if len(groups) > 1 else found.test
        result = verdict(found.test.difference, p, confidence)
        rows.append(
            {
                **found.columns(),
                "contrast": found,
                "p_adjusted": p,
                "verdict": result,
                "detectable": power.detectable,
                "needed": power.needed if result == "inconclusive" else None,
                "unscored_a": tallies[(True, *group)].unscored,
                "unscored_b": tallies[(False, *group)].unscored,
            }
        )
    return rows


def _cells_by_group(matchup: Matchup, columns: Sequence[str]) -> dict[Group, set[Cell]]:
    """Return the cells in which each side has scored trials, for each group of the tallies."""
    keys = ["is_a", *columns]
    cells = defaultdict(set)
    for row in matchup.trials.snapshot.table(
        f"select distinct {', '.join(dict.fromkeys([*keys, *Cell._fields]))} "
        f"from {matchup.relation} where success is not null"
    ):
        cells[tuple(row[key] for key in keys)].add(Cell(row["suite"], row["environment"]))
    return cells


def _place(cells_a: set[Cell], cells_b: set[Cell]) -> dict[str, str | None]:
    """Return a row's suite and environment. Where the sides differ, it reads `FS-1 vs FS-2`."""
    place: dict[str, str | None] = {}
    for key in Cell._fields:
        a, b = (
            ", ".join(natural_sorted({getattr(cell, key) for cell in cells} - {None}))
            for cells in (cells_a, cells_b)
        )
        place[key] = (a or None) if a == b else f"{a or 'none'} vs {b or 'none'}"
    return place


def _left_out(matchup: Matchup, tallies: Tallies, one_sided: Sequence[Group]) -> Iterator[Note]:
    if one_sided:
        names = listed(" ".join(map(str, group)) for group in one_sided)
        statement = f"Not compared, since only one side has them: {names}."
        yield Note("one_sided_groups", statement, groups=one_sided)
    for side, is_a in ((matchup.a, True), (matchup.b, False)):
        if count := sum(its.unscored for group, its in tallies.items() if group[0] == is_a):
            statement = (
                f"Unscored {matchup.trials.trial_word}s of {side.name}, which are not compared: "
                f"{count}."
            )
            yield Note("unscored", statement, "`check` names them.", side=side.name, count=count)


def discordant(snapshot: Snapshot, selection: Selection, a: str, b: str) -> Table:
    """List the shared tasks on which one side did better.

    Each row names two trials to look at: a success of the better side and a failure of the other.
    """
    trials, side_a, side_b = _sides(snapshot, selection, a, b)
    # `of_task` describes the task. `of_trial` names a trial, as {heading: column of the trial}.
    if trials.is_flights:
        of_task = ["environment", "scenario_id", "seed", "object_type", "start_altitude_m"]
        of_trial, added = {"run": "run", "episode": "episode", "repeat": "repeat"}, []
    else:
        of_task, of_trial = ["task_id"], {"run": "run", "session": "session_id"}
        added = ["example_a.task", *(f"example_{s}.episode as episode_{s}" for s in "ab")]
    fields = {"suite", "environment", "task", "episode", "trial_id", *of_task, *of_trial.values()}
    example = f"struct_pack({', '.join(sorted(fields))})"
    matchup = match_up(trials, side_a, side_b, {"example": example})
    columns = [
        "least(example_a.suite, example_b.suite) as suite",
        *(f"example_a.{name}" for name in of_task),
        "case when is_a_better then $a else $b end as solved_by",
        "successes_a, episodes_a, successes_b, episodes_b",
        *(f"example_{s}.{of_trial[name]} as {name}_{s}" for s in "ab" for name in of_trial),
        *added,
    ]
    table = snapshot.table(
        f"with sided_trials as {matchup.relation} select {', '.join(columns)} "
        "from discordant_tasks('sided_trials') "
        "order by example_a.environment, not is_a_better, example_a.trial_id",
        {"a": a, "b": b},
    )
    suites = natural_sorted(set(table.column("suite")))
    rows = sorted(table.rows, key=lambda row: suites.index(row[table.columns.index("suite")]))
    empty = Note("no_discordant_tasks", f"The sides differ on no shared {trials.task_word}.")
    return Table(table.columns, rows, (*([] if table else [empty]), *matchup.notes))
