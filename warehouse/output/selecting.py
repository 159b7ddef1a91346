"""Which of a result's declared columns people see."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from warehouse.output import escape
from warehouse.output.columns import Column, shown_column
from warehouse.output.formats import display, is_number
from warehouse.output.shown import ShownCell, ShownColumn, ShownTable

if TYPE_CHECKING:
    from warehouse.output.table import Table

# "default" leaves out the working and the empty columns. "brief" also moves those that are the same
# in every row to the legend, "whole" leaves out only the empty ones, and "wide" none.
Extent = Literal["brief", "default", "whole", "wide"]

# These stay even if all rows agree.
_ANSWERS = ("rate", "share", "amount", "difference", "p", "outcome")


def shown_table(table: "Table", extent: Extent) -> ShownTable:
    """Return the chosen columns, keys first. Without declarations, all stay as they are."""
    if not table.declared:
        columns = [_as_it_is(table, index) for index in range(len(table.columns))]
        return ShownTable(columns, keys=0, findings=table.findings)
    rows = list(table) if any(each.text or each.detail for each in table.declared) else []
    places = iter(range(len(table.columns)))
    bounds: dict[str, list[Sequence[Any]]] = defaultdict(list)
    chosen = []
    for column in table.declared:
        place = next(places) if column.is_data else 0
        values = list(map(column.text, rows)) if column.text else [r[place] for r in table.rows]
        if column.kind == "bound":
            bounds[column.of].append(values)
        elif _is_chosen(column, values, extent):
            chosen.append((column, values))
    chosen.sort(key=lambda each: each[0].kind != "section")
    sections, quantities = None, table.row_quantities() or [table.quantity]
    keys: list[ShownColumn] = []
    others: list[ShownColumn] = []
    same: list[str] = []
    for column, values in chosen:
        details = list(map(column.detail, rows)) if column.detail else ()
        ends = bounds[column.name] if column.kind != "key" else ()
        shown = shown_column(column, values, quantities, ends, details)
        is_same = len(values) > 1 and column.kind not in _ANSWERS and len(set(shown.cells)) == 1
        if extent == "brief" and column.kind == "section":
            texts = shown.texts()
            sections = {n: text for n, text in enumerate(texts) if not n or text != texts[n - 1]}
        elif extent == "brief" and is_same and len(same) < len(chosen) - 1:
            same.append(f"{_lower(shown.heading)} {shown.texts()[0].strip()}")
        else:
            (keys if column.kind in ("key", "section") else others).append(shown)
    legend = [f"In every row: {'; '.join(same)}."] if same else []
    if table.basis and any(bounds.get(column.name) for column, _ in chosen):
        legend.insert(0, f"Intervals are at the {table.basis.confidence * 100:g}% level.")
    return ShownTable([*keys, *others], len(keys), legend, sections, table.findings)


def _is_chosen(column: Column, values: Sequence[Any], extent: Extent) -> bool:
    if column.visibility == "for_programs" or extent == "wide":
        return column.visibility != "for_programs"
    is_empty = bool(values) and all(value in (None, "", column.usual) for value in values)
    return (not is_empty or bool(column.detail)) and (
        column.visibility == "default" or extent == "whole"
    )


def _lower(heading: str) -> str:
    return heading[0].lower() + heading[1:] if heading[1:2].islower() else heading


def _as_it_is(table: "Table", index: int) -> ShownColumn:
    values, name = [row[index] for row in table.rows], table.columns[index]
    cells = [
        ShownCell(escape.one_line(display(value)), number=value if is_number(value) else None)
        for value in values
    ]
    return ShownColumn(escape.one_line(name), cells, any(map(is_number, values)), name=name)
