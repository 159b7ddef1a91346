"""The state of one ingest: what it has done and found, and when it publishes."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from warehouse.files.decoding import clean
from warehouse.ingest.catalog import Catalog, Source
from warehouse.ingest.labels import Labels
from warehouse.ingest.removal import Remover
from warehouse.store.writer import Writer
from warehouse.version import __version__

COUNTS = ("added", "updated", "unchanged", "removed")

_PUBLISH_EVERY_S = 5.0
_WORK_PER_PUBLISH = 20  # so that publishing a large warehouse takes about 5% of the time


class Session:
    def __init__(self, writer: Writer, paths: Sequence[str], labels: Labels) -> None:
        self.writer = writer
        self.catalog = Catalog(writer)
        self.remover = Remover(writer, self.catalog)
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self.visited: dict[int, Source] = {}
        # Problems outside episode folders, by the folder or file whose reading found them.
        self.problems: dict[str, set[tuple[str, str, str]]] = {}
        self.skipped_files: set[str] = set()
        self.labels = labels
        self._paths = paths
        self._started = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
        self._ingest_id: int | None = None
        self._publish_at = time.monotonic() + _PUBLISH_EVERY_S

    def visit(self, source: Source) -> None:
        self.visited[source.source_id] = source
        self.catalog.label(self.catalog.runs[source.run_id], self.labels)

    def report(self, origin: str, path: str, message: str, severity: str = "error") -> None:
        self.problems.setdefault(clean(origin), set()).add((clean(path), severity, clean(message)))

    def skip_if_unchanged(self, path: str, stamp: int | None) -> list[Source] | None:
        """If an archive or payload file is as it was, visit and give its sources."""
        path = clean(path)
        if stamp is None or self.catalog.stamps.get(path) != stamp:
            return None
        self.skipped_files.add(path)
        sources = self.catalog.sources_at(path)
        for source in sources:
            self.visit(source)
        return sources

    def save_problems(self, was_looked_at: Callable[[str], bool]) -> None:
        """Replace the stored problems of every place that this ingest looked at."""
        stored: dict[str, set[tuple[str, str, str]]] = {}
        rows: Iterable[tuple[str, ...]] = (
            ()
            if self.writer.is_new
            else self.writer.fetch(
                "select origin, path, severity, message from problems where source_id is null"
            )
        )
        for origin, path, severity, message in rows:
            stored.setdefault(origin, set()).add((path, severity, message))
        looked_at = {*filter(was_looked_at, stored)} - self.skipped_files
        for origin in sorted(looked_at | self.problems.keys()):
            found = self.problems.get(origin, set())
            if found == stored.get(origin, set()):
                continue
            if origin in stored:
                self.writer.execute_loaded(
                    "delete from problems where source_id is null and origin = $1", [origin]
                )
            keys = ("origin", "path", "severity", "message")
            self.writer.insert(
                "problems",
                [dict(zip(keys, (origin, *each), strict=True)) for each in sorted(found)],
            )

    def publish_if_due(self) -> None:
        started = time.monotonic()
        if started >= self._publish_at and self.writer.is_writing:
            self.publish(is_complete=False)
            cost = time.monotonic() - started
            self._publish_at = started + max(_PUBLISH_EVERY_S, _WORK_PER_PUBLISH * cost)

    def publish(self, *, is_complete: bool) -> None:
        writer = self.writer
        if is_complete:
            self.remover.orphans()
        self.catalog.save()
        if not writer.is_writing and self._ingest_id is None:
            return
        if self._ingest_id is None:
            [(self._ingest_id,)] = writer.fetch(
                "select coalesce(max(ingest_id), 0) + 1 from ingests"
            )
        else:
            writer.execute("delete from ingests where ingest_id = $1", [self._ingest_id])
        row = {
            "ingest_id": self._ingest_id,
            "started_at": self._started,
            "product_version": __version__,
            "paths": clean("\n".join(self._paths)),
            "is_complete": is_complete,
            "highest_run_id": self.catalog.highest_run_id,
        }
        writer.insert("ingests", [row | {name: self.counts[name] for name in COUNTS}])
        writer.publish(is_last=is_complete)
