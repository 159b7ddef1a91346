"""Which columns of a sheet are ours, and so hold no notes. Writers and the reader share this."""

from warehouse.errors import UsageError
from warehouse.sources.registry import TRAITS
from warehouse.store.snapshot import Snapshot
from warehouse.trials.key_values import BEHAVIOUR_COLUMNS, is_prefixed
from warehouse.trials.keys import KEY_ALIASES, split_width
from warehouse.trials.selected import source_columns
from warehouse.trials.selection import FILTERS

_MARK = "report."
_NOT_KEYS = ("name", "outcome", "passage", "distance")  # what a list shows besides keys of --by


class OwnColumns:
    """The keys of `--by` other than notes, and whatever `heading` has marked."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._names = {*_NOT_KEYS, *FILTERS, *KEY_ALIASES, *BEHAVIOUR_COLUMNS}
        self._names.update(snapshot.table("describe trials").column("column_name"))
        # The runs tell which sources there are. Asking `trials` would work out every trial.
        stored = snapshot.table("select distinct kind from run_labels")
        for source in TRAITS.values():
            if source.run_kind in stored.column("kind"):
                self._names.update(source_columns(snapshot, source.name))

    def __contains__(self, heading: str) -> bool:
        try:
            name, width = split_width(heading)
        except UsageError:
            return False
        if name.startswith("note."):
            return width is not None
        return name.lower() in self._names or is_prefixed(name) or name.startswith(_MARK)

    def heading(self, key: str) -> str:
        """Return a heading for a column, under which only a note is read back as a note."""
        return key if key in self or key.startswith("note.") else _MARK + key
