"""The SQLAlchemy dialect for a warehouse, used by sessions and by Alembic.

duckdb-engine reflects through PostgreSQL's catalogue, which DuckDB has only in part, and Alembic
has no DuckDB implementation. This module supplies both.
"""

import re
from typing import Any

import duckdb
import duckdb_engine
import sqlalchemy as sa
from alembic.ddl.base import ColumnComment
from alembic.ddl.impl import DefaultImpl
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.psycopg2 import PGExecutionContext_psycopg2
from sqlalchemy.engine.cursor import FullyBufferedCursorFetchStrategy
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.schema import CreateColumn

from warehouse.store.models import Base
from warehouse.store.sql import identifier

_TYPES: dict[str, Any] = {
    "BIGINT": sa.BigInteger,
    "BLOB": sa.LargeBinary,
    "BOOLEAN": sa.Boolean,
    "DATE": sa.Date,
    "DOUBLE": sa.Double,
    "FLOAT": sa.Float,
    "HUGEINT": sa.BigInteger,  # the type of a sum of integers
    "INTEGER": sa.Integer,
    "JSON": sa.JSON,
    "SMALLINT": sa.SmallInteger,
    "TIMESTAMP": sa.DateTime,
    "TINYINT": sa.SmallInteger,
    "VARCHAR": sa.String,
}

_TABLES_AND_VIEWS = """(
    select database_name, schema_name, table_name, comment, sql, false as is_view
    from duckdb_tables()
    union all
    select database_name, schema_name, view_name, comment, sql, true from duckdb_views()
)"""


def _catalogue(
    connection: sa.Connection, columns: str, listing: str, schema: str | None, table: str | None
) -> list[Any]:
    """Select from one of DuckDB's listings, for one table or else for the whole schema."""
    return list(
        connection.exec_driver_sql(
            f"select {columns} from {listing} where database_name = current_database() "
            "and schema_name = $1 and table_name = coalesce($2, table_name)",
            (schema or "main", table),
        )
    )


def _column_type(name: str) -> Any:
    """Values of a type that SQLAlchemy lacks, such as a list, pass through as DuckDB gives them."""
    if decimal := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", name):
        return sa.Numeric(int(decimal[1]), int(decimal[2]))
    return _TYPES.get(name, sa.types.NullType)()


class _BufferingContext(PGExecutionContext_psycopg2):
    """Fetches each result whole, since the next query on a connection would silently empty it."""

    def post_exec(self) -> None:
        if self.cursor.description:
            self.cursor_fetch_strategy = FullyBufferedCursorFetchStrategy(self.cursor)


