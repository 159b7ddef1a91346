"""A SQL results warehouse for agent benchmarks.

from warehouse import Warehouse

wh = Warehouse("flysearch.duckdb")
wh.ingest("all_logs")
print(wh.success(by=["model", "suite"]))
"""

from importlib import import_module
from typing import TYPE_CHECKING

from warehouse.errors import WarehouseError
from warehouse.version import __version__

if TYPE_CHECKING:
    from warehouse.api import Warehouse
    from warehouse.output.table import Table
    from warehouse.sources.automata.payloads import Action, AgentEvalResult

__all__ = ["Action", "AgentEvalResult", "Table", "Warehouse", "WarehouseError", "__version__"]

# Imported on first use: `--help` and parse workers must not pay for DuckDB.
_HOMES = {
    "Action": "warehouse.sources.automata.payloads",
    "AgentEvalResult": "warehouse.sources.automata.payloads",
    "Table": "warehouse.output.table",
    "Warehouse": "warehouse.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'warehouse' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
