"""The columns of a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from warehouse.output.columns import Column, Row, key_columns, program_columns
from warehouse.output.rounding import Quantity
from warehouse.results.compare.available import is_beyond_benchmark
from warehouse.trials.columns import METRIC, contrast_columns, replicates_column
from warehouse.trials.entries import UNKNOWN, Cell


def compared_columns(
    rows: Sequence[Row],
    by: Sequence[str] | None,
    keys: Sequence[str],
    sides: Sequence[str],
    names: Sequence[str],
    quantity: Quantity,
) -> list[Column]:
    """`keys` are those of the rows, and `sides` are those that have several entries.

    `names` are those of A and B.
    """
    are_alike = len(sides) == 2 and all(
        _detail(row["entry_a"], names[0]) == _detail(row["entry_b"], names[1]) for row in rows
    )
    extra_keys = [key for key in keys if key not in Cell._fields]
    beyond = {_place(row): row["available"] for row in rows if is_beyond_benchmark(row)}

    def key(name: str, is_shown: bool) -> Column:
        return Column(name, "key", "", "default" if is_shown else "for_programs", usual=UNKNOWN)

    def entry(side: str, name: str) -> Column:
        """People see what tells a side's entries apart, and see it once if both sides agree."""
        is_shown = side in sides and not (side == "b" and are_alike)
        column = key(f"entry_{side}", is_shown)
        heading = "Entry" if are_alike else ""
        return replace(column, heading=heading, text=lambda row: _detail(row[column.name], name))

    def limit(row: Row) -> str:
        return f"(the benchmark has {size:,})" if (size := beyond.get(_place(row))) else ""

    of_sides = [
        *program_columns("replicates_a", "replicates_b"),
        *(
            replicates_column(f"replicate_rates_{s}", f"Replicates {s.upper()}", quantity)
            for s in "ab"
        ),
        METRIC,
        *(entry(side, name) for side, name in zip("ab", names, strict=True)),
        *program_columns("benchmark_version"),
    ]
    margin = [
        *program_columns("margin", "is_no_worse", "is_equivalent", "margin_needed"),
        Column("within_margin", text=margin_word, is_data=False),
    ]
    suite, environment = (key(name, by is None or name in by) for name in Cell._fields)
    if (
        by is None
        and len({row["suite"] for row in rows}) > 1
        and any(r["environment"] for r in rows)
    ):
        suite, environment = replace(suite, kind="section"), replace(environment, heading="Where")
    *contrast, verdict = contrast_columns()
    return [
        *(suite, environment, *contrast),
        replace(verdict, visibility="working") if "margin" in rows[0] else verdict,
        Column("detectable", "rate", visibility="working"),
        Column("needed", "count", visibility="working", detail=limit if beyond else None),
        *(Column(f"unshared_{side}", "count", "", "working", usual=0) for side in "ab"),
        *program_columns("episodes_a", "episodes_b"),
        *(
            Column(f"unscored_{s}", "count", f"{quantity.lack.title()} {s.upper()}", usual=0)
            for s in "ab"
        ),
        *program_columns("method"),
        *key_columns(extra_keys),
        *(column for column in of_sides if column.name not in extra_keys),
        *margin * ("margin" in rows[0]),
    ]


def _detail(entry: str, side: str) -> str:
    """Return `step=800` for the entry `tuned (step=800)` of the side `tuned`."""
    return entry[len(side) + 2 : -1] if entry.startswith(f"{side} (") else entry


def _place(row: Row) -> tuple[Any, ...]:
    return row["suite"], row["environment"], row["needed"]


def margin_word(row: Row) -> str:
    if row["is_no_worse"] is None:  # a total is not tested against the margin
        return ""
    return (
        "equivalent" if row["is_equivalent"] else "no worse" if row["is_no_worse"] else "not shown"
    )
