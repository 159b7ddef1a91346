"""What an ingest tells its caller."""

from dataclasses import dataclass, field
from typing import NamedTuple

from warehouse.output.table import Table
from warehouse.store.ingest_log import COUNTS


class IngestProblem(NamedTuple):
    path: str
    message: str
    severity: str


@dataclass(frozen=True)
class IngestSummary:
    """The counts are of episodes, evaluation results, samples and rows.

    `removed` counts those that were pruned, which archives them. `problems` counts the
    `problem_list`, which has every problem under the paths, old or new.
    """

    added: int
    updated: int
    unchanged: int
    removed: int
    problems: int
    problem_list: tuple[IngestProblem, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    runs: tuple[str, ...] = field(default=(), repr=False)  # the names of the runs under the paths

    def table(self) -> Table:
        columns = (*COUNTS, "problems")
        return Table(columns, [tuple(getattr(self, name) for name in columns)], self.notes)
