"""A user's own SQL, written to a file."""

import os
from typing import TextIO

from warehouse.errors import UsageError
from warehouse.output.files import replacing
from warehouse.output.formats import write_rows
from warehouse.store.snapshot import Snapshot

FORMAT_BY_ENDING = {
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "table",
    ".parquet": "parquet",
}


def write_query(
    snapshot: Snapshot, sql: str, path: str | os.PathLike[str] | TextIO, format: str | None = None
) -> None:
    """Stream a query's rows into a file, in the format given or else the one its ending says."""
    if not isinstance(path, str | os.PathLike):
        columns, rows = snapshot.stream(sql)
        if columns:
            write_rows(path, format or "table", columns, rows)
        return
    by_ending = FORMAT_BY_ENDING.get(os.path.splitext(path)[1].lower())
    format = "parquet" if by_ending == "parquet" else format or by_ending
    if format is None:
        raise UsageError(f"Give --format, or end {path} in one of {', '.join(FORMAT_BY_ENDING)}.")
    with replacing(path) as draft:
        if format == "parquet":
            from warehouse.results.parquet import write_parquet

            write_parquet(snapshot, sql, draft)
        else:
            with open(draft, "w", encoding="utf-8", newline="") as out:
                write_query(snapshot, sql, out, format)
