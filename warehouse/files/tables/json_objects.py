"""Tables as JSON: an object on each line, a list of objects, or objects one after another."""

import os
import re
from collections.abc import Sequence

from warehouse.files import limits
from warehouse.files.scratch import Scratch, text_sql
from warehouse.files.tables.cells import TableHead, check_length, check_width, create_cells

LIST_OF_OBJECTS = re.compile(r"\s*\[\s*\{")
_OBJECT = re.compile(r'\s*(?:.*\n\s*)??\{\s*"')  # the first line may be a comment
_WHOLE_OBJECT_ON_A_LINE = re.compile(r"^\{.*\}[ \t]*$", re.MULTILINE)
_FLAW = (
    "case when json is null then 'JSON is not valid' "
    "when json_type(json) != 'OBJECT' then 'expected a JSON object' end"
)


def is_json(start: str) -> bool:
    """Return whether a file that begins with this text holds JSON objects."""
    return bool(LIST_OF_OBJECTS.match(start) or _OBJECT.match(start))


def load_json(scratch: Scratch, path: str, start: str) -> TableHead:
    """`start` is the beginning of the file's text. The columns are the keys of all objects."""
    form, unit = "'unstructured'", "row"
    if LIST_OF_OBJECTS.match(start):
        form = "'array'"
    elif _WHOLE_OBJECT_ON_A_LINE.search(start):
        form, unit = "'newline_delimited', ignore_errors = true", "line"
        path = _without_blank_lines(path)
    size = min(os.path.getsize(path) + limits.MIB, limits.TEXT_BYTES)
    objects = f"read_json_objects({text_sql(path)}, format = {form}, maximum_object_size = {size})"
    keys = scratch.fetch(
        f"select name, count(*) from (select unnest(json_keys(json)) as name from {objects}) "
        f"group by name order by all limit {limits.TABLE_COLUMNS + 1}"
    )
    check_width(columns := [name for name, _ in keys])
    check_length(max((count for _, count in keys), default=0), unit)
    pointers = ", ".join(text_sql(json_pointer([name])) for name in columns)
    rows = f"(select json, json_extract_string(json, [{pointers}]::text[]) as texts from {objects})"
    create_cells(scratch, rows, (f"coalesce(texts[{n + 1}], '')" for n in range(len(keys))), _FLAW)
    return TableHead(columns, unit)


def json_pointer(keys: Sequence[str]) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)


def _without_blank_lines(path: str) -> str:
    """DuckDB skips blank lines, which would shift the line numbers. They become empty objects."""
    with open(path, "rb") as file, open(f"{path}.filled", "wb") as filled:
        filled.writelines(b"{}\n" if line.isspace() else line for line in file)
    return filled.name
