"""Opening someone else's warehouse or export with today's tables, without changing it."""

import glob
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import duckdb

from warehouse.errors import InputError, WarehouseError
from warehouse.files import limits
from warehouse.files.names import split_ending
from warehouse.store import resources
from warehouse.store.opening import attach
from warehouse.store.snapshot import Snapshot, open_snapshot
from warehouse.store.sql import first_line, literal

MANIFEST = "manifest.json"


def file_of(path: str) -> str:
    """Return the manifest if the path is the folder of an export, and else the path itself."""
    manifest = os.path.join(path, MANIFEST)
    return manifest if read_manifest(manifest) else path


def name_of(path: str) -> str:
    """Return the name of a warehouse file without its ending, or that of an export's folder."""
    folder, file = os.path.split(path)
    return os.path.basename(folder) if file == MANIFEST else split_ending(file)[0]


def can_be_merged(path: str) -> bool:
    """Return whether a file is a DuckDB database, or the manifest of an export."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(12)[8:] == b"DUCK" or read_manifest(path) is not None
    return False


def read_manifest(path: str) -> dict[str, Any] | None:
    """Return the content of an export's manifest, or None if the file is something else."""
    if os.path.basename(path) != MANIFEST:
        return None
    try:
        with open(path, "rb") as file:
            manifest = json.loads(file.read(limits.TEXT_BYTES))
    except (OSError, ValueError, RecursionError):
        return None
    is_ours = isinstance(manifest, dict) and {"schema_version", "files"} <= manifest.keys()
    return manifest if is_ours else None


@contextmanager
def open_other(path: str, own_path: str, wait: float) -> Iterator[Snapshot]:
    """Open a warehouse file, or an export by its manifest. An older one is upgraded in a copy."""
    if os.path.exists(own_path) and os.path.samefile(path, own_path):
        raise InputError("is the warehouse that is being written")
    with tempfile.TemporaryDirectory() as scratch:
        copy = os.path.join(scratch, os.path.basename(path))
        try:
            if manifest := read_manifest(path):
                _restore(manifest, os.path.dirname(path), copy)
            elif _is_current(path, wait):
                copy = path
            else:
                for ending in ("", ".wal"):
                    if os.path.exists(path + ending):
                        shutil.copyfile(path + ending, copy + ending)
            with open_snapshot(copy, wait) as snapshot:
                yield snapshot
        except InputError:
            raise
        except (WarehouseError, duckdb.Error) as error:
            cause = first_line(error).replace(copy, "it").replace(path, "it")
            raise InputError(f"cannot be merged: {cause.partition(', and was left')[0]}") from None


def _is_current(path: str, wait: float) -> bool:
    connection, state = attach(path, wait)
    connection.close()
    if state == "empty":
        raise InputError("is a database without tables")
    return state == "current"


def _restore(manifest: dict[str, Any], folder: str, path: str) -> None:
    """Make a warehouse with the tables that the export's release had, and fill it."""
    from warehouse.store.migrate import upgrade

    revision = manifest["schema_version"]
    if revision not in resources.revisions():
        raise InputError(f"was written by a newer flysearch-wh (schema {revision}). Upgrade first")
    if manifest.get("format") != "parquet":
        raise InputError("is not a Parquet export, and only those keep every value exactly")
    try:
        files = {each["name"]: each for each in manifest["files"] if each["kind"] == "table"}
        paths = {
            name: os.path.join(folder, os.path.basename(each["file"]))
            for name, each in files.items()
        }
        sizes = {name: each["rows"] for name, each in files.items()}
    except (KeyError, TypeError):
        raise InputError("has a list of files that is damaged") from None
    with duckdb.connect(path, config={"storage_compatibility_version": "v1.4.0"}) as database:
        upgrade(database, revision)
        names = [name for (name,) in database.execute("show tables").fetchall()]
        tables = [name for name in names if name not in ("alembic_version", "installed_queries")]
        if missing := [name for name in tables if not os.path.isfile(paths.get(name, ""))]:
            raise InputError(f"is not a complete export: it lacks {', '.join(missing)}")
        for table in tables:
            file = literal(glob.escape(paths[table]))
            [(count,)] = database.execute(
                f"insert into {table} by name from read_parquet({file}, hive_partitioning = false)"
            ).fetchall()
            if count != sizes[table]:
                raise InputError(f"lists {sizes[table]} rows for {table}, but its file has {count}")
