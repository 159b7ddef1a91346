"""Preparing a shown table for LaTeX: units move to the headings, and notes become a legend."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from warehouse.output.columns import SNAKE_CASE, Column, heading, interval
from warehouse.output.formats import is_number
from warehouse.output.latex.text import lines, width, with_minus_signs
from warehouse.output.notes import Note, of_kind
from warehouse.output.selecting import Extent
from warehouse.output.shown import BEST_MARKS, RANKS, ShownCell, ShownColumn, ShownTable

if TYPE_CHECKING:
    from warehouse.output.table import Table

_CAUTIONS_IN_LEGEND = (
    "synthetic",
    "unscored",
    "unfinished",
    "inferred_endings",
    "retried",
    "selective_retries",
    "partial_entries",
    "overall",
    "outside_totals",
    "several_versions",
    "ranked_by_version",
    "too_few_trials",
)
_MOST_KEYS = 4
_LONGEST_TEXT = 200  # em; wrapped in a narrow column, it still fits a page
_ELLIPSIS = "\N{HORIZONTAL ELLIPSIS}"


def tex_table(table: "Table", extent: Extent = "default") -> ShownTable:
    """Return the content of a result's LaTeX table."""
    if table.declared:
        shown = table.shown(extent)
    else:
        shown = replace(table, declared=tuple(_columns_of_query(table))).shown("wide")
    columns = [_for_tex(column) for column in shown.columns if column.name != RANKS]
    short = () if of_kind(table.notes, "differences") else shown.legend  # that note says more
    sentences = [its.replace(BEST_MARKS, "bold") for its in dict.fromkeys([*short, *legend(table)])]
    if any(width(cell.text) > _LONGEST_TEXT for its in shown.columns for cell in its.cells):
        sentences.append(f"Texts that end in {_ELLIPSIS} are cut short.")
    return ShownTable(columns, shown.keys or _key_count(columns), sentences, shown.sections)


def legend(table: "Table") -> list[str]:
    """Return the criterion, and those of the notes that must stay with the figures."""
    statements = [
        note.statement
        for note in table.notes
        if isinstance(note, Note)
        and note.kind not in ("power", "ranks")
        and (note.severity != "caution" or note.kind in _CAUTIONS_IN_LEGEND)
    ]
    for name in (name for name in table.columns if "_" in name and SNAKE_CASE.fullmatch(name)):
        words = heading(name)
        inside = re.compile(rf"(?<=\s){name}\b")
        statements = [inside.sub(words[0].lower() + words[1:], text) for text in statements]
    sentences = [
        text[:1].upper() + text[1:] if text[1:2].islower() else text for text in statements
    ]
    return [*sentences, table.basis.criterion] if table.basis else sentences


def _columns_of_query(table: "Table") -> Iterator[Column]:
    """Declare a query's columns. NAME_low and NAME_high bound the number before them."""
    names, place = table.columns, 0
    while place < len(names):
        yield Column(name := names[place])
        ends = interval(name, "".join(names[place + 1 : place + 2]).removesuffix("_low"))
        values = (value for row in table.rows for value in row[place : place + 3])
        place += 1
        if names[place : place + 2] == tuple(end.name for end in ends) and all(
            value is None or is_number(value) for value in values
        ):
            yield from ends
            place += 2


def _for_tex(column: ShownColumn) -> ShownColumn:
    def prepared(cell: ShownCell) -> ShownCell:
        if column.is_number:
            text, detail = map(with_minus_signs, (cell.text, cell.detail))
            return cell._replace(text=text, detail=detail)
        if width(cell.text) > _LONGEST_TEXT:
            return ShownCell(lines(cell.text[: _LONGEST_TEXT * 4], _LONGEST_TEXT)[0] + _ELLIPSIS)
        return cell

    title = f"{column.heading} ({column.unit})" if column.unit else column.heading
    return column._replace(heading=title, cells=list(map(prepared, column.cells)), unit="")


def _key_count(columns: Sequence[ShownColumn]) -> int:
    """Return how many of the first columns it takes to tell the rows apart."""
    for count in range(1, min(_MOST_KEYS, len(columns)) + 1):
        if columns[count - 1].is_number and any(cell.detail for cell in columns[count - 1].cells):
            break
        rows = list(zip(*(column.cells for column in columns[:count]), strict=True))
        if len(set(rows)) == len(rows):
            return count
    return 1
