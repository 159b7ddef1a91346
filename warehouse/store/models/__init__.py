"""The tables, as SQLAlchemy models. They hold facts; verdicts are in `queries/`."""

from warehouse.store.models import catalog, episodes, evaluations, notes, scenarios
from warehouse.store.models.base import Base

__all__ = ["Base", "catalog", "episodes", "evaluations", "notes", "scenarios"]
