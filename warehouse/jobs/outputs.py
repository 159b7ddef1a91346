"""The outputs that a job can ask for.

Each class is both the schema of a section of the job file and the code that writes the folder of
that name in a report.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, ClassVar, NamedTuple

import duckdb
from msgspec.structs import asdict

from warehouse.errors import WarehouseError
from warehouse.jobs.sections import Count, Flag, JobSection, Number, Pairs, Text, Texts, one_of
from warehouse.output.table import Table
from warehouse.reports import export
from warehouse.reports.changes import Changes
from warehouse.reports.privacy import SelectedRuns
from warehouse.reports.sharing import SharedSnapshot
from warehouse.results.contents.adhoc import FORMAT_BY_ENDING, write_query
from warehouse.results.costs.table import costs
from warehouse.results.explain.failures import OUTCOME_LABELS, failures
from warehouse.results.leaderboard.grid import UNCERTAINTIES
from warehouse.results.leaderboard.pairwise import pairwise
from warehouse.results.leaderboard.table import leaderboard
from warehouse.results.rates.evaluations import evals
from warehouse.results.rates.success import DEFAULT_KEYS, success
from warehouse.results.versions.changes import versions
from warehouse.store.snapshot import Snapshot, database_errors
from warehouse.store.sql import first_line, identifier, literal
from warehouse.trials.selection import Selection

_ENDINGS = {format: ending for ending, format in FORMAT_BY_ENDING.items()}
_ENDINGS |= {"json-safe": ".safe.json", "jsonl-safe": ".safe.jsonl"}
_TABLE_FORMATS = ("csv", "json", "json-safe", "markdown", "latex")
_SQL_FORMATS = (*_TABLE_FORMATS, "jsonl", "jsonl-safe", "parquet")
_TABLES: dict[str, Callable[[Snapshot, Selection], Table]] = {
    "leaderboard": leaderboard,
    "success": success,
    "class": lambda snapshot, selection: success(snapshot, selection, (*DEFAULT_KEYS, "class")),
    "height": lambda snapshot, selection: success(snapshot, selection, (*DEFAULT_KEYS, "height")),
    "failures": lambda snapshot, selection: failures(snapshot, selection.by_outcome),
    "pairwise": pairwise,
    "versions": versions,
    "costs": lambda snapshot, selection: costs(snapshot, selection.by_amount),
    "evals": evals,
    "runs": lambda snapshot, selection: SelectedRuns(snapshot, selection).inventory(),
    "check": lambda snapshot, selection: SelectedRuns(snapshot, selection).checks,
}


def _plot_kinds() -> list[str]:
    from warehouse.plots.kinds import KINDS  # this imports matplotlib, which is slow

    return [kind for kind in KINDS if kind not in ("compare", "curve")]


def _paper_parts() -> list[str]:
    from warehouse.reports.paper.parts import PARTS

    return list(PARTS)


class OutputContext(NamedTuple):
    """What every output of one report is written from."""

    snapshot: SharedSnapshot
    selection: Selection
    selected_copy: Callable[[], Snapshot]  # for the outputs that read rows without the selection
    home: Path  # the job file's folder
    sql_texts: dict[str, str]  # the contents of the job's SQL files, by file name
    changes: Changes
    notify: Callable[[str], object]


class JobOutput(JobSection, frozen=True):
    key: ClassVar[str]  # the name of the section, and of the folder
    needs_check: ClassVar[bool] = False  # whether `check` has anything to look up

    def check(self, snapshot: Snapshot, home: Path, sql_texts: dict[str, str]) -> Iterator[str]:
        """Yield the mistakes that only a warehouse can show, such as an unknown table."""
        return iter(())

    def write(self, context: OutputContext, report: Path) -> None:
        raise NotImplementedError


class SiteOutput(JobOutput, frozen=True):
    key = "site"
    episodes: Flag = True
    images: Flag = True

    def write(self, context: OutputContext, report: Path) -> None:
        from warehouse.reports.site import write_site

        write_site(
            context.snapshot,
            context.selection,
            report / self.key,
            episodes=self.episodes,
            images=self.images,
            changes=context.changes,
            earlier=report.parent / "latest" / self.key,
            on_note=lambda text: context.notify(f"site: {text}"),
        )


class TablesOutput(JobOutput, frozen=True):
    key = "tables"
    names: Annotated[Texts, one_of(lambda: _TABLES)] = ("leaderboard",)
    formats: Annotated[Texts, one_of(lambda: _TABLE_FORMATS)] = ("csv",)

    def write(self, context: OutputContext, report: Path) -> None:
        folder = report / self.key
        folder.mkdir()
        for name in self.names:
            table = _TABLES[name](context.snapshot, context.selection)
            texts = {_ENDINGS[format]: table.render(format) for format in self.formats}
            if table.notes:
                texts[".notes.txt"] = "\n".join(table.notes) + "\n"
            for ending, text in texts.items():
                (folder / f"{name}{ending}").write_bytes(text.encode())


class PlotsOutput(JobOutput, frozen=True):
    key = "plots"
    kinds: Annotated[Texts, one_of(_plot_kinds)] = ("leaderboard",)
    formats: Annotated[Texts, one_of(lambda: ("pdf", "png", "svg"))] = ("pdf",)

    def write(self, context: OutputContext, report: Path) -> None:
        from warehouse.plots.kinds import KINDS, draw
        from warehouse.plots.style import save

        for kind in self.kinds:
            selection = context.selection.by_amount if kind == "pareto" else context.selection
            selection = selection.by_outcome if KINDS[kind].counts_outcomes else selection
            figure = draw(context.snapshot, selection, kind)
            for format in self.formats:
                save(figure, report / self.key / f"{kind}.{format}")


class PaperOutput(JobOutput, frozen=True):
    key = "paper"
    layout: Annotated[Text, one_of(lambda: ("one-column", "two-column"))] = "one-column"
    parts: Annotated[Texts, one_of(_paper_parts)] = ()
    uncertainty: Annotated[Text, one_of(lambda: UNCERTAINTIES)] = "interval"
    by: Annotated[Text, one_of(lambda: ("environment", "suite"))] = "environment"
    everything: Flag = False
    compare: Pairs = ()
    margin: Number | None = None
    curve: Text | None = None
    baseline: Text | None = None
    pdf: Flag = False

    def write(self, context: OutputContext, report: Path) -> None:
        from warehouse.reports.paper import write_paper
        from warehouse.reports.paper.request import PaperRequest

        write_paper(
            context.snapshot,
            PaperRequest.of(context.selection, **asdict(self)),
            report / self.key,
            on_note=lambda text: context.notify(f"paper: {text}"),
        )


class AppendixOutput(JobOutput, frozen=True):
    key = "appendix"
    outcomes: Annotated[Texts, one_of(lambda: (*OUTCOME_LABELS, "failure"))] = ()
    limit: Count = 10
    pdf: Flag = False

    def write(self, context: OutputContext, report: Path) -> None:
        from warehouse.reports.appendix import write_appendix

        write_appendix(
            context.snapshot,
            context.selection,
            report / self.key,
            outcomes=self.outcomes,
            limit=self.limit,
            pdf=self.pdf,
            on_note=lambda text: context.notify(f"appendix: {text.replace('--limit', 'limit')}"),
        )


class DataOutput(JobOutput, frozen=True):
    key = "data"
    needs_check = True
    format: Annotated[Text, one_of(lambda: export.FORMATS)] = "parquet"
    names: Texts = ()

    def check(self, snapshot: Snapshot, home: Path, sql_texts: dict[str, str]) -> Iterator[str]:
        for name in self.names:
            try:
                export.relations(snapshot, [name])
            except WarehouseError as error:
                yield f"data.names: {error}"

    def write(self, context: OutputContext, report: Path) -> None:
        written = export.export(context.selected_copy(), report / self.key, self.format, self.names)
        for note in written.notes:
            context.notify(note)


class SqlOutput(JobOutput, frozen=True):
    key = "sql"
    needs_check = True
    files: Texts
    formats: Annotated[Texts, one_of(lambda: _SQL_FORMATS)] = ("csv",)

    def check(self, snapshot: Snapshot, home: Path, sql_texts: dict[str, str]) -> Iterator[str]:
        for name, text in sql_texts.items():
            try:
                with _session(snapshot, home) as session:
                    statements = session.connection.extract_statements(text)
                    if not statements:
                        yield f"sql.files: {name} holds no query."
                    # A later statement can depend on what an earlier one does.
                    elif statements[0].type == duckdb.StatementType.SELECT:
                        session.connection.sql(statements[0].query)
            except WarehouseError as error:
                yield f"sql.files: {name}: {first_line(error)}."

    def write(self, context: OutputContext, report: Path) -> None:
        (report / self.key).mkdir()
        for name, text in context.sql_texts.items():
            for format in self.formats:
                path = report / self.key / f"{Path(name).stem}{_ENDINGS[format]}"
                try:
                    with _session(context.selected_copy(), context.home) as session:
                        write_query(session, text, path, format)
                except WarehouseError as error:
                    raise WarehouseError(f"{name}: {error}") from None


@contextmanager
def _session(snapshot: Snapshot, home: Path) -> Iterator[Snapshot]:
    """Open the same snapshot on a connection whose temporary tables no other output sees."""
    [(database,)] = snapshot.fetch("select current_database()")
    with Snapshot(snapshot.connection.cursor(), snapshot.path) as session, database_errors():
        session.fetch(f"use {identifier(database)}; set file_search_path = {literal(str(home))}")
        yield session
