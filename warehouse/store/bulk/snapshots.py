"""The stored rows of tables, a snapshot at a time. Rows come from staged Parquet files."""

import glob
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from warehouse.sources.protocol import SnapshotSource
from warehouse.store.bulk import trial_notes
from warehouse.store.layout import COLUMN_TYPES
from warehouse.store.snapshot import Snapshot
from warehouse.store.source_tables import statement
from warehouse.store.sql import Fetch, integer_table, literal
from warehouse.store.writer import Writer

if TYPE_CHECKING:
    from numpy.typing import NDArray

_PLACING = ("row_id", "run_id", "snapshot_id", "line")  # the columns that are not a row's content
_DESCRIBING = ("file", "reason")  # these may differ in a copy that lacks the trials' own files


class SnapshotSize(NamedTuple):
    run_id: int
    rows: int


class RowList(NamedTuple):
    """The rows of one snapshot, or of one staged run, in their order."""

    digests: "NDArray[Any]"
    positions: "NDArray[Any]"  # what orders them: the staged position, or the stored row's id
    lines: "NDArray[Any]"
    ids: "NDArray[Any]"  # in this warehouse, or in the one that they were staged from


class Destination(NamedTuple):
    """Where the staged rows with one run number go."""

    run_number: int
    source_id: int  # 0 for rows that go to an archive
    run_id: int
    snapshot_id: int
    first_position: int  # the rows before it belong to another snapshot
    last_stored_position: int  # the rows up to it are stored already


def snapshot_sizes(fetch: Fetch, source: SnapshotSource) -> dict[int, SnapshotSize]:
    rows = fetch(
        f"select snapshot_id, min(run_id), count(*) from {source.row_table} "
        "group by snapshot_id order by snapshot_id"
    )
    return {snapshot_id: SnapshotSize(run_id, count) for snapshot_id, run_id, count in rows}


def stage_all(other: Snapshot, source: SnapshotSource, file: str) -> None:
    """Stage the rows of another warehouse. Each snapshot's id is its run number."""
    other.fetch(f"copy ({statement(source, 'to_merge')}) to {literal(file)} (format parquet)")


class SnapshotRows:
    def __init__(self, writer: Writer, source: SnapshotSource) -> None:
        self._writer, self._source, self._table = writer, source, source.row_table
        self._types = COLUMN_TYPES[self._table]
        self._content = [name for name in self._types if name not in _PLACING]

    def sizes(self) -> dict[int, SnapshotSize]:
        return snapshot_sizes(self._writer.fetch, self._source)

    def stored_rows(self, snapshot_ids: Iterable[int]) -> dict[int, RowList]:
        chosen = f"snapshot_id in {integer_table(id=snapshot_ids)}"
        return self._lists(f"{self._table} where {chosen}", "snapshot_id", "row_id", "row_id")

    def staged_rows(self, file: str, *, are_merged: bool = False) -> dict[int, RowList]:
        id = "other_id" if are_merged else "0"
        return self._lists(self._staged(file), "run_number", "position", id)

    def _lists(self, rows: str, group: str, position: str, id: str) -> dict[int, RowList]:
        """DuckDB's hashes may change with its version, so they are compared but never stored."""
        import numpy as np

        compared = (name for name in self._content if name not in _DESCRIBING)
        typed = (f"{c}::{self._types[c].replace('JSON', 'VARCHAR')}" for c in compared)
        groups, *columns = self._writer.fetch_arrays(
            f"select {group}, hash({', '.join(typed)}), {position}, coalesce(line, 0), {id} "
            f"from {rows}"
        )
        order = np.lexsort((columns[1], groups))
        pieces = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else []
        return {int(groups[its[0]]): RowList(*(each[its] for each in columns)) for its in pieces}

    def store(
        self,
        file: str,
        origin: str,
        targets: Sequence[Destination],
        *,
        have_lines_moved: bool,
        skipped: Sequence[int] = (),
    ) -> None:
        """Add the staged rows that are new, and take the problems of all that have a place.

        `skipped` are the positions of further rows that are stored already.
        """
        execute, table = self._writer.execute, self._table
        columns = dict(zip(Destination._fields, zip(*targets, strict=True), strict=True))
        rows = self._staged(file)
        if skipped:
            rows = f"(from {rows} anti join {integer_table(position=skipped)} using (position))"
        staged = (
            f"(from {rows} inner join {integer_table(**columns)} using (run_number) "
            "where position >= first_position)"
        )
        with self._writer.all_cores():
            execute(
                f"insert into {table} by name select run_id, snapshot_id, line, "
                f"(select coalesce(max(row_id), 0) from {table}) + position as row_id, "
                f"{', '.join(self._content)} from {staged} where position > last_stored_position"
            )
        self.delete_problems(columns["source_id"])
        if not (have_lines_moved or execute(f"from {rows} where problem is not null limit 1")):
            return
        place = "row_number() over (partition by snapshot_id order by {}) as place"
        execute(
            "create or replace temp table paired as select row_id, source_id, line, problem, "
            f"success from (select *, {place.format('position')} from {staged}) inner join "
            f"(select row_id, snapshot_id, {place.format('row_id')} from {table} where snapshot_id "
            f"in {integer_table(id=columns['snapshot_id'])}) using (snapshot_id, place)"
        )
        if have_lines_moved:
            execute(
                f"update {table} set line = paired.line from paired "
                f"where {table}.row_id = paired.row_id"
            )
        execute(
            "insert into problems by name select $1 as origin, $1 as path, source_id, "
            "row_id as episode_id, if(success is null, 'error', 'warning') as severity, "
            "problem as message from paired where problem is not null and source_id > 0",
            [origin],
        )

    def move(self, snapshot_id: int, run_id: int) -> None:
        self._writer.execute(
            f"update {self._table} set run_id = {run_id} where snapshot_id = {snapshot_id}"
        )

    def carry_notes(self, old_id: int, new_ids: Iterable[int]) -> None:
        """Copy the notes of an archived snapshot to the rows that did not change."""
        pairs = self._writer.fetch(statement(self._source, "same_rows"), [old_id, list(new_ids)])
        trial_notes.copy(self._writer, self._source.name, pairs)

    def fingerprints(self, run_ids: Iterable[int]) -> list[tuple[Any, ...]]:
        with self._writer.all_cores():
            return self._writer.fetch(statement(self._source, "fingerprints"), [list(run_ids)])

    def delete_problems(self, source_ids: Iterable[int]) -> None:
        chosen = integer_table(id=source_ids)
        self._writer.execute(f"delete from problems where source_id in {chosen}")

    def delete_runs(self, run_ids: Iterable[int]) -> None:
        chosen = f"run_id in {integer_table(id=run_ids)}"
        row_ids = f"(select row_id from {self._table} where {chosen})"
        trial_notes.delete(self._writer, self._source.name, row_ids)
        for rows in (
            f"problems where source_id in (select source_id from sources where {chosen})",
            f"{self._table} where {chosen}",
        ):
            self._writer.execute(f"delete from {rows}")

    def _staged(self, file: str) -> str:
        """Return the rows of a staged file, with NULL in each column that it leaves out."""
        rows = f"read_parquet({literal(glob.escape(file))}, hive_partitioning = false)"
        if self._writer.is_new:
            self._writer.begin()
        present = {name for name, *_ in self._writer.fetch(f"describe from {rows}")}
        types = {name: self._types[name] for name in self._content} | {"problem": "varchar"}
        absent = (
            f", null::{kind} as {name}" for name, kind in types.items() if name not in present
        )
        return f"(select * {''.join(absent)} from {rows})"
