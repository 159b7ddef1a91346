"""How an ingest is to be done."""

from collections.abc import Callable
from dataclasses import dataclass, field

from warehouse.ingest.labels import Labels
from warehouse.store import DEFAULT_WAIT_S


@dataclass(frozen=True)
class IngestSettings:
    labels: Labels = field(default_factory=Labels)
    run: str | None = None
    tags_from: str | None = None
    task_key: str | None = None
    prune: bool = False
    allow_empty: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    wait: float = DEFAULT_WAIT_S
    on_progress: Callable[[int, int], object] = lambda done, total: None
    on_note: Callable[[str], object] = lambda text: None
