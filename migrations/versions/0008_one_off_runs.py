"""Evaluation runs of one result each, named by one-off UUIDs, become one run for each file.

Automata gives a fresh UUID to each result that is made outside its harness. Such results now
belong to their file's own run, so the next ingest of that file must find them there.
"""

import os
import re
from collections import defaultdict
from typing import Any, NamedTuple

from alembic import op

revision = "0008"
down_revision = "0007"

_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_LABELS = ("model_label", "agent_label", "benchmark_version_label", "suite_label", "ablation_label")

# A file with a single result is left as it is, since that may be the first of a harness's run.
_SOURCES_OF_ONE_RESULT = """
select path, part, source_id, sources.run_id, min(result_id) as result_id
from sources inner join eval_entries using (source_id)
where path != '<stdin>'
group by path, part, source_id, sources.run_id
qualify count(*) = 1 and sum(count(*)) over (partition by path) > 1
order by source_id
"""

_MOVE_RESULTS = """
update eval_results set run_id = new_run_id
from (select result_id, arg_min(new_run_id, source_id) as new_run_id from moves group by all) as m
where eval_results.result_id = m.result_id;

update eval_entries set source_id = new_source_id, run_id = new_run_id from moves
where eval_entries.source_id = moves.source_id;

update eval_entries set position = renumbered.position
from (
    select source_id, result_id,
        row_number() over (partition by source_id order by result_id) - 1 as position
    from eval_entries where source_id in (select new_source_id from moves)
) as renumbered
where eval_entries.source_id = renumbered.source_id
    and eval_entries.result_id = renumbered.result_id;

-- A result that two files held is in one run, and the other file may now belong to another.
delete from eval_entries using eval_results
where eval_entries.result_id = eval_results.result_id
    and eval_entries.run_id != eval_results.run_id;

update problems set source_id = new_source_id from moves where problems.source_id = moves.source_id;

delete from sources where source_id in (select source_id from moves);

create temporary table emptied_runs as
select run_id from moves
except select run_id from eval_results
except select run_id from sources;

delete from run_tags where run_id in (from emptied_runs);
delete from runs where run_id in (from emptied_runs);

update ingests set highest_run_id = greatest(highest_run_id, (select max(run_id) from runs))
where ingest_id = (select max(ingest_id) from ingests);

drop table emptied_runs;
drop table moves;
"""


class _OneOff(NamedTuple):
    source_id: int
    run_id: int
    result_id: int


def _execute(statement: str, *parameters: Any) -> list[Any]:
    result = op.get_bind().exec_driver_sql(statement, parameters)
    return list(result) if result.returns_rows else []


def _labels_by_run() -> dict[int, dict[str, Any]]:
    """Return the labels that each run has, with its tags under keys such as `tag.temperature`."""
    labels: dict[int, dict[str, Any]] = defaultdict(dict)
    for run_id, *values in _execute(f"select run_id, {', '.join(_LABELS)} from runs"):
        labels[run_id] = {k: v for k, v in zip(_LABELS, values, strict=True) if v is not None}
    for run_id, key, value in _execute("select run_id, key, value from run_tags"):
        labels[run_id][f"tag.{key}"] = value
    return labels


def _set_labels(run_id: int, labels: dict[str, Any]) -> None:
    for name, value in labels.items():
        if name in _LABELS:
            _execute(f"update runs set {name} = ? where run_id = ?", value, run_id)
        else:
            _execute("insert into run_tags values (?, ?, ?)", run_id, name[len("tag.") :], value)


def _add_run(path: str) -> int:
    """Add a run that is named after a file, and after its folder too if that name is taken."""
    [(run_id,)] = _execute(
        "select greatest(max(run_id), (select max(highest_run_id) from ingests)) + 1 from runs"
    )
    folder, file = os.path.split(path)
    stem = os.path.splitext(file)[0]
    name = next(
        name
        for name in (stem, f"{os.path.basename(folder)}/{stem}", f"{stem}#{run_id}")
        if not _execute("select 1 from runs where kind = 'evaluations' and name = ?", name)
    )
    _execute(
        "insert into runs (run_id, kind, name, base_name, inferred_model, saw_cheats, "
        "is_synthetic, is_named, is_archived, is_pruned) "
        "values (?, 'evaluations', ?, ?, ?, false, false, false, false, false)",
        *(run_id, name, stem, name),
    )
    return int(run_id)


def _add_source(path: str, run_id: int) -> int:
    [(source_id,)] = _execute("select max(source_id) + 1 from sources")
    _execute(
        "insert into sources (source_id, run_id, path, is_default_run) values (?, ?, ?, true)",
        *(source_id, run_id, path),
    )
    return int(source_id)


def upgrade() -> None:
    if op.get_context().as_sql:  # the script for a new warehouse, which has no rows to merge
        return
    by_file: dict[str, list[_OneOff]] = defaultdict(list)
    for path, part, *ids in _execute(_SOURCES_OF_ONE_RESULT):
        if _UUID.fullmatch(part or ""):
            by_file[path].append(_OneOff(*ids))
    labels = _labels_by_run()
    defaults = _execute("select path, source_id, run_id from sources where is_default_run")
    default_sources = {path: (source_id, run_id) for path, source_id, run_id in defaults}
    moves: list[tuple[int, ...]] = []
    new_runs: dict[int, int] = {}  # by result
    for path, one_offs in by_file.items():
        # The run is that of the file's payloads without a run id, or that of a copy of the file.
        of_copy = next((new_runs[e.result_id] for e in one_offs if e.result_id in new_runs), None)
        source_id, run_id = default_sources.get(path, (None, of_copy))
        run_ids = [*(each.run_id for each in one_offs), *filter(None, [run_id])]
        pairs = {pair for each in run_ids for pair in labels[each].items()}
        if len(dict(pairs)) < len(pairs):  # the user has told these runs apart
            continue
        run_id = run_id or _add_run(path)
        source_id = source_id or _add_source(path, run_id)
        _set_labels(run_id, dict(pairs - labels[run_id].items()))
        labels[run_id] = dict(pairs)
        for each in one_offs:
            new_runs.setdefault(each.result_id, run_id)
            moves.append((*each, source_id, run_id))
    if moves:
        columns = (*_OneOff._fields, "new_source_id", "new_run_id")
        unnested = ", ".join(f"unnest(?::bigint[]) as {name}" for name in columns)
        by_column = map(list, zip(*moves, strict=True))
        _execute(f"create temporary table moves as select {unnested}", *by_column)
        _execute(_MOVE_RESULTS)


def downgrade() -> None:
    """The merged runs stay. Each result still has its own id."""
