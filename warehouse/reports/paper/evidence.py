"""The results behind a paper. Its tables, numbers and sentences are all written from these."""

import hashlib
import json
from collections import Counter, defaultdict
from functools import cached_property

from warehouse.reports.paper.request import PaperRequest
from warehouse.results.compare.differences import compare
from warehouse.results.costs.spending import Ledger, amount_for
from warehouse.results.costs.table import Costs, costs_of
from warehouse.results.curve.steps import curve
from warehouse.results.explain.failures import OUTCOME_LABELS, failures
from warehouse.results.leaderboard.breakdowns import Curves, rates_by_key
from warehouse.results.leaderboard.rates import Standings
from warehouse.results.leaderboard.table import leaderboard_of
from warehouse.sources.registry import shared_traits
from warehouse.store.snapshot import Snapshot
from warehouse.trials.entries import SLOT_SQL, BoardEntry

# By suite, and then by the entry's name. Episodes that fail for want of a score are "unscored".
Outcomes = dict[str, dict[str, Counter[str]]]

_FAILURE_KEYS = (
    "model",
    "agent",
    "benchmark_version",
    "is_ablation",
    "is_synthetic",
    "settings",
    "suite",
)


class Evidence:
    """The leaderboard, the comparisons and the curve, and for flights breakdowns and outcomes."""

    def __init__(self, snapshot: Snapshot, request: PaperRequest) -> None:
        self.snapshot, self.request, self.selection = snapshot, request, request.selection
        self.standings = Standings(snapshot, self.selection, request.everything)
        self.trials = self.standings.trials
        self.leaderboard = leaderboard_of(self.standings, request.by, request.uncertainty)
        self.comparisons = {
            pair: compare(snapshot, self.selection, *pair, margin=request.margin)
            for pair in request.compare
        }
        self.curve = None
        if request.curve is not None:
            self.curve = curve(
                snapshot, self.selection, request.curve, request.baseline, self.standings.totals
            )
        self.breakdowns: dict[str, Curves] = {
            key: rates_by_key(self.standings, [key])
            for key in shared_traits(self.trials.sources).breakdowns
        }
        self.outcomes: Outcomes = {}
        self.has_inferred_endings = False
        if not self.trials.sources_without("positions"):
            self._count_outcomes()

    def _count_outcomes(self) -> None:
        """Count the outcomes of the same entries as the leaderboard has, and in its order."""
        counts: dict[tuple[BoardEntry, str], Counter[str]] = defaultdict(Counter)
        for row in failures(self.snapshot, self.selection.by_outcome, _FAILURE_KEYS):
            section = (
                "ablation" if row["is_ablation"] else "synthetic" if row["is_synthetic"] else "real"
            )
            labels = (
                row["model"],
                row["agent"],
                row["benchmark_version"],
                section,
                row["settings"],
            )
            if row["n"] and (slot := self.standings.slot((*labels, row["suite"], None))):
                counts[slot.entry, row["suite"]].update({key: row[key] for key in OUTCOME_LABELS})
                if self.selection.unscored == "fail" and row["unscored"]:
                    counts[slot.entry, row["suite"]]["unscored"] += row["unscored"]
                self.has_inferred_endings |= bool(row["inferred"])
        for suite in self.standings.suites:
            entries = [entry for entry in self.standings.entries if (entry, suite) in counts]
            self.outcomes[suite] = {self.standings.names[e]: counts[e, suite] for e in entries}

    @cached_property
    def ledger(self) -> Ledger | None:
        """What the entries used up, if that is known and the paper's parts include it."""
        is_wanted = not self.request.parts or "costs" in self.request.parts
        amount = amount_for(self.trials) if is_wanted else None
        return amount and Ledger(self.snapshot, self.selection, amount, self.request.everything)

    @cached_property
    def costs(self) -> Costs:
        assert self.ledger is not None
        return costs_of(self.ledger)

    @property
    def outcomes_seen(self) -> list[str]:
        every = [counts for suite in self.outcomes.values() for counts in suite.values()]
        return [outcome for outcome in OUTCOME_LABELS if any(its[outcome] for its in every)]

    @property
    def subject(self) -> str:
        """What the main table gives, as in "success rates"."""
        return self.leaderboard.quantity.name.replace("rate", "rates").replace("score", "scores")

    @property
    def step_name(self) -> str:
        """What the text calls the curve's key: "step" for `tag.step`."""
        return (self.request.curve or "").removeprefix("tag.")

    def with_step_name(self, text: str) -> str:
        return text.replace(self.request.curve or "", self.step_name)

    def digest(self) -> str:
        """Return a digest of the counted trials, whatever the order in which they were stored."""
        columns = [*SLOT_SQL, "source", "task_id", "success", "score", "is_unfinished"]
        columns += [] if self.selection.is_by_outcome else [self.trials.metrics.outcome]
        columns += [self.ledger.amount.name] if self.ledger else []
        if self.breakdowns:
            columns += ["object_class", "height_bin", "outcome"]
        rows = self.snapshot.fetch(
            f"select {', '.join(columns)}, count(*) from {self.trials.relation} "
            "group by all order by all"
        )
        return f"sha256:{hashlib.sha256(json.dumps(rows).encode()).hexdigest()}"
