"""The overview: which sections it has, what its first screen says, and the sections on the data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warehouse.output.columns import heading
from warehouse.output.notes import Note, of_kind, without_kind
from warehouse.output.table import Table
from warehouse.reports.changes import Changes
from warehouse.reports.intervals import binomial_name, interval_sentences
from warehouse.reports.sharing import SharedSnapshot
from warehouse.reports.site.blocks import PageCell, Section, TableMaker, value_cell
from warehouse.reports.site.board import MOST_CHARTED, Board, SuiteFinding
from warehouse.reports.site.change_section import change_section
from warehouse.reports.site.comparisons import Comparisons, tested_pairs
from warehouse.reports.site.cost_section import cost_section
from warehouse.reports.site.draft import SiteDraft
from warehouse.reports.site.evaluation_section import evaluation_section
from warehouse.reports.site.figures import Figures
from warehouse.reports.site.flight_sections import FlightSections
from warehouse.reports.site.learning import learning_section
from warehouse.reports.site.scope import Scope
from warehouse.reports.site.wording import CHECK_NAMES, statement
from warehouse.results.contents.inventory import RUN_COLUMNS
from warehouse.results.leaderboard.rates import Standings
from warehouse.sources.traits import SEVERAL_SOURCES
from warehouse.trials.selection import Selection

_SAID_ONCE = ("stray_positions", "synthetic", "joined_entry", "several_versions")
# Besides its warnings, these notes of the leaderboard belong on the first screen.
_CARES = (
    "partial_entries",
    "several_versions",
    "unknown_suite",
    "selective_retries",
    "outside_totals",
)


class Overview:
    """Makes the sections of one report, and writes their downloads and data into the draft.

    `board` is the main leaderboard, and `boards` adds one for each source that it leaves out.
    """

    def __init__(
        self,
        snapshot: SharedSnapshot,
        selection: Selection,
        scope: Scope,
        draft: SiteDraft,
        changes: Changes | None,
    ) -> None:
        self.snapshot, self.selection, self.scope, self.draft = snapshot, selection, scope, draft
        self.changes, self.board = changes, None
        self.test_methods: set[str] = set()  # those that the sections have used
        if scope.tasks:
            standings = Standings(snapshot, selection, True)
            is_alone = set(scope.scored + scope.unscored) <= set(standings.trials.sources)
            self.board = Board(standings, draft, is_alone=is_alone)
        self.boards = [self.board] if self.board else []
        for source in scope.other_sources:
            standings = Standings(snapshot, replace(selection.by_outcome, source=(source,)), True)
            self.boards.append(Board(standings, draft, source, is_alone=False))

    def sections(self) -> list[Section]:
        """Return the sections that have something to show, in order."""
        figures = Figures(self.board) if self.board else None
        sections = [
            self.changes and change_section(self.changes, self.draft, figures),
            *self._main_sections(figures),
            *(self._other_source(board) for board in self.boards if board.source),
            *(
                evaluation_section(self.snapshot, self.selection, self.draft, source)
                for source in self.scope.scored_with("actions")
            ),
            self._health(),
            self._method(),
        ]
        return [section for section in sections if section]

    def findings(self) -> list[SuiteFinding]:
        """Name the leaders, unless their pooled rates would stand beside a single night's."""
        is_pooled = self.changes and self.changes.are_nights_pooled
        return list(self.board.findings()) if self.board and not is_pooled else []

    def intervals(self) -> list[str]:
        """Name the intervals that the report has, for the section on the method."""
        sentences = [
            f"{f'On the leaderboard of {board.source}: ' * bool(board.source)}{' '.join(its)}"
            for board in self.boards
            if (its := list(interval_sentences(board.standings)))
        ]
        if self.scope.scored_with("actions"):
            name = binomial_name(self.selection)
            sentences.append(f"Rates of actions have {name} intervals on an effective sample size.")
        return sentences

    def cares(self, frame_notes: Sequence[Note]) -> list[PageCell]:
        """List what in the data needs care, each with a link to where the page says more."""
        counts: Counter[str] = Counter()
        for row in self.scope.runs.checks:
            counts[row["check"]] += row["count"]
        cares = [
            PageCell(f"{self._check_name(kind)}: {count:,}.", link="#health")
            for kind, count in (+counts).items()
        ]
        if self.changes and self.changes.are_nights_pooled:
            text = "The leaderboard pools several nights. What changed gives each night's rate."
            cares.append(PageCell(text, link="#changes"))
        notes = self.board.table.notes if self.board else ()
        cares += [
            PageCell(statement(note), link="#leaderboard")
            for note in notes
            if isinstance(note, Note)
            and note.kind not in counts
            and (note.severity == "warning" or note.kind in _CARES)
        ]
        return cares + [PageCell(n.statement) for n in of_kind(frame_notes, "frames_missing")]

    def _main_sections(self, figures: Figures | None) -> Iterator[Section | None]:
        if not figures:
            self.draft.write_script("overview/charts", entries=[], charts={})
            return
        board, comparisons = figures.board, Comparisons(figures)
        text = "Choose a model to see where it fails"
        text += (
            f", or a rate to see its {board.standings.trials.trial_word}s."
            * self.draft.has_episodes
            or "."
        )
        if len(board.names) > MOST_CHARTED:
            text += " The tables and charts start with the leaders; their fields find the rest."
        yield Section("leaderboard", "Leaderboard", text, [board.block("leaderboard")])
        self.draft.said_once.update(of_kind(board.table.notes, *_SAID_ONCE))
        yield learning_section(figures)
        if self.scope.scored_with("positions"):
            yield from FlightSections(figures).sections()
        yield cost_section(figures)
        yield from (comparisons.pairwise(), comparisons.versions())
        self._note_methods(comparisons.pairs, comparisons.changes)
        elsewhere = {
            other.source: list(other.filters_by_name().items())
            for other in self.boards
            if other.source
        }
        figures.write(tests=comparisons.by_model(), limit=comparisons.limit, elsewhere=elsewhere)

    def _note_methods(self, *tests: Table) -> None:
        for note in of_kind((note for table in tests for note in table.notes), "differences"):
            self.test_methods.update(note.values["methods"])

    def _other_source(self, board: Board) -> Section:
        source = board.source
        self._note_methods(tested_pairs(board.standings))
        main = self.scope.trials.task_source.contents
        text = f"The trials from {source}, which are ranked apart from the {main}."
        block = board.block(f"leaderboard-{source}")
        return Section(f"leaderboard_{source}", f"Leaderboard of {source}", text, [block])

    def _health(self) -> Section | None:
        runs = self.scope.runs
        if not (table := runs.checks):
            return None
        if not self.scope.sources_with("drawn_tasks"):
            table = replace(table, notes=tuple(without_kind(table.notes, "coverage_unchecked")))
        rows = [
            [
                PageCell(row["run"] or "No run", link=self._run_link(row["run"], row["check"])),
                PageCell(self._check_name(row["check"])),
                value_cell(row["count"]),
                value_cell(row["detail"].removesuffix(" The view ingest_problems has the rest.")),
            ]
            for row in table
        ]
        maker = TableMaker(self.draft, "health", "Checks", table, any(table.column("is_finding")))
        blocks = [maker.of_cells(("Run", "Check", "Found", "Detail"), rows)]
        if problems := runs.problems():
            title = CHECK_NAMES["problems"]
            blocks.append(TableMaker(self.draft, "problems", title, problems, False).plain())
        text = "What could make a number wrong. Each run of the report is checked whole."
        return Section("health", "Data health", text, blocks)

    def _run_link(self, run: str | None, check: str = "") -> str | None:
        """Link to a run's episodes, or to those of them that a check has found."""
        if run not in self.scope.runs.names:
            return None
        found = {"outcome": "unscored"} if check == "unscored" else {}
        if check in ("unfinished", "stray_positions", "missing_positions"):
            found = {check: "yes"}
        return self.draft.link({"run": run}, found)

    def _method(self) -> Section:
        """List the runs without their paths. The page omits columns that hold only defaults."""
        stored = self.scope.runs.inventory()
        public = [replace(its, visibility="default") for its in RUN_COLUMNS if its.name != "path"]
        table = Table.of(public, stored, stored.notes)

        def link(place: int, column: str) -> str | None:
            return self._run_link(table[place]["run"]) if column == "run" else None

        maker = TableMaker(self.draft, "runs", "Runs", table, False)
        return Section("method", "Method and runs", "", [maker.plain(link)] if table else [])

    def _check_name(self, kind: str) -> str:
        trials = self.scope.trials
        trial = SEVERAL_SOURCES.trial_noun if self.scope.other_sources else trials.trial_word
        name = CHECK_NAMES.get(kind, heading(kind)).format(trial=trial, task=trials.task_word)
        return name[0].upper() + name[1:]
