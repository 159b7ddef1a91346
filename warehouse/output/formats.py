"""Writing rows as text. Every format here streams its rows; LaTeX has a package of its own.

CSV and the JSON formats are for programs and are never rounded. The others are for people.
"""

import csv
import json
import math
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

from warehouse.errors import UsageError
from warehouse.output import escape, rounding

Rows = Iterable[Sequence[Any]]

_SAMPLE_ROWS = 1000  # widths and alignment are taken from this many
_WIDEST_PADDING = 100
_ID_ENDINGS = ("_id", "_digest")


def write_rows(
    out: TextIO, format: str, columns: Sequence[str], rows: Rows, percent: Collection[str] = ()
) -> None:
    if format == "csv":
        writer = csv.writer(_UnixLines(out))
        writer.writerows([_csv_cell(value) for value in row] for row in chain([columns], rows))
    elif format in ("jsonl", "jsonl-safe"):
        objects = _json_objects(columns, rows, is_safe=format == "jsonl-safe")
        out.writelines(f"{line}\n" for line in objects)
    elif format in ("json", "json-safe"):
        out.write("[")
        for number, line in enumerate(_json_objects(columns, rows, is_safe=format == "json-safe")):
            out.write(f"{',' if number else ''}\n  {line}")
        out.write("\n]\n")
    elif format in _LAYOUTS:
        _write_for_people(out, format, columns, rows, percent)
    else:
        raise UsageError(
            f"Unknown format {format!r}: use table, csv, json, json-safe, markdown or latex."
        )


def plain(value: Any) -> Any:
    """Convert a value from DuckDB to the types that JSON has."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def display(value: Any, *, is_percent: bool = False) -> str:
    """Return a value as people read it, with floats rounded."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        if is_percent:
            return f"{rounding.percent(value)}%"
        if 0 < abs(value) < 0.001 or abs(value) >= 1e15:
            return f"{value:.2g}"
        return f"{value:.4f}".rstrip("0").removesuffix(".")
    if isinstance(value, list | dict | tuple):
        return json.dumps(plain(value), ensure_ascii=False)
    return str(value)


class _UnixLines:
    """Ends rows with LF. Asking `csv` for that would stop it quoting a CR inside a cell."""

    def __init__(self, out: TextIO) -> None:
        self._out = out

    def write(self, row: str) -> None:
        self._out.write(row[:-2] + "\n")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return escape.spreadsheet(value)
    if isinstance(value, bool | list | dict | tuple):
        return display(value)
    return value if isinstance(value, float | Decimal) else plain(value)


def _json_objects(columns: Sequence[str], rows: Rows, *, is_safe: bool) -> Iterator[str]:
    keys: list[str] = []
    for column in columns:  # a query can name two columns alike, and neither may be lost
        key, number = column, 0
        while key in keys or (number and key in columns):
            number += 1
            key = f"{column}_{number}"
        keys.append(key)
    for row in rows:
        fields = dict(zip(keys, map(plain, row), strict=True))
        yield json.dumps(_with_ids_as_text(fields) if is_safe else fields)


def _with_ids_as_text(value: Any, key: str = "") -> Any:
    """Turn into text each integer that a reader using doubles, such as JavaScript, would change.

    Small values of an id or a digest become text too, so that such a column has a single type.
    """
    if isinstance(value, dict):
        return {name: _with_ids_as_text(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_ids_as_text(item, key) for item in value]
    if type(value) is int and (abs(value) >= 2**53 or key.endswith(_ID_ENDINGS)):
        return str(value)
    return value


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(sign) in "WF") - bool(unicodedata.combining(sign))
        for sign in text
    )


# How a format escapes a cell, and what stands before, between and after the cells of a row.
_LAYOUTS: dict[str, tuple[Callable[[str], str], str, str, str]] = {
    "table": (escape.one_line, "", "  ", ""),
    "markdown": (escape.markdown, "| ", " | ", " |"),
}


def _write_for_people(
    out: TextIO, format: str, columns: Sequence[str], rows: Rows, percent: Collection[str]
) -> None:
    escaped, before, between, after = _LAYOUTS[format]
    rest = iter(rows)
    sample = list(islice(rest, _SAMPLE_ROWS))
    is_percent = [column in percent for column in columns]
    is_number = [
        any(type(row[index]) in (int, float, Decimal) for row in sample)
        for index in range(len(columns))
    ]

    def cells(row: Sequence[Any]) -> list[str]:
        return [escaped(display(v, is_percent=p)) for v, p in zip(row, is_percent, strict=True)]

    header, first = cells(columns), [cells(row) for row in sample]
    widths = [
        min(max(3, *map(_width, column)), _WIDEST_PADDING)
        for column in zip(header, *first, strict=True)
    ]

    def line(texts: Sequence[str]) -> str:
        padded = (
            " " * (width - _width(text)) + text if right else text + " " * (width - _width(text))
            for text, width, right in zip(texts, widths, is_number, strict=True)
        )
        return f"{before}{between.join(padded)}{after}".rstrip() + "\n"

    marks = [":" if right and format == "markdown" else "-" for right in is_number]
    out.write(line(header) + line(["-" * (w - 1) + m for w, m in zip(widths, marks, strict=True)]))
    out.writelines(map(line, chain(first, map(cells, rest))))
