"""Writes `layout.py` from the models, so that an ingest need not import SQLAlchemy."""

import inspect
from collections.abc import Iterator
from typing import Any

import duckdb

from warehouse.store import resources
from warehouse.store.models import Base

_HEAD = '''\
"""The tables as the models describe them. `make generate` writes this file."""

from datetime import datetime

from msgspec import Struct
'''
_TABLES_WITH_ROW_CLASSES = ("runs", "run_tags", "sources", "source_files", "problems", "ingests")


def layout_module() -> str:
    """Return the text of `layout.py`."""
    mappers = {mapper.class_.__tablename__: mapper for mapper in Base.registry.mappers}
    tables = dict(sorted(Base.metadata.tables.items()))
    with duckdb.connect() as database, open(resources.HEAD_SCRIPT, encoding="utf-8") as script:
        database.execute(script.read())
        types = {
            name: dict(row[:2] for row in database.execute(f"describe {name}").fetchall())
            for name in tables
        }
    lines = [_HEAD, "COLUMN_TYPES = {"]
    for name, table in tables.items():
        columns = (f'        "{key}": "{types[name][key]}",' for key in table.columns.keys())  # noqa: SIM118
        lines += [f'    "{name}": {{', *columns, "    },"]
    lines += ["}", "", "KEYS = {"]
    for name in tables:
        key = ", ".join(f'"{column.name}"' for column in mappers[name].primary_key)
        lines.append(f'    "{name}": [{key}],')
    lines += [
        "}",
        "",
        "# A table and its column, and the table and column that it refers to.",
        "RELATIONS = [",
    ]
    for name, table in tables.items():
        for column in table.columns:
            if target := column.info.get("refers_to"):
                words = (name, column.name, *target.split("."))
                lines.append("    (" + ", ".join(f'"{word}"' for word in words) + "),")
    lines.append("]")
    for name in _TABLES_WITH_ROW_CLASSES:
        lines += ["", "", *_row_class(mappers[name].class_)]
    return "\n".join([*lines, ""])


def _row_class(model: Any) -> Iterator[str]:
    yield f"class {model.__name__}Row(Struct, kw_only=True):"
    yield f'    """{inspect.cleandoc(model.__table__.comment)}"""'
    yield ""
    for column in model.__table__.columns:
        default = " | None = None" if column.nullable else ""
        yield f"    {column.name}: {column.type.python_type.__name__}{default}"
