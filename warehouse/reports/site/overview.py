"""The sections of the overview."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from warehouse.errors import WarehouseError
from warehouse.output.notes import Note, of_kind, without_kind
from warehouse.output.table import Table
from warehouse.plots.results.kinds import draw
from warehouse.reports.changes import Changes
from warehouse.reports.site.blocks import Block, Section, TableBlock, plot_block, table_block
from warehouse.reports.site.board import board_of
from warehouse.reports.site.privacy import PathHider
from warehouse.reports.site.scope import Scope
from warehouse.results.evaluations import EVALUATIONS, evals, frequent_actions
from warehouse.results.failures import failures
from warehouse.results.health import check
from warehouse.results.inventory import runs
from warehouse.results.leaderboard import leaderboard_of
from warehouse.results.pairwise import pairwise_of
from warehouse.results.selection import FLIGHTS, Selection
from warehouse.results.standings import Standings
from warehouse.results.success import success
from warehouse.results.versions import versions_of
from warehouse.store.snapshot import Snapshot

Content = tuple[str, list[Block]]  # a section's opening text, and its tables and plots

_ENTRY_LABELS = ("agent", "benchmark_version", "is_ablation", "is_synthetic")
_NO_FLIGHTS: Content = ("The report holds no scored episode.", [])
_DEFAULT_VALUES = {None, False, "unknown", "flights"}


@dataclass(frozen=True)
class Overview:
    """Makes the sections of one report, and writes their tables and plots into `site`."""

    snapshot: Snapshot
    selection: Selection
    scope: Scope
    site: Path
    hider: PathHider

    def sections(self, changes: Changes | None) -> list[Section]:
        """Return the sections in order.

        In a report on flights, a section with nothing to show says why. Any other report leaves
        such sections out, since most of them could never apply to it.
        """
        of_trials = {
            ("leaderboard", "Leaderboard"): self._leaderboard,
            ("class", "Success by class"): self._by_class,
            ("height", "Success by height"): self._by_height,
            ("failures", "Failure mix"): self._failures,
            ("pairwise", "Pairwise comparisons"): self._pairwise,
            ("versions", "Versions"): self._versions,
        }
        nothing: Content = (f"The report holds no scored {self.scope.trials.trial_word}.", [])
        results = [
            Section(*head, *(content() if self.scope.tasks else nothing))
            for head, content in of_trials.items()
        ]
        results += map(self._other_source, self.scope.other_sources)
        results.append(Section("evaluations", "Agent evaluations", *self._evaluations()))
        if self.scope.runs and not self.scope.has_flights:
            results = [section for section in results if section.blocks]
        return [
            *([Section("changes", "What changed", *self._changes(changes))] if changes else []),
            *results,
            Section("health", "Data health", *self._health()),
            Section("method", "Method and runs", "", [self._runs()]),
        ]

    @cached_property
    def _standings(self) -> Standings:
        return Standings(self.snapshot, self.selection, everything=True)

    @property
    def _flights(self) -> Selection:
        """The selection for the sections that fit only flights."""
        return replace(self.selection, source=(FLIGHTS,))

    def _table(self, name: str, title: str, table: Table) -> TableBlock:
        return table_block(self.site, name, title, self.hider.table(table))

    def _plot(self, selection: Selection, kind: str, title: str, **options: Any) -> Block:
        try:
            figure = draw(self.snapshot, selection, kind, **options)
        except WarehouseError as too_large:
            return f"There is no plot. {too_large}"
        return plot_block(self.site, kind, title, figure)

    def _changes(self, changes: Changes) -> Content:
        return changes.summary, [
            self._table(f"changes-{number}", title, table)
            for number, (title, table) in enumerate(changes.sections, 1)
        ]

    def _leaderboard(self) -> Content:
        return "", [self._board("leaderboard", self._standings)]

    def _other_source(self, source: str) -> Section:
        """Give a source that the main sections leave out a leaderboard of its own."""
        selection = replace(self.selection, source=(source,))
        board = self._board(f"leaderboard-{source}", Standings(self.snapshot, selection, True))
        text = f"The trials from {source}, which are ranked apart from the flights."
        return Section(f"leaderboard_{source}", f"Leaderboard of {source}", text, [board])

    def _board(self, name: str, standings: Standings) -> TableBlock:
        table = leaderboard_of(standings)
        block = self._table(name, "Success rate (%) by suite and environment", table)
        return replace(block, board=board_of(standings, table), is_open=True)

    def _keys(self, *last: str) -> list[str]:
        """Return keys under which no row pools a model's agents, versions or kinds of run."""
        counts = ", ".join(f"count(distinct {column}) as {column}" for column in _ENTRY_LABELS)
        [most] = self.snapshot.table(
            f"select max(columns(* exclude (model, suite))) from (select model, suite, {counts} "
            f"from {self.selection.episodes()} group by model, suite)"
        )
        return ["model", *(column for column in _ENTRY_LABELS if most[column] > 1), "suite", *last]

    def _by_class(self) -> Content:
        if not self.scope.scored[FLIGHTS]:
            return _NO_FLIGHTS
        table = success(self.snapshot, self._flights, self._keys("environment", "class"))
        return "How often each kind of target was found.", [
            self._plot(self._flights, "class", "Success rate by class of target", everything=True),
            self._table("class", "Rates by class", table),
        ]

    def _by_height(self) -> Content:
        if not self.scope.scored[FLIGHTS]:
            return _NO_FLIGHTS
        table = success(self.snapshot, self._flights, self._keys("environment", "height"))
        return "Success by the altitude that the drone started at, in steps of 10 m.", [
            self._plot(self._flights, "height", "Success rate by start altitude", everything=True),
            self._table("height", "Rates by height", table),
        ]

    def _failures(self) -> Content:
        if not self.scope.scored[FLIGHTS]:
            return _NO_FLIGHTS
        keys = self._keys()
        if {"is_ablation", "is_synthetic"}.intersection(keys):  # poor labels for a plot's rows
            keys = ["run", "suite"]
        table = failures(self.snapshot, self._flights, keys)
        return "How the episodes ended. Each has exactly one outcome.", [
            self._plot(self._flights, "failures", "Share of each outcome", by=keys),
            self._table("failures", f"Outcomes by {keys[0]} and suite", table),
        ]

    def _pairwise(self) -> Content:
        try:
            table = pairwise_of(self._standings)
        except WarehouseError as no_pairs:
            return str(no_pairs), []
        task = self.scope.trials.task_word
        return f"Every model against every other, paired by {task} where both have it.", [
            self._plot(self.selection, "pairwise", "Differences in success rate", everything=True),
            self._table("pairwise", "All pairs", table),
        ]

    def _versions(self) -> Content:
        if not (table := versions_of(self._standings)):
            return "No model flew a second suite or benchmark version.", []
        return "How each model changes from one benchmark version or suite to another.", [
            self._plot(
                self.selection, "versions", "Success across suites and versions", everything=True
            ),
            self._table("versions", "Changes and ranks", table),
        ]

    def _evaluations(self) -> Content:
        if not self.scope.scored[EVALUATIONS]:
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
        notes: Sequence[str] = table.notes
        if self.scope.filters:
            notes = of_kind(notes, "coverage_unchecked")
        if not self.scope.has_flights:
            notes = without_kind(notes, "coverage_unchecked")
        if not table:
            clean = "Nothing was found that could make a number wrong."
            return " ".join([clean, *without_kind(notes, "findings")]), []
        block = self._table("health", "Checks", replace(table, notes=tuple(notes)))
        text = (
            f"Findings that could make a number wrong: {findings or 'none'}. "
            "Each run of the report is checked whole."
        )
        return text, [replace(block, is_open=bool(findings))]

    def _runs(self) -> TableBlock:
        """List the runs without their paths. The page omits columns that hold only defaults."""
        stored = self._of_runs(runs(self.snapshot))
        public = [name for name in stored.columns if name != "path"]
        informative = [name for name in public if set(stored.column(name)) - _DEFAULT_VALUES]
        table = replace(_only(stored, public), readable=_only(stored, informative or ["run"]))
        if self.scope.filters:
            note = Note("whole_runs", "Counts are of whole runs, before the filters.")
            table = replace(table, notes=(note,))
        return self._table("runs", "Runs", table)

    def _of_runs(self, table: Table) -> Table:
        """Keep the rows about the report's runs, or about no run in particular."""
        if not self.scope.filters:
            return table
        at = table.columns.index("run")
        kept = self.scope.runs | {None}
        return replace(table, rows=[row for row in table.rows if row[at] in kept])


def _only(table: Table, columns: list[str]) -> Table:
    return Table(tuple(columns), [tuple(row[name] for name in columns) for row in table])
