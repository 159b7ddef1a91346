"""Problems that belong to no entry, such as an archive that is cut off."""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import astuple

from warehouse.files.decoding import clean
from warehouse.ingest.stored import StoredCatalog
from warehouse.store.layout import ProblemRow
from warehouse.store.writer import Writer


class FileProblems:
    """Collects problems by their origin, the folder or file whose reading found them."""

    def __init__(self) -> None:
        self.by_origin: dict[str, list[ProblemRow]] = defaultdict(list)
        self.not_read_again: set[str] = set()  # origins whose stored problems still stand

    def add(self, origin: str, path: str, message: str, severity: str = "error") -> None:
        row = ProblemRow(
            origin=clean(origin), path=clean(path), severity=severity, message=clean(message)
        )
        self.by_origin[row.origin].append(row)

    def save(
        self, writer: Writer, stored: StoredCatalog, was_looked_at: Callable[[str], bool]
    ) -> None:
        """Replace the stored problems of every origin that this ingest looked at."""
        before: dict[str, set[object]] = defaultdict(set)
        columns = ", ".join(ProblemRow.__struct_fields__)
        for row in stored.fetch(f"select {columns} from problems where source_id is null"):
            before[row[0]].add(row)
        for origin in sorted({*filter(was_looked_at, before), *self.by_origin}):
            now = {astuple(row): row for row in self.by_origin.get(origin, ())}
            if origin not in self.not_read_again and before[origin] - now.keys():
                writer.execute(
                    "delete from problems where source_id is null and origin = $1", [origin]
                )
                before[origin].clear()
            writer.insert(
                "problems", [row for values, row in now.items() if values not in before[origin]]
            )
