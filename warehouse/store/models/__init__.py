"""The tables, as SQLAlchemy models. They hold facts; verdicts are in `queries/`."""

from warehouse.store.models import (
    catalog,
    episodes,
    evaluations,
    inspect_logs,
    jobs,
    notes,
    scenarios,
    tables,
)
from warehouse.store.models.base import Base

__all__ = [
    "Base",
    "catalog",
    "episodes",
    "evaluations",
    "inspect_logs",
    "jobs",
    "notes",
    "scenarios",
    "tables",
]
