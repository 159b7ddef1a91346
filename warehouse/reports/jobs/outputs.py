"""The outputs that a job can ask for: each reads its section, and writes a folder of its name."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import duckdb

from warehouse.errors import InputError, WarehouseError
from warehouse.files.decoding import decode_text
from warehouse.output.table import Table
from warehouse.reports import export
from warehouse.reports.changes import Changes
from warehouse.reports.jobs.keys import Keys
from warehouse.results.adhoc import FORMAT_BY_ENDING, write_query
from warehouse.results.evaluations import evals
from warehouse.results.failures import OUTCOME_LABELS, failures
from warehouse.results.health import check
from warehouse.results.inventory import runs
from warehouse.results.leaderboard import leaderboard
from warehouse.results.pairwise import pairwise
from warehouse.results.selection import Selection
from warehouse.results.success import DEFAULT_KEYS, success
from warehouse.results.versions import versions
from warehouse.store.snapshot import Snapshot, database_errors
from warehouse.store.sql import first_line, identifier, literal

_ENDINGS = {format: ending for ending, format in FORMAT_BY_ENDING.items()}
_TABLE_FORMATS = ("csv", "json", "markdown", "latex")
_TABLES: dict[str, Callable[[Snapshot, Selection], Table]] = {
    "leaderboard": leaderboard,
    "success": success,
    "class": lambda snapshot, selection: success(snapshot, selection, (*DEFAULT_KEYS, "class")),
    "height": lambda snapshot, selection: success(snapshot, selection, (*DEFAULT_KEYS, "height")),
    "failures": failures,
    "pairwise": pairwise,
    "versions": versions,
    "evals": evals,
    "runs": lambda snapshot, _: runs(snapshot),
    "check": lambda snapshot, _: check(snapshot),
}


class Context(NamedTuple):
    snapshot: Snapshot
    selection: Selection
    home: Path  # the job file's folder
    changes: Changes
    notify: Callable[[str], object]


class Output:
    key: ClassVar[str]
    has_names: ClassVar[bool] = False  # of things in the warehouse, which `check` looks up

    def check(self, snapshot: Snapshot, home: Path) -> Iterator[str]:
        """Mistakes that only a warehouse can show."""
        return iter(())

    def write(self, context: Context, report: Path) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Site(Output):
    key = "site"
    episodes: bool
    images: bool

    def write(self, context: Context, report: Path) -> None:
        from warehouse.reports.site import write_site

        write_site(
            context.snapshot,
            context.selection,
            report / self.key,
            episodes=self.episodes,
            images=self.images,
            changes=context.changes,
        )


@dataclass(frozen=True)
class Tables(Output):
    key = "tables"
    names: tuple[str, ...]
    formats: tuple[str, ...]

    def write(self, context: Context, report: Path) -> None:
        folder = report / self.key
        folder.mkdir()
        for name in self.names:
            table = _TABLES[name](context.snapshot, context.selection)
            texts = {_ENDINGS[format]: table.render(format) for format in self.formats}
            if table.notes:
                texts[".notes.txt"] = "\n".join(table.notes) + "\n"
            for ending, text in texts.items():
                (folder / f"{name}{ending}").write_bytes(text.encode())


@dataclass(frozen=True)
class Plots(Output):
    key = "plots"
    kinds: tuple[str, ...]
    formats: tuple[str, ...]

    def write(self, context: Context, report: Path) -> None:
        from warehouse.plots.results.kinds import draw
        from warehouse.plots.style import save

        for kind in self.kinds:
            figure = draw(context.snapshot, context.selection, kind)
            for format in self.formats:
                save(figure, report / self.key / f"{kind}.{format}")


@dataclass(frozen=True)
class Appendix(Output):
    key = "appendix"
    outcomes: tuple[str, ...]
    limit: int
    pdf: bool

    def write(self, context: Context, report: Path) -> None:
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


@dataclass(frozen=True)
class Data(Output):
    key = "data"
    has_names = True
    format: str
    names: tuple[str, ...]

    def check(self, snapshot: Snapshot, home: Path) -> Iterator[str]:
        for name in self.names:
            try:
                export.relations(snapshot, [name])
            except WarehouseError as error:
                yield f"data.names: {error}"

    def write(self, context: Context, report: Path) -> None:
        written = export.export(context.snapshot, report / self.key, self.format, self.names)
        for note in written.notes:
            context.notify(note)


@dataclass(frozen=True)
class Queries(Output):
    key = "sql"
    has_names = True
    texts: dict[str, str]  # by file name
    formats: tuple[str, ...]

    def check(self, snapshot: Snapshot, home: Path) -> Iterator[str]:
        for name, text in self.texts.items():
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

    def write(self, context: Context, report: Path) -> None:
        (report / self.key).mkdir()
        for name, text in self.texts.items():
            for format in self.formats:
                path = report / self.key / f"{Path(name).stem}{_ENDINGS[format]}"
                try:
                    with _session(context.snapshot, context.home) as session:
                        write_query(session, text, path, format)
                except WarehouseError as error:
                    raise WarehouseError(f"{name}: {error}") from None


def read_outputs(job: Keys, locate: Callable[[str], Path]) -> list[Output]:
    """The outputs that have a section, or else the site."""
    outputs: list[Output] = []
    if keys := job.table("site"):
        outputs.append(Site(keys.get("episodes", bool, True), keys.get("images", bool, True)))
    if keys := job.table("tables"):
        names = keys.texts("names", ["leaderboard"], _TABLES)
        outputs.append(Tables(names, keys.texts("formats", ["csv"], _TABLE_FORMATS)))
    if keys := job.table("plots"):
        from warehouse.plots.results.kinds import KINDS

        kinds = keys.texts("kinds", ["leaderboard"], [kind for kind in KINDS if kind != "compare"])
        outputs.append(Plots(kinds, keys.texts("formats", ["pdf"], ("pdf", "png", "svg"))))
    if keys := job.table("appendix"):
        outcomes = keys.texts("outcomes", (), (*OUTCOME_LABELS, "failure"))
        outputs.append(Appendix(outcomes, keys.count("limit", 10), keys.get("pdf", bool, False)))
    if keys := job.table("data"):
        outputs.append(Data(keys.choice("format", export.FORMATS, "parquet"), keys.texts("names")))
    if keys := job.table("sql"):
        formats = keys.texts("formats", ["csv"], (*_TABLE_FORMATS, "jsonl", "parquet"))
        outputs.append(Queries(_read_queries(keys, locate), formats))
    return outputs or [Site(episodes=True, images=True)]


def _read_queries(keys: Keys, locate: Callable[[str], Path]) -> dict[str, str]:
    keys.require("files")
    texts: dict[str, str] = {}
    for path in map(locate, keys.texts("files")):
        if any(Path(name).stem.casefold() == path.stem.casefold() for name in texts):
            keys.mistake("files", f"two results would be named {path.stem}; rename {path}")
        try:
            texts[path.name] = re.sub(r"\r\n?", "\n", decode_text(path.read_bytes()))
        except OSError as error:
            keys.mistake("files", f"{path}: {error.strerror}")
        except InputError as error:
            keys.mistake("files", f"{path}: {error}")
    return texts


@contextmanager
def _session(snapshot: Snapshot, home: Path) -> Iterator[Snapshot]:
    """The same snapshot, on a connection whose temporary tables no other output sees."""
    [(database,)] = snapshot.fetch("select current_database()")
    with Snapshot(snapshot.connection.cursor(), snapshot.path) as session, database_errors():
        session.fetch(f"use {identifier(database)}; set file_search_path = {literal(str(home))}")
        yield session
