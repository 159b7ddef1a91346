"""The leaderboard as a grid: for a terminal, for a paper, and as FlySearch publishes it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from warehouse.errors import UsageError
from warehouse.output import escape
from warehouse.output.rounding import percent
from warehouse.output.table import Table
from warehouse.results.entries import OVERALL, Cell, cell_order
from warehouse.results.leaderboard_grid import (
    MISSING,
    BoardGrid,
    Row,
    mark_text,
    rank_text,
    rate_text,
)

_PUBLISHED_CELLS = (
    *("fs-1-forest", "fs-1-city", "fs-anomaly-1-forest", "fs-anomaly-1-city", "fs-2-city"),
)


@dataclass(frozen=True, repr=False)
class Leaderboard(Table):
    """The answer of `leaderboard`. `is_flights` says that it is of FlySearch's suites, and `grid`
    holds all that the formats for people show."""

    is_flights: bool = True
    grid: BoardGrid = field(default_factory=lambda: BoardGrid([], [], "interval", 0.95))

    def render(self, format: str = "table") -> str:
        """Render it as any table, or as "published": the JSON of FlySearch's public leaderboard."""
        if format == "published":
            if not self.is_flights:
                raise UsageError("--published fits only flights: it is FlySearch's own format.")
            return json.dumps(_published(self.grid), indent=2) + "\n"
        if format in ("latex", "markdown"):
            lines = _latex(self.grid) if format == "latex" else _markdown(self.grid)
            return "".join(f"{line}\n" for line in lines)
        return super().render(format)


def _headings(grid: BoardGrid) -> list[str]:
    """Return the columns' names. Each suite's main result is followed by its rank."""
    return [
        name
        for column in grid.columns
        for name in [str(column), "rank"][: 1 + grid.leads_its_suite(column)]
    ]


def _texts(
    grid: BoardGrid, text: Callable[[Row], str], missing: str
) -> Iterator[tuple[str | None, str, list[str]]]:
    """Yield each line's heading, its name, and a text for each of the `_headings`."""
    has_rank = [grid.leads_its_suite(column) for column in grid.columns]
    for line in grid.lines:
        texts = []
        for column, is_ranked in zip(grid.columns, has_rank, strict=True):
            row = line.results.get(column)
            texts.append(text(row).rstrip() if row else missing)
            if is_ranked:
                texts.append(rank_text(row) if row else "")
        yield line.heading, line.name, texts


def plain_table(grid: BoardGrid) -> Table:
    """Return a table of plain text with a row for each entry."""

    def text(row: Row) -> str:
        return f"{rate_text(row):>5}{mark_text(row):1} {grid.detail(row)}"

    lines: list[tuple[str, ...]] = []
    for heading, name, texts in _texts(grid, text, f"{MISSING:>5}"):
        if heading:
            lines.append((f"{heading}:", *[""] * len(texts)))
        lines.append((name, *texts))
    return Table(("model", *_headings(grid)), lines)


def _markdown(grid: BoardGrid) -> Iterator[str]:
    def line(*texts: str) -> str:
        return f"| {' | '.join(texts)} |"

    def text(row: Row) -> str:
        rate = rate_text(row)
        return f"{f'**{rate}**' if row['is_best'] else rate + mark_text(row)} {grid.detail(row)}"

    headings = _headings(grid)
    yield line("Model", *map(escape.markdown, headings))
    yield line("---", *["--:"] * len(headings))
    for heading, name, texts in _texts(grid, text, MISSING):
        if heading:
            yield line(f"*{heading}*", *[""] * len(texts))
        yield line(escape.markdown(name), *texts)


def _latex(grid: BoardGrid) -> Iterator[str]:
    """Yield the lines of a tabular. Intervals stand under rates, so that more cells fit a page."""

    def line(*texts: str) -> str:
        return " & ".join(texts) + r" \\"

    def tex(text: str) -> str:
        return escape.tex(escape.one_line(text))

    def rate(row: Row) -> str:
        if row["is_best"]:
            return rf"\textbf{{{percent(row['rate'])}}}"
        return tex(rate_text(row)) + (r"\rlap{$^\dagger$}" if row["is_tied_with_best"] else "")

    def detail(row: Row) -> str:
        text = grid.detail(row).replace("\N{PLUS-MINUS SIGN} ", r"$\pm$").replace(", ", ",")
        return rf"{{\scriptsize{{}}{text}}}"

    suites, rules, last = [], [], 1
    for suite, group in groupby(grid.columns, lambda column: column.suite):
        width = len(list(group))
        title = tex(str(Cell(suite, None))) if suite else ""
        suites.append(rf"\multicolumn{{{width}}}{{c}}{{{title}}}")
        rules += [rf"\cmidrule(lr){{{last + 1}-{last + width}}}"] if suite else []
        last += width
    names = (
        "Overall" if c == OVERALL else "total" if c.kind == "total" else tex(c.environment or "")
        for c in grid.columns
    )
    yield rf"{{\footnotesize\begin{{tabular}}{{@{{}}l*{{{last - 1}}}{{@{{\hspace{{2pt}}}}c}}@{{}}}}"
    yield from (r"\toprule", line("", *suites), " ".join(rules), line("Model", *names))
    for number, its in enumerate(grid.lines):
        rows = [its.results.get(column) for column in grid.columns]
        yield r"\midrule" if its.heading or not number else r"\addlinespace[2pt]"
        if its.heading:
            yield line(rf"\multicolumn{{{last}}}{{@{{}}l}}{{\emph{{{its.heading}}}}}")
        yield line(tex(its.name), *(rate(row) if row else "--" for row in rows)) + "[-3pt]"
        yield line("", *(detail(row) if row else "" for row in rows))
    yield from (r"\bottomrule", r"\end{tabular}}")


def _published(grid: BoardGrid) -> list[Row]:
    """Return rates and their standard errors ("std") in percent, to one decimal."""
    lines = [
        {
            Cell(row["suite"], row["environment"]): row
            for c, row in its.results.items()
            if c.kind == "cell"
        }
        for its in grid.lines
    ]
    flown = {cell for rows in lines for cell, row in rows.items() if row["n"]}
    keys = {
        cell: f"{cell.suite}-{cell.environment}".lower() for cell in sorted(flown, key=cell_order)
    }
    models = []
    for line, rows in zip(grid.lines, lines, strict=True):
        model: Row = {"model": line.name}
        by_key = dict.fromkeys(_PUBLISHED_CELLS) | {key: rows.get(c) for c, key in keys.items()}
        for key, row in by_key.items():
            for suffix, column in (("", "rate"), ("-std", "sem")):
                is_known = row is not None and row[column] is not None
                model[key + suffix] = float(percent(row[column])) if row and is_known else None
        models.append(model)
    return models