class WarehouseDialect(duckdb_engine.Dialect):
    supports_statement_cache = False
    execution_ctx_cls = _BufferingContext

    get_multi_columns: Any = DefaultDialect.get_multi_columns
    get_multi_pk_constraint: Any = DefaultDialect.get_multi_pk_constraint
    get_multi_foreign_keys: Any = DefaultDialect.get_multi_foreign_keys
    get_multi_indexes: Any = DefaultDialect.get_multi_indexes
    get_multi_unique_constraints: Any = DefaultDialect.get_multi_unique_constraints
    get_multi_check_constraints: Any = DefaultDialect.get_multi_check_constraints
    get_multi_table_comment: Any = DefaultDialect.get_multi_table_comment
    get_multi_table_options: Any = DefaultDialect.get_multi_table_options

    def get_schema_names(self, connection: Any, **_: Any) -> list[str]:
        sql = "select schema_name from duckdb_schemas() where database_name = current_database()"
        return sorted(connection.exec_driver_sql(sql).scalars())

    def get_table_names(self, connection: Any, schema: Any = None, **_: Any) -> list[str]:
        rows = _catalogue(connection, "table_name, is_view", _TABLES_AND_VIEWS, schema, None)
        return sorted(name for name, is_view in rows if not is_view)

    def get_view_names(self, connection: Any, schema: Any = None, *_: Any, **__: Any) -> list[str]:
        rows = _catalogue(connection, "table_name, is_view", _TABLES_AND_VIEWS, schema, None)
        return sorted(name for name, is_view in rows if is_view)

    def has_table(self, connection: Any, table_name: str, schema: Any = None, **_: Any) -> bool:
        return bool(_catalogue(connection, "1", _TABLES_AND_VIEWS, schema, table_name))

    def has_multi_table(
        self, connection: Any, table_names: Any, schema: Any = None, **_: Any
    ) -> Any:
        return [((schema, name), self.has_table(connection, name, schema)) for name in table_names]

    def get_columns(self, connection: Any, table_name: str, schema: Any = None, **_: Any) -> Any:
        wanted = "column_name, data_type, is_nullable, column_default, comment"
        rows = _catalogue(connection, wanted, "duckdb_columns()", schema, table_name)
        if not rows:
            raise sa.exc.NoSuchTableError(table_name)
        return [
            {
                "name": name,
                "type": _column_type(kind),
                "nullable": is_nullable,
                "default": default,
                "comment": comment,
            }
            for name, kind, is_nullable, default, comment in rows
        ]

    def get_pk_constraint(
        self, connection: Any, table_name: str, schema: Any = None, **_: Any
    ) -> Any:
        wanted = "constraint_type, constraint_column_names"
        found = dict(_catalogue(connection, wanted, "duckdb_constraints()", schema, table_name))
        return {"name": None, "constrained_columns": found.get("PRIMARY KEY", [])}

    def get_foreign_keys(
        self, connection: Any, table_name: str, schema: Any = None, *_: Any, **__: Any
    ) -> Any:
        """Report the foreign keys that the models declare, since the database holds none."""
        model = Base.metadata.tables.get(table_name) if schema in (None, "main") else None
        stored = {column["name"] for column in self.get_columns(connection, table_name, schema)}
        return [
            {
                "name": None,
                "constrained_columns": [column.name],
                "referred_schema": schema,
                "referred_table": key.column.table.name,
                "referred_columns": [key.column.name],
            }
            for column in (() if model is None else model.columns)
            for key in column.foreign_keys
            if column.name in stored
        ]

    def get_table_comment(
        self, connection: Any, table_name: str, schema: Any = None, **_: Any
    ) -> Any:
        return {"text": self._property(connection, "comment", schema, table_name)}

    def get_view_definition(
        self, connection: Any, view_name: str, schema: Any = None, **_: Any
    ) -> Any:
        return self._property(connection, "sql", schema, view_name)

    def _property(self, connection: Any, column: str, schema: Any, name: str) -> Any:
        rows = _catalogue(connection, column, _TABLES_AND_VIEWS, schema, name)
        if not rows:
            raise sa.exc.NoSuchTableError(name)
        return rows[0][0]

    def _none(self, *_: Any, **__: Any) -> list[Any]:
        """A warehouse has none of these."""
        return []

    get_indexes = get_unique_constraints = get_check_constraints = _none
    get_materialized_view_names = get_temp_table_names = get_temp_view_names = _none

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


@compiles(sa.ForeignKeyConstraint, "duckdb")
def _foreign_key(element: sa.ForeignKeyConstraint, compiler: Any, **options: Any) -> Any:
    """Leave our foreign keys out of `create table`. `models/base.py` says why."""
    if isinstance(compiler.dialect, WarehouseDialect) or element.table.metadata is Base.metadata:
        return None
    return compiler.visit_foreign_key_constraint(element, **options)


registry.register("duckdb.warehouse", __name__, "WarehouseDialect")


def engine_on(connection: duckdb.DuckDBPyConnection) -> sa.Engine:
    """Return an engine on the database of an open connection. The caller closes that connection."""
    [(database,)] = connection.execute("select current_database()").fetchall()

    def connect() -> duckdb_engine.ConnectionWrapper:
        cursor = connection.cursor()
        cursor.execute(f"use {identifier(database)}")
        return duckdb_engine.ConnectionWrapper(cursor)

    return sa.create_engine("duckdb+warehouse://", creator=connect, poolclass=sa.NullPool)
