"""The library's one entry point. Each call imports what it needs, so that a query starts fast."""

from warehouse.api.comparisons import Comparisons
from warehouse.api.episodes import Episodes
from warehouse.api.exporting import Exporting
from warehouse.api.questions import Questions
from warehouse.api.reporting import Reporting
from warehouse.api.writing import Writing

__all__ = ["Warehouse"]


class Warehouse(Writing, Questions, Comparisons, Episodes, Reporting, Exporting):
    """A warehouse file. The handle holds no lock between calls, and each call sees the latest."""
