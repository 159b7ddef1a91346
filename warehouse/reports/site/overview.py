"""The sections of the overview."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.table import Table
from warehouse.plots.results.kinds import draw
from warehouse.reports.changes import Changes
from warehouse.reports.site.blocks import Block, Section, TableBlock, plot_block, table_block
from warehouse.reports.site.board import board_of
from warehouse.reports.site.privacy import PathHider
from warehouse.reports.site.scope import Scope
from warehouse.results.evaluations import evals, frequent_actions
from warehouse.results.failures import failures
from warehouse.results.health import check
from warehouse.results.inventory import runs
from warehouse.results.leaderboard import leaderboard
from warehouse.results.pairwise import pairwise
from warehouse.results.selection import Selection
from warehouse.results.success import success
from warehouse.results.versions import versions
from warehouse.store.snapshot import Snapshot

Content = tuple[str, list[Block]]

_APART = ("agent", "benchmark_version", "is_ablation", "is_synthetic")
_UNTELLING = {None, False, "unknown", "flights"}


@dataclass(frozen=True)
class Overview:
    snapshot: Snapshot
    selection: Selection
    scope: Scope
    site: Path
    hider: PathHider

    def sections(self, changes: Changes | None) -> list[Section]:
        """The sections in order. Their tables and plots are written into the site."""
        of_episodes = {
            ("leaderboard", "Leaderboard"): self._leaderboard,
            ("class", "Success by class"): self._by_class,
            ("height", "Success by height"): self._by_height,
            ("failures", "Failure mix"): self._failures,
            ("pairwise", "Pairwise comparisons"): self._pairwise,
            ("versions", "Versions"): self._versions,
        }
        nothing: Content = ("The report holds no scored episode.", [])
        return [
            *([Section("changes", "What changed", *self._changes(changes))] if changes else []),
            *(
                Section(*head, *(content() if self.scope.episodes else nothing))
                for head, content in of_episodes.items()
            ),
            Section("evaluations", "Agent evaluations", *self._evaluations()),
            Section("health", "Data health", *self._health()),
            Section("method", "Method and runs", "", [self._runs()]),
        ]

    def _table(self, name: str, title: str, table: Table) -> TableBlock:
        return table_block(self.site, name, title, self.hider.table(table))

    def _plot(self, kind: str, title: str, **options: Any) -> Block:
        try:
            figure = draw(self.snapshot, self.selection, kind, **options)
        except WarehouseError as too_large:
            return f"There is no plot. {too_large}"
        return plot_block(self.site, kind, title, figure)

    def _changes(self, changes: Changes) -> Content:
        return changes.summary, [
            self._table(f"changes-{number}", title, table)
            for number, (title, table) in enumerate(changes.sections, 1)
        ]

    def _leaderboard(self) -> Content:
        table = leaderboard(self.snapshot, self.selection, everything=True)
        block = self._table("leaderboard", "Success rate (%) by suite and environment", table)
        board = board_of(self.snapshot, self.selection, table)
        return "", [replace(block, board=board, is_open=True)]

    def _keys(self, *last: str) -> list[str]:
        """Keys under which no row pools a model's agents, versions or kinds of run."""
        counts = ", ".join(f"count(distinct {column}) as {column}" for column in _APART)
        [most] = self.snapshot.table(
            f"select max(columns(* exclude (model, suite))) from (select model, suite, {counts} "
            f"from {self.selection.episodes()} group by model, suite)"
        )
        return ["model", *(column for column in _APART if most[column] > 1), "suite", *last]

    def _by_class(self) -> Content:
        table = success(self.snapshot, self.selection, self._keys("environment", "class"))
        return "How often each kind of target was found.", [
            self._plot("class", "Success rate by class of target", everything=True),
            self._table("class", "Rates by class", table),
        ]

    def _by_height(self) -> Content:
        table = success(self.snapshot, self.selection, self._keys("environment", "height"))
        return "Success by the altitude that the drone started at, in steps of 10 m.", [
            self._plot("height", "Success rate by start altitude", everything=True),
            self._table("height", "Rates by height", table),
        ]

    def _failures(self) -> Content:
        keys = self._keys()
        if {"is_ablation", "is_synthetic"}.intersection(keys):  # poor labels for a plot's rows
            keys = ["run", "suite"]
        table = failures(self.snapshot, self.selection, keys)
        return "How the episodes ended. Each has exactly one outcome.", [
            self._plot("failures", "Share of each outcome", by=keys),
            self._table("failures", f"Outcomes by {keys[0]} and suite", table),
        ]

    def _pairwise(self) -> Content:
        try:
            table = pairwise(self.snapshot, self.selection, everything=True)
        except WarehouseError as no_pairs:
            return str(no_pairs), []
        return "Every model against every other, paired by scenario where both flew it.", [
            self._plot("pairwise", "Differences in success rate", everything=True),
            self._table("pairwise", "All pairs", table),
        ]

    def _versions(self) -> Content:
        if not (table := versions(self.snapshot, self.selection, everything=True)):
            return "No model flew a second suite or benchmark version.", []
        return "How each model changes from one benchmark version or suite to another.", [
            self._plot("versions", "Success across suites and versions", everything=True),
            self._table("versions", "Changes and ranks", table),
        ]

    def _evaluations(self) -> Content:
        if not self.scope.fits_evaluations:
            return "The report's filters are on episodes, so it holds no agent evaluation.", []
        if not self.scope.evaluations:
            return "The report holds no agent evaluation.", []
        tables = {"evaluations": ("Match rates by run", evals(self.snapshot, self.selection))}
        for status in ("missed", "extra"):
            actions = frequent_actions(self.snapshot, self.selection, status)
            tables[f"{status}-actions"] = (f"Most frequent {status} actions", actions)
        text = "A full match took every expected action, and a partial match at least one."
        return text, [self._table(name, *each) for name, each in tables.items() if each[1]]

    def _health(self) -> Content:
        table = self._of_runs(check(self.snapshot))
        findings = sum(table.column("is_finding"))
        # The other notes count and name runs that the filters may leave out.
        notes = [n for n in table.notes if not self.scope.filters or n.startswith("Coverage")]
        if not table:
            clean = "Nothing was found that could make a number wrong."
            return " ".join([clean, *(n for n in notes if not n.startswith("Findings"))]), []
        block = self._table("health", "Checks", replace(table, notes=tuple(notes)))
        text = (
            f"Findings that could make a number wrong: {findings or 'none'}. "
            "Each run of the report is checked whole."
        )
        return text, [replace(block, is_open=bool(findings))]

    def _runs(self) -> TableBlock:
        """Without their paths, and on the page without the columns that say nothing."""
        stored = self._of_runs(runs(self.snapshot))
        public = [name for name in stored.columns if name != "path"]
        telling = [name for name in public if set(stored.column(name)) - _UNTELLING]
        table = replace(_only(stored, public), readable=_only(stored, telling or ["run"]))
        if self.scope.filters:
            table = replace(table, notes=("Counts are of whole runs, before the filters.",))
        return self._table("runs", "Runs", table)

    def _of_runs(self, table: Table) -> Table:
        """The rows about the report's runs, or about no run in particular."""
        if not self.scope.filters:
            return table
        at = table.columns.index("run")
        kept = self.scope.runs | {None}
        return replace(table, rows=[row for row in table.rows if row[at] in kept])


def _only(table: Table, columns: list[str]) -> Table:
    return Table(tuple(columns), [tuple(row[name] for name in columns) for row in table])
