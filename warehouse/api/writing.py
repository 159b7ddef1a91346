"""The calls that change a warehouse. Each is published whole, or not at all."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Unpack

from warehouse.api.handle import Handle, PathLike
from warehouse.errors import UsageError
from warehouse.ingest.options import IngestOptions, RelabelOptions
from warehouse.output.table import Table

if TYPE_CHECKING:
    from warehouse.ingest.summary import IngestSummary
    from warehouse.sources.automata.payloads import AgentEvalResult


class Writing(Handle):
    def ingest(self, *paths: PathLike, **options: Unpack[IngestOptions]) -> "IngestSummary":
        """Read log roots, runs, episodes, archives and payload files; "-" is standard input.

        Creates the warehouse if need be. What is broken is in the summary and costs only itself.
        """
        return self._ingest([os.fspath(path) for path in paths], options, allow_empty=False)

    def watch(
        self, *paths: PathLike, interval: float = 2.0, **options: Unpack[IngestOptions]
    ) -> Iterator["IngestSummary"]:
        """Ingest again and again, `interval` seconds apart. No lock is held between passes."""
        places = [os.fspath(path) for path in paths]
        if "-" in places:
            raise UsageError("Standard input cannot be watched.")
        yield self._ingest(places, options, allow_empty=True)
        while True:
            time.sleep(interval)
            if present := [path for path in places if os.path.exists(path)]:
                yield self._ingest(present, options, allow_empty=True)

    def _ingest(
        self, paths: list[str], options: IngestOptions, *, allow_empty: bool
    ) -> "IngestSummary":
        from warehouse.ingest.start import ingest

        return ingest(self.path, self.wait, paths, options, allow_empty=allow_empty)

    def label(self, *runs: str, **labels: Unpack[RelabelOptions]) -> list[str]:
        """Label runs, by name or glob, and give the names of those labelled."""
        from warehouse.ingest import edits

        return edits.label(self.path, self.wait, runs, labels)

    def remove(
        self, *runs: str, confirm: Callable[[list[str]], bool] = lambda names: True
    ) -> Table:
        """Remove runs, by name or glob, if `confirm` agrees to their names. Logs stay."""
        from warehouse.ingest import edits

        return Table(("run", "removed"), list(edits.remove(self.path, self.wait, runs, confirm)))

    def store_eval_results(
        self, results: Iterable["AgentEvalResult"], *, run: str | None = None
    ) -> int:
        """Add results, each as a new one, to the run of its `run_id` or else `run`."""
        from warehouse.ingest import edits

        return edits.store_results(self.path, self.wait, results, run)
