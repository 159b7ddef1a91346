"""The sources that ingest knows."""

from warehouse.sources.automata.source import AutomataSource
from warehouse.sources.flysearch.source import FlySearchSource
from warehouse.sources.protocol import FileSource, ResultSource

FLYSEARCH = FlySearchSource()
AUTOMATA = AutomataSource()

FILE_SOURCES: tuple[FileSource, ...] = (AUTOMATA,)
SOURCES: tuple[ResultSource, ...] = (FLYSEARCH, *FILE_SOURCES)
SOURCE_OF_KIND = {kind: source for source in SOURCES for kind in source.run_kinds}
