"""Writing text and numbers into SQL, and shortening DuckDB's errors."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

Parameters = Sequence[Any] | Mapping[str, Any] | None


class Fetch(Protocol):
    """Runs a query and returns its rows."""

    def __call__(self, sql: str, parameters: Parameters = None) -> list[tuple[Any, ...]]: ...


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def integer_table(**columns: Iterable[int]) -> str:
    """Return a subquery with these columns, which must be equally long.

    The lists are passed as text, which DuckDB parses far quicker than parameters or `values`.
    """
    lists = (f"unnest('{list(values)}'::bigint[]) as {name}" for name, values in columns.items())
    return f"(select {', '.join(lists)})"


def first_line(error: BaseException) -> str:
    """Return the first line of an error, without a prefix such as "Binder Error: "."""
    line = str(error).strip().partition("\n")[0] or type(error).__name__
    return re.sub(r"^[\w ]{1,30} Error: ", "", line).rstrip(".")
