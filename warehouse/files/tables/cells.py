"""What every kind of table file is loaded as: the table `cells`.

It has the columns `line` and `flaw`, which says why a row cannot be read, and then `cell_0`,
`cell_1` and so on. An empty cell is '', and one that a short line lacks is NULL.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.scratch import Scratch

# `trim` takes spaces off quickly, and any other characters only slowly.
_TRIMMED = "trim(if(contains({0}, chr(9)) or contains({0}, chr(10)), trim({0}, e' \\t\\n'), {0}))"


class TableHead(NamedTuple):
    """What is known of a loaded table besides its cells."""

    columns: list[str]
    unit: str  # what a row's number counts: "line", or "row" in a file without lines
    problems: Sequence[str] = ()
    delimiter: str = ""  # of a file whose numbers are text, which people may have formatted


class RowShapes(Protocol):
    """Tells a header and a row from other text, by what their cells mean."""

    def is_header(self, cells: Sequence[str]) -> bool: ...

    def is_row(self, header: Sequence[str], cells: Sequence[str]) -> bool: ...


def check_width(columns: Sequence[str]) -> None:
    if len(columns) > limits.TABLE_COLUMNS:
        raise InputError(f"has {len(columns):,} columns, and the limit is {limits.TABLE_COLUMNS:,}")


def check_length(count: int, unit: str) -> None:
    if count > limits.TABLE_ROWS + limits.LINES_BEFORE_HEADER:
        raise InputError(f"has more than {limits.TABLE_ROWS:,} {unit}s, which is the limit")


def create_cells(
    scratch: Scratch, rows: str, texts: Iterable[str], flaw: str = "null", first_line: int = 1
) -> None:
    """Fill `cells` from the relation `rows`. The other arguments are SQL on its columns."""
    names = {f"cell_{number}": text for number, text in enumerate(texts)}
    raw = "".join(f", {text} as {name}" for name, text in names.items())
    trimmed = "".join(f", {_TRIMMED.format(name)} as {name}" for name in names)
    scratch.fetch(
        f"create table loaded as select flaw {trimmed} "
        f"from (select {flaw}::varchar as flaw {raw} from {rows})"
    )
    scratch.fetch(f"create view cells as select rowid + {first_line} as line, * from loaded")
