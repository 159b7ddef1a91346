"""`success`: success rates with intervals."""

from collections.abc import Sequence

from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.results.entries import ENTRY_SQL
from warehouse.results.grouping import Keys, sorted_groups, split_keys
from warehouse.results.selection import Selection
from warehouse.results.tallies import tally
from warehouse.results.trials import SelectedTrials, select_trials
from warehouse.stats import Rate
from warehouse.store.snapshot import Snapshot

DEFAULT_KEYS = ("run", "suite", "environment")
RATE_COLUMNS = (*Rate._fields, "unscored")
RATE_PERCENT = frozenset({"rate", "ci_low", "ci_high", "sem"})


def success(snapshot: Snapshot, selection: Selection, by: Keys = DEFAULT_KEYS) -> Table:
    """Return one row for each group of trials, with its rate and its count of unscored trials."""
    trials, keys = select_trials(snapshot, selection), split_keys(by)
    tallies = tally(snapshot, trials.relation, trials.key_expressions(keys), task=trials.cluster)
    if not tallies.scored and (not tallies or selection.where):
        raise trials.nothing_matches()
    rows = [
        (*group, *tallies[group].rate(selection), tallies[group].unscored)
        for group in sorted_groups(tallies, keys)
    ]
    notes = [*trials.notes, *pooling_notes(trials, keys)]
    if any(its.has_repeats for its in tallies.values()):
        notes.append(trials.clustered_note())
    if tallies.unfinished:
        notes.append(trials.unfinished_note(tallies.unfinished))
    if tallies.unscored:
        notes.append(trials.unscored_note(tallies.unscored))
    return Table((*keys, *RATE_COLUMNS), rows, tuple(notes), RATE_PERCENT)


def pooling_notes(trials: SelectedTrials, keys: Sequence[str]) -> list[Note]:
    """Warn if a group pools trials of one model that the leaderboard would keep apart."""
    if "run" in keys:
        return []
    groups = ", ".join([*trials.key_expressions(keys), "model"])
    if not trials.snapshot.fetch(
        f"select 1 from {trials.relation} where success is not null group by {groups} "
        f"having count(distinct hash({', '.join(ENTRY_SQL)})) > 1 limit 1"
    ):
        return []
    statement = "some rows pool a model's agents, versions, ablations or synthetic runs."
    return [Note("pooled_entries", statement, "--by run keeps them apart.", "warning")]
