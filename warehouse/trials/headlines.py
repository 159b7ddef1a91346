"""What logs say about their own figures, for the sources whose logs have a headline."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from warehouse.output.notes import Note, listed
from warehouse.store.snapshot import Snapshot
from warehouse.trials.keys import natural_sorted
from warehouse.trials.temporary_tables import statement

# What judges a trial's cell and what its own log leads with; how that log reduces its repeats, if
# not by the mean; the key that its cell is clustered by, with its value; and why it is unscored.
HEADLINE_COLUMNS = (
    *("judge", "own_judge", "reducer", "cluster_key", "logged_cluster", "unscored_reason"),
    "other_headline",  # its log's headline and mean in words, if they differ
)


class Headlines:
    """What the logs of some trials say. `attempts` is a relation with the `HEADLINE_COLUMNS`."""

    def __init__(self, snapshot: Snapshot, attempts: str | None) -> None:
        self._rows: list[dict[str, Any]] = []
        if attempts:
            self._rows += snapshot.table(statement("run_headlines", attempts=attempts))

    @property
    def cluster_keys(self) -> list[str]:
        return natural_sorted({row["cluster_key"] for row in self._rows if row["cluster_key"]})

    @property
    def has_reducers(self) -> bool:
        return any(row["reducer"] for row in self._rows)

    def notes(self) -> Iterator[Note]:
        yield from self._judge_notes()
        yield from self._reducer_notes()
        yield from self._headline_notes()
        reasons: Counter[str] = Counter()
        for row in self._rows:
            reasons[row["unscored_reason"]] += row["trials"] if row["unscored_reason"] else 0
        if counts := dict(sorted((+reasons).items(), key=lambda each: (-each[1], each[0]))):
            parts = listed(f"{count} {reason}" for reason, count in counts.items())
            yield Note("unscored_reasons", f"Why trials are unscored: {parts}.", reasons=counts)

    def _judge_notes(self) -> Iterator[Note]:
        others = defaultdict(set)
        for row in self._rows:
            if row["own_judge"] not in (None, row["judge"]):
                others[row["suite"], row["judge"], row["own_judge"]].add(row["run"])
        for (suite, judge, own), runs in sorted(others.items()):
            text = (
                f"All of {suite} is judged by {judge}, though {listed(natural_sorted(runs))} "
                f"would by {'themselves' if len(runs) > 1 else 'itself'} be judged by {own}."
            )
            yield Note("one_scorer", text, "--scorer picks another.", suite=suite, scorer=judge)

    def _headline_notes(self) -> Iterator[Note]:
        rows = (row for row in self._rows if row["other_headline"] and not row["reducer"])
        figures = {row["run"]: row["other_headline"] for row in rows}
        if runs := natural_sorted(figures):
            logs = listed(f"{run} ({figures[run]})" for run in runs)
            text = f"The figures here differ from the headline of {logs}."
            yield Note("other_headline", text, runs=runs)

    def _reducer_notes(self) -> Iterator[Note]:
        runs = defaultdict(set)
        for row in self._rows:
            if row["reducer"]:
                runs[row["reducer"]].add(row["run"])
        for reducer in natural_sorted(runs):
            its = natural_sorted(runs[reducer])
            text = (
                f"The figures here are means over epochs, and so differ from the headline of "
                f"{listed(its)}, which reduces epochs by {reducer}."
            )
            yield Note("reducer", text, reducer=reducer, runs=its)
