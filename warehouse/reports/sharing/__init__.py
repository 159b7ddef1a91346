"""`shareable`, through which everything passes that is meant for other people.

It gives a snapshot in which masked tables stand in for the stored ones, so no view and no question
can come upon a secret or an absolute path. Reports ask their questions of it, with its selection.
Outputs that hold raw rows read `selected_copy`, which lacks all that is outside the filters.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from warehouse.errors import WarehouseError
from warehouse.reports.privacy import filter_words
from warehouse.reports.sharing.masking import Masker
from warehouse.reports.sharing.prices import of_selected_models, shared_prices
from warehouse.reports.sharing.renamed import drop_former_names
from warehouse.reports.sharing.rows import SELECTED, selected_rows
from warehouse.reports.sharing.selections import ListedSelection, masked_selection
from warehouse.reports.sharing.tables import StoredTable, masked_queries, place_shortener
from warehouse.reports.sharing.withholding import revealed, withheld
from warehouse.store.layout import COLUMN_TYPES
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.price_notes import unused_price_notes
from warehouse.trials.selection import Selection

__all__ = ["SharedSnapshot", "shareable"]

# This is the same for as long as a warehouse lives, and no report states it.
_SALT = "select concat(started_at, paths) from ingests order by ingest_id limit 1"


class SharedSnapshot(Snapshot):
    """A masked view of a warehouse.

    `selection` is the one to ask it with. `private` is the snapshot beneath it, which knows where
    the logs are. Any text that is read from those, or that the user typed, goes through `masker`.
    """

    def __init__(self, private: Snapshot, selection: Selection) -> None:
        super().__init__(private.connection.cursor(), private.path)
        self.masker = Masker(repr(private.fetch(_SALT)).encode())
        selection = stated = revealed(private, selection, self.masker)
        self.private, self.private_selection = private, selection
        self.is_filtered = bool(filter_words(selection))
        [(self.database,)] = private.fetch("select current_database()")
        self.fetch(f"use {identifier(self.database)}")
        self.shorten_places = place_shortener(private)
        if self.is_filtered:
            self._list_trials(selection)
            stated = withheld(self, selection, self.masker)
        self._mask_tables()
        drop_former_names(self)
        prices = shared_prices(private, self, selection.prices)
        self.selection = replace(masked_selection(stated, self.masker), prices=prices)
        if stated != selection:
            self.selection = ListedSelection.standing_for(self.selection)
        elif self.is_filtered:
            self._keep_trials_selected()
        if self.is_filtered and prices:
            self.selection = replace(self.selection, prices=of_selected_models(self, prices))

    def _list_trials(self, selection: Selection) -> None:
        # A condition cannot rule unscored trials out, even those of a source it is not for.
        fits = f"qualify bool_or({IS_SCORED}) over (partition by source)"
        self.fetch(
            f"create or replace temp table {SELECTED} as "
            f"select source, trial_id, run_id, scenario_id from {selection.trials()} "
            f"{fits if selection.condition_words else ''}"
        )

    def _mask_tables(self) -> None:
        tables = [
            StoredTable(
                name,
                f"{identifier(self.database)}.main.{name}",
                columns,
                selected_rows()[name] if self.is_filtered else "true",
            )
            for name, columns in COLUMN_TYPES.items()
        ]
        for name, query in masked_queries(self, tables, self.masker, self.shorten_places).items():
            self.fetch(f"create temp table {name} as {query}")

    def _keep_trials_selected(self) -> None:
        """Make sure that masking has not changed what the filters take in."""
        listed = f"select source, trial_id from {SELECTED}"
        if not self.fetch(f"{listed} limit 1"):  # the filters may quote a report's masked names
            return self._list_trials(self.selection)
        with suppress(WarehouseError):
            asked = f"select source, trial_id from {self.selection.trials()}"
            if not self.fetch(
                f"from ({listed}) as listed full join ({asked}) as asked using (source, trial_id) "
                "where listed.source is null or asked.source is null limit 1"
            ):
                return
        self.selection = ListedSelection.standing_for(self.selection)


@contextmanager
def shareable(
    snapshot: Snapshot, selection: Selection, on_note: Callable[[str], object] = lambda text: None
) -> Iterator[SharedSnapshot]:
    """Provide what may be handed on of a snapshot, and afterwards say how much was masked.

    A snapshot that is shareable already is provided as it is, with its own selection.
    """
    if isinstance(snapshot, SharedSnapshot):
        yield snapshot
        return
    with SharedSnapshot(snapshot, selection) as shared:
        for note in unused_price_notes(snapshot, selection.prices):
            on_note(note)
        yield shared
        if summary := shared.masker.summary():
            on_note(summary)
