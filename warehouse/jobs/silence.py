"""Results that should have arrived and did not."""

import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from warehouse.jobs.config import NEW, Gate
from warehouse.jobs.memory import JobMemory
from warehouse.jobs.night_rule import Night
from warehouse.jobs.nights import Nights
from warehouse.jobs.verdicts import GateFinding, key_of
from warehouse.output.notes import listed


def candidate_series(gate: Gate, nights: Nights) -> list[list[Night]]:
    """Return the nights of each entry and cell that a gate's candidate stands for."""
    if gate.candidate in ("", NEW):
        return nights.series
    on_side = nights.on_side(gate.candidate)
    return [its for series in nights.series if (its := [n for n in series if n in on_side])]


def silence_findings(
    gate: Gate, nights: Nights, memory: JobMemory, now: datetime, *, accept: bool
) -> list[GateFinding]:
    """Find what has been silent for too long: everything, or an entry that used to recur."""
    assert gate.max_silence is not None
    limit, words = gate.max_silence
    series = candidate_series(gate, nights)
    latest = max((night.last_seen for its in series for night in its), default=memory.started_at)

    def since(time: datetime) -> str:
        return f"since {time:%Y-%m-%d %H:%M} UTC, which is more than {words} ago."

    if not series:
        text = f"No results have arrived {since(latest)}"
        return [GateFinding(text, "failed", ["silence"])] * (now - latest > limit)
    silent = defaultdict(list)
    for its in series:
        time = max(night.last_seen for night in its)
        is_expected = time == latest or len({(n.first_seen, n.day) for n in its}) > 1
        if is_expected and now - time > limit and not _has_ended(its[-1], memory):
            silent[time].append(its[-1])
    return [
        _finding(
            f"No new results of {listed(map(nights.name, its), 3)} have arrived {since(time)}",
            "silence",
            its,
            memory,
            accept=accept,
        )
        for time, its in sorted(silent.items())
    ]


def empty_file_findings(
    paths: Sequence[str], nights: Nights, memory: JobMemory, *, may_name: bool, accept: bool
) -> list[GateFinding]:
    """A file that turns up empty or unreadable is a crashed night, until newer results arrive."""
    names = {key_of(name): name for name in map(os.path.basename, paths)}
    newest = nights.last_arrival
    known = {key: at for key, at in memory.empty_files.items() if key in names or at == newest}
    memory.empty_files = dict.fromkeys(names, newest if memory.report else 0) | known
    if not (crashed := [key for key, at in memory.empty_files.items() if at == newest]):
        return []
    if accept:
        memory.empty_files |= dict.fromkeys(crashed, 0)
    files = listed(names[key] for key in crashed if key in names and may_name) or "a new file"
    text = f"No results can be read from {files}. The job's output says why."
    return [GateFinding(text, "accepted" if accept else "failed", crashed)]


def missing_findings(
    series: Sequence[Sequence[Night]], nights: Nights, memory: JobMemory, *, accept: bool
) -> list[GateFinding]:
    """Find the entries and cells that a newer night lacks altogether, as after a crash."""
    missing = [
        its[-1] for its in series if not _has_ended(its[-1], memory) and _is_missing(its, series)
    ]
    if not missing:
        return []
    text = f"The newest results lack {listed(map(nights.name, missing), 3)}."
    return [_finding(text, "missing", missing, memory, accept=accept)]


def _is_missing(own: Sequence[Night], series: Sequence[Sequence[Night]]) -> bool:
    """Whether an entry's newest night in a cell should have been followed by another.

    It should if its table was rewritten, or if results that arrived together with it have a newer
    night. Those are the other cells of its run and, if the entry has had several nights, all
    results with the same date.
    """
    night = own[-1]
    if night.is_snapshot and not night.live_runs:
        return True

    def came_together(other: Night) -> bool:
        has_same_date = bool(own[1:] and night.stated_days & other.stated_days)
        is_same_run = other.slot.entry == night.slot.entry and night.sightings & other.sightings
        return has_same_date or bool(is_same_run)

    return any(
        not came_together(newest) and any(map(came_together, earlier))
        for *earlier, newest in series
    )


def _has_ended(night: Night, memory: JobMemory) -> bool:
    return max(night.arrivals) in memory.ended_at_arrivals


def _finding(
    text: str, kind: str, last_nights: Sequence[Night], memory: JobMemory, *, accept: bool
) -> GateFinding:
    if accept:
        memory.ended_at_arrivals |= {max(night.arrivals) for night in last_nights}
    subjects = [(kind, night.slot) for night in last_nights]
    return GateFinding(text, "accepted" if accept else "failed", subjects)
