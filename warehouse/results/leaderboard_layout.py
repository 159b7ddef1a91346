"""The leaderboard as a grid: for a terminal, for a paper, and as FlySearch publishes it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from warehouse.errors import UsageError
from warehouse.output import escape
from warehouse.output.rounding import percent
from warehouse.output.table import Table
from warehouse.results.entries import Cell, cell_order

Row = dict[str, Any]

_MISSING = "\N{EN DASH}"
_HEADINGS = {"synthetic": "Synthetic runs", "ablation": "Ablations"}
_PUBLISHED_CELLS = (
    *("fs-1-forest", "fs-1-city", "fs-anomaly-1-forest", "fs-anomaly-1-city", "fs-2-city"),
)


@dataclass(frozen=True, repr=False)
class Leaderboard(Table):
    """The answer of `leaderboard`. `is_flights` says that it is of FlySearch's suites."""

    is_flights: bool = True

    def render(self, format: str = "table") -> str:
        """Render it as any table, or as "published": the JSON of FlySearch's public leaderboard."""
        if format == "published":
            if not self.is_flights:
                raise UsageError("--published fits only flights: it is FlySearch's own format.")
            return json.dumps(_published(self), indent=2) + "\n"
        if format in ("latex", "markdown"):
            lines = (
                _latex(_LeaderboardGrid(self))
                if format == "latex"
                else _markdown(_LeaderboardGrid(self))
            )
            return "".join(f"{line}\n" for line in lines)
        return super().render(format)


class _LeaderboardGrid:
    """The leaderboard's rows, arranged by entry and cell."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.entries: dict[str, dict[Cell, Row]] = {}
        for row in rows:
            self.entries.setdefault(row["entry"], {})[Cell(row["suite"], row["environment"])] = row
        flown = {cell for cells in self.entries.values() for cell in cells if cells[cell]["n"]}
        self.cells = sorted(flown, key=cell_order)

    def lines(self) -> Iterator[tuple[str | None, str, list[Row | None], str]]:
        """Yield, for each entry, the heading that it opens, its name, its cells and its score."""
        section = "real"
        for name, cells in self.entries.items():
            first = next(iter(cells.values()))
            heading = _HEADINGS[first["section"]] if first["section"] != section else None
            section = first["section"]
            rows = [cells.get(cell) for cell in self.cells]
            overall = _MISSING if first["overall"] is None else percent(first["overall"])
            yield heading, name, rows, overall


def _interval(row: Row) -> str:
    """Return the interval, followed by the number of unscored trials if there are any."""
    interval = f"[{percent(row['ci_low'])}, {percent(row['ci_high'])}]" if row["n"] else ""
    return f"{interval} ({row['unscored']} unscored)".lstrip() if row["unscored"] else interval


def _rate(row: Row) -> str:
    return percent(row["rate"]) if row["n"] else _MISSING


def _mark(row: Row) -> str:
    return "*" if row["is_best"] else "\N{DAGGER}" if row["is_tied_with_best"] else ""


def pivot(rows: Iterable[Row]) -> Table:
    """Return a table of plain text with a row for each entry and a column for each cell."""
    grid = _LeaderboardGrid(rows)
    lines: list[tuple[str, ...]] = []
    for heading, name, cells, overall in grid.lines():
        if heading:
            lines.append((f"{heading}:", *[""] * (len(cells) + 1)))
        texts = (
            f"{_rate(row):>4}{_mark(row):1} {_interval(row)}" if row else f"{_MISSING:>4}"
            for row in cells
        )
        lines.append((name, *texts, f"{overall:>4}"))
    return Table(("model", *map(str, grid.cells), "overall"), lines)


def _markdown(grid: _LeaderboardGrid) -> Iterator[str]:
    def line(*texts: str) -> str:
        return f"| {' | '.join(texts)} |"

    def text(row: Row) -> str:
        rate = _rate(row)
        return f"{f'**{rate}**' if row['is_best'] else rate + _mark(row)} {_interval(row)}"

    yield line("Model", *(escape.markdown(str(cell)) for cell in grid.cells), "Overall")
    yield line("---", *["--:"] * (len(grid.cells) + 1))
    for heading, name, cells, overall in grid.lines():
        if heading:
            yield line(f"*{heading}*", *[""] * (len(cells) + 1))
        yield line(escape.markdown(name), *(text(r) if r else _MISSING for r in cells), overall)


def _latex(grid: _LeaderboardGrid) -> Iterator[str]:
    """Yield the lines of a tabular. Intervals stand under rates, so that five cells fit a page."""

    def line(*texts: str) -> str:
        return " & ".join(texts) + r" \\"

    def tex(text: str) -> str:
        return escape.tex(escape.one_line(text))

    def rate(row: Row) -> str:
        if row["is_best"]:
            return rf"\textbf{{{percent(row['rate'])}}}"
        return tex(_rate(row)) + (r"\rlap{$^\dagger$}" if row["is_tied_with_best"] else "")

    suites, rules, column = [], [], 2
    for suite, group in groupby(grid.cells, lambda cell: cell.suite):
        width = len(list(group))
        suites.append(rf"\multicolumn{{{width}}}{{c}}{{{tex(str(Cell(suite, None)))}}}")
        rules.append(rf"\cmidrule(lr){{{column}-{column + width - 1}}}")
        column += width
    yield rf"\begin{{tabular}}{{@{{}}l*{{{column - 1}}}{{@{{\hspace{{6pt}}}}c}}@{{}}}}"
    yield from (r"\toprule", line("", *suites, ""), " ".join(rules))
    yield line("Model", *(tex(cell.environment or "") for cell in grid.cells), "Overall")
    for number, (heading, name, cells, overall) in enumerate(grid.lines()):
        yield r"\midrule" if heading or not number else r"\addlinespace[2pt]"
        if heading:
            yield line(rf"\multicolumn{{{column}}}{{@{{}}l}}{{\emph{{{heading}}}}}")
        yield (
            line(tex(name), *(rate(row) if row else "--" for row in cells), tex(overall)) + "[-3pt]"
        )
        yield line("", *(rf"{{\scriptsize{_interval(row)}}}" if row else "" for row in cells), "")
    yield from (r"\bottomrule", r"\end{tabular}")


def _published(rows: Iterable[Row]) -> list[Row]:
    """Return rates and their standard errors ("std") in percent, to one decimal."""
    grid = _LeaderboardGrid(rows)
    keys = [f"{cell.suite}-{cell.environment}".lower() for cell in grid.cells]
    models = []
    for _, name, cells, _ in grid.lines():
        model: Row = {"model": name}
        by_key = dict.fromkeys(_PUBLISHED_CELLS) | dict(zip(keys, cells, strict=True))
        for key, row in by_key.items():
            for suffix, column in (("", "rate"), ("-std", "sem")):
                is_known = row is not None and row[column] is not None
                model[key + suffix] = float(percent(row[column])) if row and is_known else None
        models.append(model)
    return models
