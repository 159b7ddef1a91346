"""How episodes ended."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from warehouse.errors import UsageError
from warehouse.output.table import Table
from warehouse.results.entries import SYNTHETIC_NOTE
from warehouse.results.grouping import Keys, key_expressions, natural_order, split_keys
from warehouse.results.selection import Selection
from warehouse.results.success import Group, pooling_notes, unscored_counts
from warehouse.store.snapshot import Snapshot

DEFAULT_KEYS = ("model", "suite")
OUTCOME_LABELS = {
    "success": "success",
    "claimed_out_of_view": "claimed out of view",
    "claimed_too_high": "claimed too high",
    "in_position_unclaimed": "in position without claiming",
    "out_of_glimpses": "out of glimpses",
    "unparsable_reply": "unparsable reply",
    "out_of_corrections": "out of corrections",
    "error": "error",
    "unfinished": "unfinished",
    "unknown": "unknown",
}


def failures(snapshot: Snapshot, selection: Selection, by: Keys = DEFAULT_KEYS) -> Table:
    """One row per group, with a count for each outcome. The counts add up to `n`."""
    keys = split_keys(by)
    if "success" in keys:
        raise UsageError("success is one of the outcomes, so it cannot be a key here.")
    expressions = key_expressions(snapshot, keys)
    outcomes: dict[Group, Counter[str]] = defaultdict(Counter)
    inferred: Counter[Group] = Counter()
    has_synthetic = False
    columns = "".join(f"{expression}, " for expression in expressions)
    for *values, is_synthetic, outcome, episodes, guessed in snapshot.fetch(
        f"select {columns}is_synthetic, outcome, count(*), "
        f"count(*) filter (is_outcome_inferred) from {selection.episodes()} group by all"
    ):
        outcomes[tuple(values)][outcome] += episodes
        inferred[tuple(values)] += guessed
        has_synthetic |= is_synthetic
    unscored = unscored_counts(snapshot, selection, expressions)
    if not outcomes and (not unscored or selection.where):
        raise selection.nothing_matches(snapshot)
    rows = [
        (
            *g,
            outcomes[g].total(),
            *(outcomes[g][o] for o in OUTCOME_LABELS),
            inferred[g],
            unscored[g],
        )
        for g in sorted({*outcomes, *unscored}, key=natural_order)
    ]
    notes = []
    if inferred.total():
        notes.append(
            f"Endings inferred from the dialogue, for lack of termination.txt: {inferred.total()}."
        )
    notes += pooling_notes(snapshot, selection, expressions)
    if has_synthetic:
        notes.append(SYNTHETIC_NOTE)
    if unscored:
        notes.append(
            f"Unscored episodes, which are not in n: {unscored.total()}. `check` names them."
        )
    names = (*keys, "n", *OUTCOME_LABELS, "inferred", "unscored")
    return Table(names, rows, tuple(notes), readable=_shares(names, rows, len(keys)))


def _shares(names: Sequence[str], rows: Sequence[Group], at: int) -> Table:
    """Outcomes as shares of n, which is column `at`, without the columns that are all zero."""
    kept = [i for i in range(len(names)) if i <= at + 1 or any(row[i] for row in rows)]
    shares = {i for i in kept if at < i <= at + len(OUTCOME_LABELS)}
    lines = [
        tuple((row[i] / row[at] if row[at] else None) if i in shares else row[i] for i in kept)
        for row in rows
    ]
    return Table(tuple(names[i] for i in kept), lines, percent=frozenset(names[i] for i in shares))
