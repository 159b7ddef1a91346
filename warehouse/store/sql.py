"""Small pieces of SQL text, and DuckDB's errors as sentences."""

import re


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def first_line(error: BaseException) -> str:
    """The gist of an error, without DuckDB's name for its class."""
    line = str(error).strip().partition("\n")[0] or type(error).__name__
    return re.sub(r"^[\w ]{1,30} Error: ", "", line).rstrip(".")
