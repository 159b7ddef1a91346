"""How a question declares its columns, and what people see of each kind of column."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from warehouse.output import escape
from warehouse.output.formats import display, is_number
from warehouse.output.rounding import Quantity, amount_text, p_text
from warehouse.output.shown import MISSING, ShownCell, ShownColumn

Row = dict[str, Any]

Kind = Literal[
    "section",  # a key that comes first, and in a terminal stands above its rows
    "key",  # names the row
    "text",
    "outcome",  # text that is the answer itself, and so is shown even if all rows agree
    "flag",
    "count",
    "number",
    "amount",  # such as a cost, whatever the result's quantity is
    "rate",  # in the result's quantity, which may be a rating
    "share",  # a fraction, whatever that quantity is
    "difference",
    "bound",  # one end of another column's interval
    "p",
]
# People see a "working" column with --wide or through a pipe, and one "for_programs" never.
Visibility = Literal["default", "working", "for_programs"]

_HEADINGS = {"n": "n", "p_value": "p", "p_adjusted": "Adjusted p", "benchmark_version": "Version"}
_WORDS = {"a": "A", "b": "B", "m": "(m)", "id": "ID"}
_KEYS_OF_WORDS = ("class", "object_class", "outcome")
SNAKE_CASE = re.compile("[a-z][a-z0-9]*(_[a-z0-9]+)+|[a-z]+")


@dataclass(frozen=True)
class Column:
    """One column of a result.

    A column counts as empty if it has only NULL, empty text and its `usual` value. `text` gives
    what people read in place of the value, and with `is_data=False` the column is only that text.
    """

    name: str
    kind: Kind = "text"
    heading: str = ""  # by default, its name as words
    visibility: Visibility = "default"
    _: KW_ONLY
    usual: object = None
    spec: str = ""  # how a "number" is formatted, such as .2f
    of: str = ""  # the column whose interval a "bound" belongs to
    text: Callable[[Row], Any] | None = None
    detail: Callable[[Row], str] | None = None  # what follows the value and its interval
    is_data: bool = True

    @property
    def title(self) -> str:
        return escape.one_line(self.heading) or heading(self.name)


def heading(name: str) -> str:
    """Return a column's name as words. A name that is not snake_case is data, and stays."""
    if name in _HEADINGS or not SNAKE_CASE.fullmatch(name):
        return _HEADINGS.get(name, escape.one_line(name))
    words = " ".join(_WORDS.get(word, word) for word in name.removeprefix("is_").split("_"))
    return words[0].upper() + words[1:]


def key_columns(names: Iterable[str]) -> list[Column]:
    """Return the columns of the keys that the rows are grouped by."""
    return [Column(name, "key", usual="unknown") for name in names]


def program_columns(*names: str) -> list[Column]:
    return [Column(name, visibility="for_programs") for name in names]


def interval(of: str, stem: str = "ci") -> tuple[Column, Column]:
    """Return the columns STEM_low and STEM_high, which people see in the cell of `of`."""
    return Column(f"{stem}_low", "bound", of=of), Column(f"{stem}_high", "bound", of=of)


def shown_column(
    column: Column,
    values: Sequence[Any],
    quantities: Sequence[Quantity],
    bounds: Sequence[Sequence[Any]] = (),
    details: Sequence[str] = (),
) -> ShownColumn:
    """Word a column's values, each in its row's quantity. `bounds` are the lower and the upper
    ends of their intervals. Where the rows differ in their unit, each value has its own."""
    quantities = [Quantity()] * len(quantities) if column.kind == "share" else quantities
    is_mixed = any(its.is_fraction != quantities[0].is_fraction for its in quantities)

    def unit_of(quantity: Quantity) -> str:
        if column.kind == "difference":
            return quantity.gap_unit * is_mixed
        return quantity.unit if column.kind in ("rate", "share") else ""

    def text(value: Any, index: int) -> str:
        return escape.one_line(_text(column, value, quantities[index]))

    cells = []
    for index, value in enumerate(values):
        ends = [each[index] for each in bounds]
        has_ends = ends and None not in ends
        parts = [f"[{text(ends[0], index)}, {text(ends[1], index)}]"] if has_ends else []
        detail = " ".join(filter(None, [*parts, *details[index : index + 1]]))
        shown = text(value, index) or MISSING * bool(detail or ends)
        shown += unit_of(quantities[index]) if is_mixed and is_number(value) else ""
        cells.append(ShownCell(shown, detail, number=float(value) if is_number(value) else None))
    has_numbers = bool(bounds) or any(map(is_number, values))
    unit = "" if is_mixed else unit_of(quantities[0])
    return ShownColumn(column.title, cells, has_numbers, unit=unit, name=column.name)


def _text(column: Column, value: Any, quantity: Quantity) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str) and column.name in _KEYS_OF_WORDS:
        return value.replace("_", " ")
    if not is_number(value):
        return display(value)
    match column.kind:
        case "rate" | "share":
            return quantity.figure(value)
        case "difference":
            return quantity.figure(value, "+")
        case "amount":
            return amount_text(value)
        case "p":
            return p_text(value)
    return format(value, column.spec) if column.spec else display(value)
