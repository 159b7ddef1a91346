"""Tables as CSV or TSV.

The text is first rewritten so that each row is one well-formed line, and each line one row. DuckDB
can then neither lose a row to a stray quotation mark, nor lose count of the lines.
"""

import csv
import mmap
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from warehouse.files import limits
from warehouse.files.scratch import Scratch, text_sql
from warehouse.files.tables.cells import RowShapes, TableHead, check_width, create_cells

LINE_BREAK = "\uffff"  # stands for one inside a cell; Unicode keeps it free for such uses
_DELIMITERS = ",\t;|"
_MOST_PROBLEMS = 20


class _Header(NamedTuple):
    line: int
    end: int  # in bytes
    delimiter: str
    cells: list[str]


def load_delimited(scratch: Scratch, path: str, shapes: RowShapes) -> TableHead:
    header = _find_header(path, shapes)
    check_width(header.cells)
    if not header.cells:
        return TableHead([], "line")
    width, rewriter = len(header.cells), _Rewriter(header, shapes.is_row)
    with (
        open(path, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text,
        open(f"{path}.rows", "wb") as rewritten,
    ):
        rewritten.writelines(rewriter.pieces(text))
    types = {f"text_{n}": "varchar" for n in range(width + 1)}  # one more shows a long row
    size = min(os.path.getsize(rewritten.name) + limits.MIB, limits.TEXT_BYTES)
    rows = (
        f"read_csv({text_sql(rewritten.name)}, delim = {text_sql(header.delimiter)}, "
        f"columns = {types}, auto_detect = false, header = false, quote = '\"', escape = '\"', "
        "nullstr = chr(1), null_padding = true, strict_mode = false, "
        f"max_line_size = {size}, buffer_size = {size + limits.MIB})"
    )
    flaw = (
        f"case when trim(text_{width}) != '' then 'has more cells than the {width} of the header' "
        f"when text_1 is null and {width} > 1 and trim(text_0) != '' "
        f"then 'has one cell, and the header has {width}' end"
    )
    texts = (f"replace(text_{n}, '{LINE_BREAK}', chr(10))" for n in range(width))
    create_cells(scratch, rows, texts, flaw, header.line + 1)
    columns = [name.replace(LINE_BREAK, " ") for name in header.cells]
    return TableHead(columns, "line", rewriter.problems[:_MOST_PROBLEMS], header.delimiter)


def _find_header(path: str, shapes: RowShapes) -> _Header:
    """Find the line with the names of the columns. If none fits, the widest line stands in."""
    widest, end = _Header(0, 0, ",", []), 0
    with open(path, "rb") as file:
        lines = iter(lambda: file.readline(limits.MIB), b"")
        for number, data in enumerate(islice(lines, limits.LINES_BEFORE_HEADER), 1):
            line, end = data.decode(errors="ignore"), end + len(data)
            for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
                with suppress(csv.Error):  # a cell that is too long for a column's name
                    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                    if shapes.is_header(cells):
                        return _Header(number, end, delimiter, cells)
                    if sum(map(bool, cells)) > sum(map(bool, widest.cells)):
                        widest = _Header(number, end, delimiter, cells)
    return widest


class _Rewriter:
    """Rewrites the lines below a header.

    A quotation mark quotes a cell only if it starts the cell, and its partner ends one. Any other
    is text, as in `5" nail`.
    """

    def __init__(self, header: _Header, is_row: Callable[[list[str], list[str]], bool]) -> None:
        self._header, self._is_row = header, is_row
        self._delimiter = header.delimiter.encode()
        edge = re.escape(self._delimiter) + rb"\n"
        closing = rb'" *+(?![^%s])' % edge
        self._quoted = re.compile(rb'"(?:[^"]++|"")*+%s' % closing)
        self._unquoted = re.compile(rb"[^%s]*+" % edge)
        # What DuckDB reads rightly as it is. The bound keeps the pieces small.
        self._regular = re.compile(
            rb'(?:[^"]{1,65536}+|(?<![%s])(?<![%s] )"|"(?:[^"\n]++|"")*+%s){0,256}+'
            % (edge, edge, closing)
        )
        self.problems: list[str] = []

    def pieces(self, text: mmap.mmap) -> Iterator[bytes]:
        position, line = self._header.end, self._header.line + 1
        missing_lines, last = 0, b"\n"
        while position < len(text):
            breaks = 0
            if piece := _at(self._regular, text, position):
                position += len(piece)
            elif piece := _at(self._quoted, text, position):
                position, breaks = position + len(piece), piece.count(b"\n")
                self._check_for_rows(piece, line)
                piece = piece.replace(b"\n", LINE_BREAK.encode())
            else:
                position += len(piece := _at(self._unquoted, text, position))
                piece = b'"%s"' % piece.replace(b'"', b'""')
            line, missing_lines = line + breaks + piece.count(b"\n"), missing_lines + breaks
            if missing_lines and b"\n" in piece:  # empty rows follow a row of several lines
                piece, missing_lines = piece.replace(b"\n", b"\n" * (1 + missing_lines), 1), 0
            # DuckDB would skip a blank line, and takes one with a delimiter for an empty row.
            yield re.sub(rb"\n(?=\n)", b"\n" + self._delimiter, last + piece)[1:]
            last = piece[-1:]

    def _check_for_rows(self, quoted: bytes, line: int) -> None:
        """Two stray quotation marks can make a cell of whole rows, which no reader could undo."""
        _, *others = quoted.decode().split("\n")
        rows = (each.split(self._header.delimiter) for each in others)
        if 2 * sum(self._is_row(self._header.cells, cells) for cells in rows) > len(others):
            self.problems.append(
                f"line {line}: a quoted cell goes on to line {line + len(others)}, over lines that "
                "look like rows. They are not counted. If they are rows, remove the quotation mark."
            )


def _at(pattern: re.Pattern[bytes], text: mmap.mmap, position: int) -> bytes:
    return found[0] if (found := pattern.match(text, position)) else b""
