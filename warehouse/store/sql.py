"""Quoting text for SQL, and shortening DuckDB's errors."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

Parameters = Sequence[Any] | Mapping[str, Any] | None


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def first_line(error: BaseException) -> str:
    """Return the first line of an error, without a prefix such as "Binder Error: "."""
    line = str(error).strip().partition("\n")[0] or type(error).__name__
    return re.sub(r"^[\w ]{1,30} Error: ", "", line).rstrip(".")
