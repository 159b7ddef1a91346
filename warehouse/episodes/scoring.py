"""The SQL of `queries/`, applied to episodes that are in no warehouse."""

import os
import threading
from functools import cache, lru_cache
from typing import Any, get_args

import duckdb
import msgspec

from warehouse.results.selection import Selection
from warehouse.sources.flysearch.records import Facts, Scenario
from warehouse.store import views
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier, literal

Value = bool | int | float | str | None

_TYPES = {bool: "boolean", int: "bigint", float: "double", str: "varchar"}
_lock = threading.Lock()


def _constant(value: Value, kind: type | None = None) -> str:
    if value is None:
        return f"null::{_TYPES[kind]}" if kind else "null"
    text = literal(str(value).replace("\0", "\N{REPLACEMENT CHARACTER}"))
    return f"{text}::{_TYPES[kind or type(value)]}"


def _with_macros() -> Snapshot:
    database = Snapshot(duckdb.connect(config={"threads": 1}), ":memory:")
    database.fetch(";\n".join(each.statement for each in views.queries() if each.kind == "macro"))
    return database


@cache
def _shared(_process: int) -> Snapshot:
    """One for each process, since a connection does not outlive a fork."""
    return _with_macros()


@lru_cache(maxsize=1 << 16)
def macro(name: str, *arguments: Value, **named: Value) -> Any:
    """The value of a scalar macro, such as `macro("height_bin", 34.0)`."""
    texts = [*map(_constant, arguments), *(f"{k} := {_constant(v)}" for k, v in named.items())]
    with _lock:
        return _shared(os.getpid()).fetch(f"select {name}({', '.join(texts)})")[0][0]


def _columns(record: msgspec.Struct) -> str:
    def column(field: msgspec.structs.FieldInfo) -> str:
        kind = (*get_args(field.type), field.type)[0]
        return f"{_constant(getattr(record, field.name), kind)} as {identifier(field.name)}"

    return ", ".join(map(column, msgspec.structs.fields(record)))


def judge(
    facts: Facts, scenario: Scenario, selection: Selection, *, run: str, is_synthetic: bool
) -> dict[str, Any]:
    """The row that `episode_outcomes` would have for this episode in a run without labels."""
    unset = ("model", "benchmark_version", "benchmark_version_label", "suite_label")
    stand_ins = {
        "episodes": f"0 as episode_id, 0 as run_id, 0 as episode, 0 as repeat, {_columns(facts)}",
        "scenarios": _columns(scenario),
        "run_labels": f"0 as run_id, {_constant(run)} as run, {is_synthetic} as is_synthetic, "
        f"{_constant(facts.inferred_agent, str)} as agent, {facts.saw_cheats} as is_ablation, "
        + ", ".join(f"null::varchar as {name}" for name in unset),
    }
    with _with_macros() as database:
        for table, columns in stand_ins.items():
            database.fetch(f"create table {table} as select {columns}")
        for query in views.queries():
            if query.name in ("episode_facts", "episode_outcomes_at"):
                database.fetch(query.statement)
        return database.table(f"from {selection.episodes()}")[0]
