"""Running Alembic on an open database."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from alembic import command
from alembic.config import Config

from warehouse.store import resources
from warehouse.store.dialect import engine_on


@contextmanager
def alembic_config(connection: duckdb.DuckDBPyConnection) -> Iterator[Config]:
    config = Config()
    config.set_main_option("script_location", resources.MIGRATIONS.replace("%", "%%"))
    with engine_on(connection).begin() as borrowed:
        config.attributes["connection"] = borrowed
        yield config


def upgrade(connection: duckdb.DuckDBPyConnection) -> None:
    with alembic_config(connection) as config:
        command.upgrade(config, "head")
