"""The sources that ingest knows."""

from warehouse.sources.automata.source import AutomataSource
from warehouse.sources.flysearch.source import FlySearchSource
from warehouse.sources.inspect.source import InspectSource
from warehouse.sources.protocol import FileSource, ResultSource
from warehouse.sources.table.source import TableSource

FLYSEARCH = FlySearchSource()
AUTOMATA = AutomataSource()

# A file goes to the first of these that finds results in it.
FILE_SOURCES: tuple[FileSource, ...] = (InspectSource(), AUTOMATA, TableSource())
SOURCES: tuple[ResultSource, ...] = (FLYSEARCH, *FILE_SOURCES)
SOURCE_OF_KIND = {kind: source for source in SOURCES for kind in source.run_kinds}
