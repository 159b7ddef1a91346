"""A comparison for people: a narrower table, one sentence of verdict, and notes on method."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from warehouse.output.escape import one_line
from warehouse.output.rounding import percent
from warehouse.output.table import Table
from warehouse.results.contrast import p_text, points
from warehouse.results.entries import listed
from warehouse.results.matchup import Matchup


@dataclass(frozen=True, repr=False)
class Comparison(Table):
    """`verdict` is one sentence on all rows, and `labels` name the rows."""

    verdict: str = ""
    labels: tuple[str, ...] = ()

    def render(self, format: str = "table") -> str:
        text = super().render(format)
        return f"{text}\n{one_line(self.verdict)}\n" if format == "table" else text


def describe(table: Table, matchup: Matchup, keys: Sequence[str], confidence: float) -> Comparison:
    rows = list(table)
    labels = tuple(
        " ".join(str(row[key]) for key in keys) or "the pooled scenarios" for row in rows
    )
    if not matchup.is_flights and labels == ("unknown",):
        keys, labels = (), ("full matches",)
    counts = [*keys, "paired", "n", "only_a", "only_b"]
    rare = ("unshared_a", "unshared_b", "unscored_a", "unscored_b")
    counts += [name for name in rare if any(table.column(name))]
    lines = [
        (
            *(row[name] for name in (*counts, "rate_a", "rate_b")),
            points(row["difference"], row["ci_low"], row["ci_high"]),
            *(p_text(row["p_value"]), p_text(row["p_adjusted"]), row["verdict"].replace("_", " ")),
            *(row["detectable"], row["needed"]),
        )
        for row in rows
    ]
    figures = ("rate_a", "rate_b", "difference", "p_value", "p_adjusted", "verdict")
    readable = Table((*counts, *figures, "detectable", "needed"), lines, percent=table.percent)
    notes = (*_method_notes(rows, labels, matchup, confidence), *table.notes)
    sentence = f"{_verdict(rows, labels, matchup)}{_proviso(rows, matchup, confidence)}."
    return Comparison(table.columns, table.rows, notes, table.percent, readable, sentence, labels)


def _verdict(rows: Sequence[dict[str, Any]], labels: Sequence[str], matchup: Matchup) -> str:
    a, b = matchup.a.name, matchup.b.name

    def where(result: str) -> str:
        return listed(x for x, row in zip(labels, rows, strict=True) if row["verdict"] == result)

    better, worse, open_rows = where("a_better"), where("b_better"), where("inconclusive")
    if better or worse:
        clauses = [
            f"{word} than {b} on {places}"
            for word, places in (("better", better), ("worse", worse))
            if places
        ]
        size = f", by {percent(abs(rows[0]['difference']))} points" if len(rows) == 1 else ""
        rest = f"; the data cannot tell them apart on {open_rows}" if open_rows else ""
        return f"{a} is significantly {', but '.join(clauses)}{size}{rest}"
    sentence = f"These data cannot tell {a} from {b} on {open_rows}"
    if len(rows) == 1 and (needed := rows[0]["needed"]):
        each = "in all" if rows[0]["paired"] else "on each side"
        return f"{sentence}; about {needed:,} {matchup.unit}s {each} would settle a gap this size"
    return sentence


def _proviso(rows: Sequence[dict[str, Any]], matchup: Matchup, confidence: float) -> str:
    """What must not be lost when the verdict is quoted alone."""
    provisos = [] if confidence == 0.95 else [f"at the {100 - confidence * 100:g}% level"]
    paired = [row for row in rows if row["paired"]]
    shared = sum(row["n"] for row in paired)
    if (others := sum(row["unshared_a"] + row["unshared_b"] for row in paired)) > shared:
        provisos.append(
            f"going by the {shared} of {shared + others} {matchup.unit}s that both have"
        )
    return f" ({', '.join(provisos)})" if provisos else ""


def _method_notes(
    rows: Sequence[dict[str, Any]], labels: Sequence[str], matchup: Matchup, confidence: float
) -> Iterator[str]:
    a, b, unit = matchup.a.name, matchup.b.name, matchup.unit
    methods = "; ".join(sorted({row["method"] for row in rows}))
    yield (
        f"Differences are a ({a}) minus b ({b}) in points, with {confidence * 100:g}% intervals "
        f"({methods}). Verdicts rest on p_adjusted < {1 - confidence:g}, which is Holm's."
    )
    yield (
        "detectable is the smallest true difference found with 80% power; needed is how many "
        f"{unit}s would find the observed one."
    )
    if not matchup.is_flights:
        yield (
            "Rates are of full matches. Results that expect the same actions are averaged as one "
            "task, so they can differ from those of `evals`; one that expects none is not paired."
        )
    if unpaired := [x for x, row in zip(labels, rows, strict=True) if not row["paired"]]:
        yield (
            f"Unpaired, since the sides share no {unit}, or under a tenth of the smaller side's: "
            f"{listed(unpaired)}. There n counts both sides, and needed is for each."
        )
    for side, name in (("a", a), ("b", b)):
        if alone := sum(row[f"unshared_{side}"] for row in rows if row["paired"]):
            which = f"that only {name} has" if matchup.is_flights else f"of {name} without a pair"
            yield f"{unit.capitalize()}s {which}, left out of paired rows: {alone}."
