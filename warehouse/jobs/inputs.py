"""Digests of everything that a report depends on. While they stay the same, nothing is new."""

from hashlib import blake2b

from warehouse.jobs.config import Job
from warehouse.reports.export import relations
from warehouse.store.layout import COLUMN_TYPES, RELATIONS
from warehouse.store.snapshot import Snapshot
from warehouse.version import __version__

# These tables can change although no result does.
_BOOKKEEPING = {"ingests", "source_files", "arrivals", "arrived_trials", "job_states"}
# The parts of an item, such as its glimpses, are only counted if its own row has their digest.
_IN_CONTENT_DIGEST = {
    part for part, _, items, _ in RELATIONS if "content_digest" in COLUMN_TYPES[items]
}
# An entry's stamp changes when its files are only touched.
_WITH_STAMPS = {table for table, columns in COLUMN_TYPES.items() if "stamp" in columns}
# DuckDB can reword a definition when it stores it again, so ours are left out: the table
# installed_queries has their checksums.
_DEFINITIONS = """
select sql from duckdb_views() where database_name = current_database() and not internal
    and view_name not in (select name from installed_queries)
union all
select sql from duckdb_tables() where database_name = current_database()
    and table_name not in (select unnest($1::text[]))
union all
select function_name || macro_definition from duckdb_functions()
where database_name = current_database() and not internal
    and function_name not in (select name from installed_queries)
order by all
"""


def digests(job: Job, snapshot: Snapshot) -> dict[str, str]:
    """Return a digest of each input, under the words that a report uses for that input."""
    return {
        "the warehouse": _digest(_contents(snapshot)),
        "the job file": _digest(job.text),
        "an SQL file": _digest([job.sql_texts] if job.sql_texts else []),
        **({"the file of prices": _digest(job.selection.prices)} if job.selection.prices else {}),
        "the version of flysearch-wh": __version__,
    }


def _contents(snapshot: Snapshot) -> list[object]:
    contents: list[object] = [snapshot.fetch(_DEFINITIONS, [sorted(_BOOKKEEPING)])]
    for table in relations(snapshot):
        if table.kind != "table" or table.name in _BOOKKEEPING:
            continue
        if table.name in _IN_CONTENT_DIGEST:
            contents.append(snapshot.fetch(f"select count(*) from {table.sql_name}"))
            continue
        columns = "* exclude (stamp)" if table.name in _WITH_STAMPS else "*"
        rows = f"(select {columns} from {table.sql_name}) as whole_row"
        contents.append(snapshot.fetch(f"select count(*), sum(hash(whole_row)) from {rows}"))
    return contents


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=16).hexdigest()
