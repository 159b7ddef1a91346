"""`check`: what could make a number wrong."""

from collections.abc import Iterator

from warehouse.output.table import Table
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier

Finding = tuple[str, str | None, int, str]

_EPISODES = (
    "if(count(*) = 1, 'episode ', 'episodes ') || array_to_string("
    "list(episode || if(repeat > 0, '_r' || repeat, '') order by episode_id)[:10], ', ')"
    " || if(count(*) > 10, ', ...', '')"
)
_CHECKS = {
    "unfinished": f"""
        select run, count(*), {_EPISODES} from episode_facts where is_unfinished group by run""",
    "unscored": f"select run, count(*), {_EPISODES} from unscored_episodes group by run",
    "problems": """
        select run, count(*), min(path || ': ' || message)
            || if(count(*) > 1, ' The view ingest_problems has the rest.', '')
        from ingest_problems group by run""",
    "mixed_prompts": """
        select run, max(wordings), 'prompts worded differently within '
            || string_agg(suite, ', ' order by suite)
        from (
            select run, suite, count(distinct template_id) as wordings from (
                select run, template_id, if(suite = 'FS-2', suite, 'FS-1') as suite
                from episode_facts inner join prompts using (prompt_id)
            ) group by run, suite
        ) where wordings > 1 group by run""",
    "copy": """
        select run, 1, if(is_identical, 'every', 'nearly every') || ' episode is the same as in '
            || original_run
        from run_copies""",
}


def check(snapshot: Snapshot) -> Table:
    """One row per finding, and one per run that covers a scenario set exactly."""
    findings = [
        (name, *row) for name, sql in _CHECKS.items() for row in snapshot.fetch(f"{sql} order by 1")
    ]
    findings += _broken_relations(snapshot)
    coverage = snapshot.table("from run_coverage")
    for row in coverage:
        counts = ", ".join(f"{row[key]} {key}" for key in ("missing", "extra", "repeated"))
        detail = f"{row['flown']} of {row['scenarios']} in {row['scenario_set']}: {counts}"
        findings.append(
            ("coverage", row["run"], row["missing"] + row["extra"] + row["repeated"], detail)
        )
    rows = [(name, run, bool(count), count, detail) for name, run, count, detail in findings]
    notes = []
    if not snapshot.fetch("select 1 from runs where kind = 'scenario_set' limit 1"):
        notes.append("Coverage was not checked: ingest FlySearch's scenario templates for that.")
    elif others := snapshot.fetch(
        "select name from runs where kind = 'flights' and name not in (select unnest($1::text[])) "
        "order by name",
        [coverage.column("run")],
    ):
        notes.append(f"Flew no stored scenario set: {', '.join(name for (name,) in others)}.")
    notes.append(f"Findings: {sum(row[2] for row in rows) or 'none'}.")
    return Table(("check", "run", "is_finding", "count", "detail"), rows, tuple(notes))


def _broken_relations(snapshot: Snapshot) -> Iterator[Finding]:
    """Keys and relations are declared in the models, and not all enforced by the database."""
    from warehouse.store.models import Base

    for mapper in sorted(Base.registry.mappers, key=lambda each: each.class_.__name__):
        table = mapper.class_.__table__
        tests = {
            f"{table.name}.{column.name} refers to nothing in {target}": (
                f"from {table.name} where {column.name} is not null and {column.name} not in "
                f"(select {target} from {target.partition('.')[0]})"
            )
            for column in table.columns
            if (target := column.info.get("refers_to"))
        }
        if not table.primary_key.columns and table.name != "problems":
            key = ", ".join(identifier(column.name) for column in mapper.primary_key)
            tests[f"{table.name} has rows with the same {key}"] = (
                f"from (select 1 from {table.name} group by {key} having count(*) > 1)"
            )
        for detail, rows in tests.items():
            if count := snapshot.fetch(f"select count(*) {rows}")[0][0]:
                yield "relations", None, count, detail
