"""Alembic's entry point. By hand, on a scratch file: `alembic -x db=scratch.duckdb check`."""

import duckdb
import sqlalchemy as sa
from alembic import context

from warehouse.errors import UsageError
from warehouse.store.dialect import engine_on
from warehouse.store.models import Base


def _is_ours(name: str | None, kind: str, _parents: object) -> bool:
    """Users keep tables of their own in a warehouse."""
    return kind != "table" or name in Base.metadata.tables


def _run(connection: sa.Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata, include_name=_is_ours)
    with context.begin_transaction():
        context.run_migrations()


if context.is_offline_mode():
    context.configure(url="duckdb+warehouse://", literal_binds=True)
    with context.begin_transaction():
        context.run_migrations()
elif (borrowed := context.config.attributes.get("connection")) is not None:
    _run(borrowed)
elif path := context.get_x_argument(as_dictionary=True).get("db"):
    with duckdb.connect(path) as database, engine_on(database).begin() as own:
        _run(own)
else:
    raise UsageError("Name the file: alembic -x db=scratch.duckdb ...")
