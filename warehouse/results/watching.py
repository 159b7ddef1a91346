"""Following runs while they are written: what each pass of an ingest shows."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from warehouse.errors import UsageError, WarehouseError
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.results.compare.gates import require_margin
from warehouse.results.live.conditions import NoLiveAnswer
from warehouse.results.live.progress import Progress, progress
from warehouse.results.rates.success import success
from warehouse.store.snapshot import Snapshot
from warehouse.trials.selection import Selection

if TYPE_CHECKING:
    from warehouse.ingest.summary import IngestSummary

_OF_A_FIXED_SAMPLE = ("ci_low", "ci_high", "sem")


class Look(NamedTuple):
    """One pass of a watch. `table` has the runs' live rates, or their progress against a baseline,
    and is None if there is nothing to rate yet."""

    summary: "IngestSummary"
    table: Table | None

    @property
    def is_settled(self) -> bool:
        """Whether some cell shows the runs to be worse, or no cell of the baseline is open."""
        return isinstance(self.table, Progress) and self.table.is_settled

    @property
    def failure(self) -> str | None:
        """Where the runs are worse than the baseline, if anywhere."""
        return self.table.failure if isinstance(self.table, Progress) else None


def looks(
    passes: Iterator["IngestSummary"],
    path: str,
    open_snapshot: Callable[[], AbstractContextManager[Snapshot]],
    selection: Selection,
    *,
    against: str | None,
    margin: float | None,
    until_settled: bool,
) -> Iterator[Look]:
    """Yield a look after the first pass, and after each that has news."""
    require_margin(margin)
    if against is None and (until_settled or margin is not None):
        raise UsageError("--margin and --until-settled need a baseline. Name it with --against.")
    last, last_state, table = None, None, None
    for summary in passes:
        # Another program may have ingested the news, so the file says whether to look again.
        state = summary.runs, _file_state(path)
        if state != last_state and (summary.runs or against is not None):
            with open_snapshot() as snapshot:
                if against is None:
                    table = _rates(snapshot, selection, summary.runs)
                else:
                    table = progress(snapshot, selection, summary.runs, against, margin)
        look, last_state = Look(summary, table), state
        if last is None or _has_news(look, last):
            yield look
        if until_settled and look.is_settled:
            return
        last = look


def _file_state(path: str) -> tuple[int, int] | None:
    if not os.path.exists(path):
        return None
    status = os.stat(path)
    return status.st_ino, status.st_mtime_ns


def _has_news(look: Look, last: Look) -> bool:
    summary = look.summary
    return bool(
        summary.added
        or summary.updated
        or summary.removed
        or summary.problem_list != last.summary.problem_list
        or (look.table and look.table.rows) != (last.table and last.table.rows)
    )


def _rates(snapshot: Snapshot, selection: Selection, runs: Sequence[str]) -> Table | None:
    """Return the live rates of the runs of every source, or plain rates if they can have none."""
    selection = replace(selection, run=tuple(runs), source=("*",))
    try:
        return success(snapshot, selection, live=True)
    except NoLiveAnswer as refusal:
        table = success(snapshot, selection)
        note = Note("no_live_interval", f"No intervals are shown. {refusal}")
        rows = (row | dict.fromkeys(_OF_A_FIXED_SAMPLE) for row in table)
        return Table.of(table.declared, rows, [note], basis=table.basis)
    except UsageError:
        raise
    except WarehouseError:  # no trial is stored yet
        return None
