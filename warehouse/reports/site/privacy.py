"""Keeping the layout of the author's machine out of a site."""

import os
import re
from dataclasses import replace

from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.store.snapshot import Snapshot

_PLACES = """
select path from sources union select path from source_files union select origin from problems
union select unnest(string_split(paths, chr(10))) from ingests
"""


class PathHider:
    """Shortens the paths in a message, so that they start at the run's folder or file."""

    def __init__(self, snapshot: Snapshot) -> None:
        places = [snapshot.path, *(path for (path,) in snapshot.fetch(_PLACES))]
        folders = {os.path.dirname(path) for path in places if os.path.isabs(path)}
        folders |= {os.path.expanduser("~")}
        longest_first = sorted(folders - {os.sep}, key=len, reverse=True)
        choices = "|".join(re.escape(folder + os.sep) for folder in longest_first)
        self._folder = re.compile(rf"(?<![\w/.-])(?:{choices})")

    def text(self, text: str) -> str:
        return self._folder.sub("", text)

    def _note(self, note: str) -> str:
        if not isinstance(note, Note):
            return self.text(note)
        statement, advice = self.text(note.statement), self.text(note.advice)
        return Note(note.kind, statement, advice, note.severity, **note.values)

    def table(self, table: Table) -> Table:
        return replace(
            table,
            rows=[
                tuple(self.text(cell) if isinstance(cell, str) else cell for cell in row)
                for row in table.rows
            ],
            notes=tuple(map(self._note, table.notes)),
            readable=None if table.readable is None else self.table(table.readable),
        )
