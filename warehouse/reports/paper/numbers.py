r"""numbers.tex: every figure that a sentence might quote, as \result{KEY}."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

from warehouse.output.latex.text import prose, with_minus_signs
from warehouse.output.notes import of_kind
from warehouse.output.rounding import Quantity, p_text, percent
from warehouse.reports.paper.evidence import Evidence
from warehouse.results.leaderboard.columns import BoardColumn
from warehouse.results.leaderboard.grid import rank_text
from warehouse.trials.entries import UNKNOWN

Number = tuple[tuple[str, ...], str]  # the parts of its key, and its value as plain text

_HEAD = r"""% Written by flysearch-wh. Input it in the preamble, and quote a figure as \result{KEY}.
% Rates are in percent and differences in points. A key that is not defined here is an error.
\newcommand*{\result}[1]{%
  \ifcsname result:\detokenize{#1}\endcsname
    \csname result:\detokenize{#1}\expandafter\endcsname
  \else
    \PackageError{flysearch-wh}{There is no result \detokenize{#1}}{numbers.tex lists the keys.}%
  \fi}
\newcommand*{\defineresult}[2]{\expandafter\def\csname result:\detokenize{#1}\endcsname{#2}}
"""


def numbers(evidence: Evidence) -> dict[str, str]:
    """Return each figure by its key."""
    found = dict(
        number
        for its in (_general, _rates, _outcomes, _differences, _curve)
        for number in its(evidence)
    )
    alike = defaultdict(set)
    for parts in found:
        for place, part in enumerate(parts):
            alike[parts[:place], _key_part(part)].add(part)
    # Names that differ only in signs that a key cannot hold each get a suffix of their own.
    suffixes = {name: f"-{_mark(name)}" for its in alike.values() if len(its) > 1 for name in its}
    return {
        "/".join(_key_part(part) + suffixes.get(part, "") for part in parts): value
        for parts, value in found.items()
    }


def numbers_tex(values: Mapping[str, str]) -> str:
    lines = (
        f"\\defineresult{{{key}}}{{{prose(with_minus_signs(v))}}}\n" for key, v in values.items()
    )
    return _HEAD + "".join(lines)


def _key_part(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "-", text).strip("-") or "-"


def _mark(name: str) -> str:
    return hashlib.sha256(ascii(name).encode()).hexdigest()[:6]


def _place(suite: str | None, environment: str | None) -> tuple[str, ...]:
    """Return the part of a key that names a suite and environment, where the trials have them."""
    if environment is None:
        return () if suite in (None, UNKNOWN) else (str(suite),)
    return (environment,) if suite is None else (suite, environment)


def _column_place(column: BoardColumn) -> tuple[str, ...]:
    if column.kind == "overall":
        return ("overall",)
    place = _place(column.suite, column.environment)
    return (*place, "total") if column.kind == "total" else place


def _general(evidence: Evidence) -> Iterator[Number]:
    standings = evidence.standings
    yield ("models",), str(len({entry.model for entry in standings.entries}))
    yield ("trials",), f"{sum(rate.n for rate in standings.rates.values()):,}"
    yield ("confidence",), f"{standings.confidence * 100:g}"
    for note in of_kind(evidence.leaderboard.notes, "leader"):
        version = note.values["version"]
        place = (*_place(note.values["suite"], None), *([version] if version else []))
        yield (*place, "sentence"), note.statement
        if note.values["leaders"]:
            yield (*place, "leader"), " and ".join(note.values["leaders"])


def _rate_figures(
    place: tuple[str, ...], row: Mapping[str, Any], quantity: Quantity
) -> Iterator[Number]:
    for name, column in (("rate", "rate"), ("low", "ci_low"), ("high", "ci_high")):
        if row[column] is not None:  # amounts that are all 0 have no interval
            yield (*place, name), quantity.figure(row[column])
    yield (*place, "n"), str(row["n"])
    if row["successes"] is not None:
        yield (*place, "successes"), str(row["successes"])


def _rates(evidence: Evidence) -> Iterator[Number]:
    grid = evidence.leaderboard.grid
    for line in grid.lines:
        for column, row in line.results.items():
            if row["n"]:
                quantity = grid.quantity.in_suite(column.suite)
                place = (line.name, *_column_place(grid.labelled(column)))
                yield from _rate_figures(place, row, quantity)
                if row["sem"]:  # a standard error of 0 would read as certainty
                    yield (*place, "sem"), quantity.figure(row["sem"])
                if rank := rank_text(row):
                    yield (*place, "rank"), rank
    for key, curves in evidence.breakdowns.items():
        for (entry, cell), curve in curves.items():
            for (value,), rate in curve.items():
                place = (evidence.standings.names[entry], *_place(*cell), key, str(value))
                yield from _rate_figures(place, rate._asdict(), grid.quantity.in_suite(cell.suite))


def _outcomes(evidence: Evidence) -> Iterator[Number]:
    for suite, entries in evidence.outcomes.items():
        for name, counts in entries.items():
            for outcome, count in counts.items():
                yield (name, suite, "outcome", outcome, "share"), percent(count / counts.total())
                yield (name, suite, "outcome", outcome, "count"), str(count)


def _gap_figures(
    place: tuple[str, ...], row: Mapping[str, Any], quantity: Quantity, stem: str = "ci"
) -> Iterator[Number]:
    """The columns of the interval are STEM_low and STEM_high."""
    yield (*place, "difference"), quantity.figure(row["difference"], "+")
    for end in ("low", "high"):
        yield (*place, end), quantity.figure(row[f"{stem}_{end}"], "+")
    yield (*place, "p"), p_text(row["p_adjusted"])


def _differences(evidence: Evidence) -> Iterator[Number]:
    for (a, b), table in evidence.comparisons.items():
        yield (a, "vs", b, "sentence"), table.sentence
        yield (a, "vs", b, "verdict"), " ".join(table.findings)
        if table.totals_sentence:
            yield (a, "vs", b, "totals"), table.totals_sentence
        entries = {
            (row["entry_a"], row["entry_b"]): [entry] * bool(entry)
            for row, entry in zip(table, table.entries, strict=True)
        }
        for row in table.with_totals or table:  # a total has the environment "total"
            entry = entries[row["entry_a"], row["entry_b"]]
            environment = evidence.standings.labels.environment(row["suite"], row["environment"])
            place = (a, "vs", b, *_place(row["suite"], environment), *entry)
            yield from _gap_figures(place, row, table.quantity.in_suite(row["suite"]))
            yield (*place, "n"), str(row["n"])


def _curve(evidence: Evidence) -> Iterator[Number]:
    if (curve := evidence.curve) is None:
        return
    yield ("curve", "sentence"), evidence.with_step_name(curve.verdict)
    for row in filter(itemgetter("n"), curve):
        step = str(row[curve.columns[0]])
        place = ("curve", step, *[row["entry"]] * curve.has_entries)
        yield from _rate_figures(place, row, curve.quantity)
        if row["difference"] is not None:
            yield from _gap_figures((*place, "baseline"), row, curve.quantity, "difference")
        if row["is_best"]:
            yield ("curve", "best", "step"), step
            chosen = {"ci_low": row["selection_ci_low"], "ci_high": row["selection_ci_high"]}
            yield from _rate_figures(("curve", "best"), row | chosen, curve.quantity)
