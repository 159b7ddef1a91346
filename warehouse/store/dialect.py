"""DuckDB for SQLAlchemy and Alembic.

duckdb-engine reflects through PostgreSQL's catalogue, which DuckDB only partly has, and Alembic
has no DuckDB implementation. This supplies what migrations and `alembic check` need.
"""

from typing import Any

import duckdb
import duckdb_engine
import sqlalchemy as sa
from alembic.ddl.base import ColumnComment
from alembic.ddl.impl import DefaultImpl
from sqlalchemy.dialects import registry
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.schema import CreateColumn

from warehouse.store.sql import identifier

_TYPES: dict[str, Any] = {
    "BIGINT": sa.BigInteger,
    "BOOLEAN": sa.Boolean,
    "DOUBLE": sa.Double,
    "INTEGER": sa.Integer,
    "JSON": sa.JSON,
    "TIMESTAMP": sa.DateTime,
    "VARCHAR": sa.String,
}


def _catalogue(connection: sa.Connection, columns: str, function: str, table: str) -> list[Any]:
    return list(
        connection.exec_driver_sql(
            f"select {columns} from {function}() where database_name = current_database() "
            "and schema_name = 'main' and table_name = $1",
            (table,),
        )
    )


class Dialect(duckdb_engine.Dialect):
    supports_statement_cache = False

    get_multi_columns: Any = DefaultDialect.get_multi_columns
    get_multi_pk_constraint: Any = DefaultDialect.get_multi_pk_constraint
    get_multi_foreign_keys: Any = DefaultDialect.get_multi_foreign_keys
    get_multi_indexes: Any = DefaultDialect.get_multi_indexes
    get_multi_unique_constraints: Any = DefaultDialect.get_multi_unique_constraints
    get_multi_check_constraints: Any = DefaultDialect.get_multi_check_constraints
    get_multi_table_comment: Any = DefaultDialect.get_multi_table_comment
    get_multi_table_options: Any = DefaultDialect.get_multi_table_options

    def has_table(self, connection: Any, table_name: str, *_: Any, **__: Any) -> bool:
        return bool(_catalogue(connection, "1", "duckdb_tables", table_name))

    def get_columns(self, connection: Any, table_name: str, *_: Any, **__: Any) -> list[Any]:
        wanted = "column_name, data_type, is_nullable, column_default, comment"
        return [
            {
                "name": name,
                "type": _TYPES.get(kind, sa.types.NullType)(),
                "nullable": is_nullable,
                "default": default,
                "comment": comment,
            }
            for name, kind, is_nullable, default, comment in _catalogue(
                connection, wanted, "duckdb_columns", table_name
            )
        ]

    def get_pk_constraint(self, connection: Any, table_name: str, *_: Any, **__: Any) -> Any:
        wanted = "constraint_type, constraint_column_names"
        constraints = dict(_catalogue(connection, wanted, "duckdb_constraints", table_name))
        return {"name": None, "constrained_columns": constraints.get("PRIMARY KEY", [])}

    def get_table_comment(self, connection: Any, table_name: str, *_: Any, **__: Any) -> Any:
        return {"text": _catalogue(connection, "comment", "duckdb_tables", table_name)[0][0]}

    def _none(self, *_: Any, **__: Any) -> list[Any]:
        """Our tables have no constraint or index but their primary key."""
        return []

    get_foreign_keys = get_indexes = get_unique_constraints = get_check_constraints = _none

    def get_table_options(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}


class _AlembicImpl(DefaultImpl):
    __dialect__ = "duckdb"
    transactional_ddl = True
    type_synonyms = (*DefaultImpl.type_synonyms, {"DOUBLE", "DOUBLE PRECISION"})


@compiles(ColumnComment, "duckdb")
def _column_comment(element: ColumnComment, compiler: Any, **_: Any) -> str:
    quote = compiler.preparer.quote
    text = compiler.sql_compiler.render_literal_value(element.comment, sa.String())
    return f"comment on column {quote(element.table_name)}.{quote(element.column_name)} is {text}"


@compiles(CreateColumn, "duckdb")
def _create_column(element: CreateColumn, compiler: Any, **options: Any) -> str:
    text = compiler.visit_create_column(element, **options)
    return f"{text} using compression zstd" if element.element.info.get("zstd") else str(text)


registry.register("duckdb.warehouse", __name__, "Dialect")


def engine_on(connection: duckdb.DuckDBPyConnection) -> sa.Engine:
    """An engine that borrows an open connection's database, and keeps no hold on it."""
    [(database,)] = connection.execute("select current_database()").fetchall()

    def connect() -> duckdb_engine.ConnectionWrapper:
        cursor = connection.cursor()
        cursor.execute(f"use {identifier(database)}")
        return duckdb_engine.ConnectionWrapper(cursor)

    return sa.create_engine("duckdb+warehouse://", creator=connect, poolclass=sa.NullPool)
