"""`check`: what could make a number wrong."""

from collections.abc import Iterator

from warehouse.output.columns import Column
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.sources.registry import TRAITS
from warehouse.store.addresses import Addresses
from warehouse.store.layout import KEYS, RELATIONS
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier
from warehouse.trials.abilities import rows_for
from warehouse.trials.keys import natural_order

Finding = tuple[str, str | None, int, str]  # its kind, the run, how many there are, and the detail

_COLUMNS = (
    Column("check", "section", text=lambda row: row["check"].replace("_", " ")),
    Column("run", "key"),
    Column("is_finding", "flag", usual=True),
    Column("count", "count"),
    Column("detail"),
)
_FIRST_KINDS = (
    "unfinished",
    "unscored",
    "problems",
    "stated_figure",
    "stray_positions",
    "missing_positions",
    "mixed_prompts",
    "copy",
)
_RUNS_AT_ONCE = 100  # whose trials' names are in memory
_DOUBTFUL_TRIALS = """
select
    case when is_scored(success, score) then 'unfinished' else 'unscored' end as finding,
    run,
    count(*),
    min_by(struct_pack(source, run_id, trial_id, episode, repeat), trial_id, 10),
    list_sort(list_distinct(list(unscored_reason)))[1:3]
from trials_at()
where not is_scored(success, score) or is_unfinished
group by finding, run
"""


def check(snapshot: Snapshot) -> Table:
    """Return one row per finding, and one per run that covers a scenario set exactly."""
    findings: list[Finding] = snapshot.fetch(
        "select finding, run, findings, detail from run_findings"
    )
    findings += _doubtful_trials(snapshot)
    findings += snapshot.fetch(
        f"select 'stated_figure', run, 1, detail from {rows_for('stated_figures')} order by all"
    )
    kinds = list(dict.fromkeys([*_FIRST_KINDS, *sorted(row[0] for row in findings)]))
    findings.sort(key=lambda row: (kinds.index(row[0]), natural_order([row[1]])))
    findings += _broken_relations(snapshot)
    coverage = snapshot.table("from run_coverage")
    for row in coverage:
        gaps = {key: row[key] for key in ("missing", "extra", "repeated")}
        counts = ", ".join(f"{count} {key}" for key, count in gaps.items())
        detail = "{flown} of {scenarios} in {scenario_set}: ".format_map(row) + counts
        findings.append(("coverage", row["run"], sum(gaps.values()), detail))
    rows = [(kind, run, bool(count), count, detail) for kind, run, count, detail in findings]
    total = sum(row[2] for row in rows)
    notes = (
        *_coverage_notes(snapshot, set(coverage.column("run"))),
        Note("findings", f"Findings: {total or 'none'}.", severity="method", count=total),
    )
    return Table.of(_COLUMNS, rows, notes)


def _doubtful_trials(snapshot: Snapshot) -> Iterator[Finding]:
    """Name each run's first unscored and unfinished trials as their addresses do."""
    rows = snapshot.fetch(_DOUBTFUL_TRIALS)
    for start in range(0, len(rows), _RUNS_AT_ONCE):
        batch, addresses = rows[start : start + _RUNS_AT_ONCE], Addresses(snapshot.fetch)
        addresses.expect(trial for *_, trials, _ in batch for trial in trials)
        for kind, run, count, trials, reasons in batch:
            noun = "episode" if TRAITS[trials[0]["source"]].positions else "result"
            names = [*map(addresses.name_in_run, trials), *["..."] * (count > len(trials))]
            why = f": {'; '.join(reasons)}" if reasons else ""
            yield kind, run, count, f"{noun}{'s' * (count > 1)} {', '.join(names)}{why}"


def _coverage_notes(snapshot: Snapshot, covered: set[str]) -> Iterator[Note]:
    runs = snapshot.table("select run, kind from run_labels order by run")
    for source in (each for each in TRAITS.values() if each.task_list_kind):
        own = (row["run"] for row in runs if row["kind"] == source.run_kind)
        others, task = [run for run in own if run not in covered], source.task_noun
        if others and source.task_list_kind not in runs.column("kind"):
            advice = f"Ingest FlySearch's {task} templates for that."
            yield Note("coverage_unchecked", "Coverage was not checked.", advice, "method")
        elif others:
            statement = f"Flew no stored {task} set: {', '.join(others)}."
            yield Note("no_scenario_set", statement, runs=others)


def _broken_relations(snapshot: Snapshot) -> Iterator[Finding]:
    """The models declare keys and relations that the database does not enforce."""
    tests = {
        f"{table}.{column} refers to nothing in {target}.{target_column}": (
            f"from {table} where {column} is not null and {column} not in "
            f"(select {target_column} from {target})"
        )
        for table, column, target, target_column in RELATIONS
    }
    for table, columns in KEYS.items():
        if len(columns) > 1 and table != "problems":
            key = ", ".join(map(identifier, columns))
            tests[f"{table} has rows with the same {key}"] = (
                f"from (select 1 from {table} group by {key} having count(*) > 1)"
            )
    for detail, rows in tests.items():
        if count := snapshot.fetch(f"select count(*) {rows}")[0][0]:
            yield "relations", None, count, detail
