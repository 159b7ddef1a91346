"""Which stored run a folder is. `docs/ingest.md` has the rules."""

from collections.abc import Callable

from warehouse.files.decoding import clean
from warehouse.ingest.catalog import EVALUATIONS, Catalog, Run, Source
from warehouse.ingest.newcomer import Agreement, Newcomer
from warehouse.ingest.reading import Opener
from warehouse.sources.discovery import RunFolder, has_vanished, survey
from warehouse.store.writer import Writer

_SAMPLE = 200
_FEW = 3


class Identities:
    def __init__(self, writer: Writer, catalog: Catalog, drain: Callable[[], None]) -> None:
        self._writer = writer
        self._catalog = catalog
        self._drain = drain  # waits until all that is under way is in the tables
        self._at = {
            (source.path, source.member): source
            for source in catalog.sources.values()
            if source.series is None
        }
        self._is_gone: dict[int, bool] = {}
        self._maybe_gone = list(self._at.values())
        self._namelessness = {source.member == "" for source in self._at.values()}
        self._parted: dict[str, int] = {}  # by location, the run that is no longer there
        self.notes: list[str] = []

    def source_at(self, folder: RunFolder) -> Source | None:
        return self._at.get((clean(folder.path), folder.member))

    def known(self, folder: RunFolder) -> Source | None:
        source = self.source_at(folder)
        if source:
            self._is_gone[source.source_id] = False
        return source

    def mark_gone(self, source: Source) -> None:
        self._is_gone[source.source_id] = True
        self._maybe_gone.append(source)

    def is_gone(self, source: Source) -> bool:
        if source.source_id not in self._is_gone:
            is_gone = has_vanished(source.path)
            if not is_gone and source.member is None and "\\udc" not in source.path:
                found = survey(source.path)
                is_gone = found.is_readable and not found.episodes
            self._is_gone[source.source_id] = is_gone
        return self._is_gone[source.source_id]

    def part(self, source: Source) -> None:
        """Treat a source as gone, because another run lies in its place."""
        self._parted[source.location] = source.run_id
        self._relocate(source, source.replaced_path, source.member)
        self.mark_gone(source)

    def adopt(self, folder: RunFolder, opener: Opener) -> Source:
        """The source for a folder in a new place: of the run that it is, or of a new run."""
        catalog, path = self._catalog, clean(folder.path)
        run = self._recognise(folder, opener)
        if run is None:
            run = catalog.add_run(folder.name, "flights", folder.location)
        elif run.base_name != folder.name and folder.member != "":
            self.notes.append(f"Run {run.name} was renamed {folder.name}; its labels stay.")
            catalog.rename(run, folder.name, folder.location)
        source = next(filter(self.is_gone, catalog.sources_of(run.run_id)), None)
        if source is None:
            source = catalog.add_source(run.run_id, path, folder.member)
            self._at[path, folder.member] = source
        else:
            self._relocate(source, path, folder.member)
        self._namelessness.add(folder.member == "")
        self._is_gone[source.source_id] = False
        return source

    def _relocate(self, source: Source, path: str, member: str | None) -> None:
        del self._at[source.path, source.member]
        self._catalog.stamps.pop(source.path, None)
        self._catalog.change_source(source, path=path, member=member)
        self._at[path, member] = source
        self._writer.execute(
            "update problems set origin = $2, path = $2 || path[length(origin) + 1:] "
            "where source_id = $1",
            [source.source_id, source.location],
        )

    def _recognise(self, folder: RunFolder, opener: Opener) -> Run | None:
        namesakes = [
            run
            for run in self._catalog.runs_called(folder.name)
            if run.kind != EVALUATIONS and run.run_id != self._parted.get(folder.location)
        ]
        self._maybe_gone = [source for source in self._maybe_gone if self.is_gone(source)]
        is_nameless = folder.member == ""  # an archive without a top folder does not say its name
        may_be_renamed = bool(self._maybe_gone) or (not is_nameless) in self._namelessness
        if not namesakes and not may_be_renamed:
            return None
        self._drain()
        newcomer = Newcomer(self._writer, folder, opener)
        return self._namesake(newcomer, namesakes) or self._renamed(newcomer, is_nameless)

    def _has_moved(self, run_id: int) -> bool:
        return any(map(self.is_gone, self._catalog.sources_of(run_id)))

    def _namesake(self, newcomer: Newcomer, runs: list[Run]) -> Run | None:
        if len(runs) > _FEW:  # as in step-100/city, step-200/city, ...
            sharing = newcomer.runs_sharing_a_flight()
            runs = [run for run in runs if run.run_id in sharing or self._has_moved(run.run_id)]
        scores, similar = {}, None
        for found in newcomer.agreements([run.run_id for run in runs], _SAMPLE):
            has_moved = self._has_moved(found.run_id)
            if _is_namesake_same(found, has_moved):
                scores[found.run_id] = (found.lead, has_moved)
            elif found.lead > 0:
                similar = self._catalog.sources_of(found.run_id)[0].location
        if similar and not scores:
            self.notes.append(
                f"Warning: {newcomer.folder.location} has the name and most flights of {similar}, "
                "but too many differ for a copy. Both are kept; `remove RUN` drops one."
            )
        return self._catalog.runs[max(scores, key=scores.__getitem__)] if scores else None

    def _renamed(self, newcomer: Newcomer, is_nameless: bool) -> Run | None:
        candidates = [
            run_id
            for run_id in newcomer.runs_sharing_a_sample()
            if self._has_moved(run_id)
            or any((each.member == "") != is_nameless for each in self._catalog.sources_of(run_id))
        ]
        for found in newcomer.agreements(candidates, None):
            if _is_renamed(found, newcomer):
                return self._catalog.runs[found.run_id]
        return None


def would_be(newcomer: Newcomer, run: Run) -> bool:
    """Whether the folder would be taken for this run, were the run's own folder gone."""
    is_namesake = newcomer.folder.name == run.base_name
    [found] = newcomer.agreements([run.run_id], _SAMPLE if is_namesake else None)
    return found.lead > 0 if is_namesake else _is_renamed(found, newcomer)


def _is_namesake_same(found: Agreement, has_moved: bool) -> bool:
    equal, unequal = found.tally["equal"], found.tally["unequal"]
    if not equal and not unequal:
        return bool(found.tally["equally broken"] or (found.tally["unsure"] and has_moved))
    if has_moved:
        return equal >= unequal
    # Both are there, and merging would drop the flights that differ. Checkpoints can fly alike.
    return equal > unequal and unequal <= max(1, (equal + unequal) // 4)


def _is_renamed(found: Agreement, newcomer: Newcomer) -> bool:
    tally = found.tally
    is_alike = tally["equal"] or tally["equally broken"] == newcomer.size
    return bool(is_alike) and not tally["unequal"] and 2 * tally["equal"] >= found.whole
