"""A comparison as people read it: a narrower table, one sentence of verdict, and notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from warehouse.output.escape import one_line
from warehouse.output.notes import Note, listed
from warehouse.output.rounding import p_text, percent, points
from warehouse.output.table import Table
from warehouse.results.basis import basis_of
from warehouse.results.contrast import Contrast
from warehouse.results.entries import UNKNOWN, Cell
from warehouse.results.matchup import Matchup

Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Comparison(Table):
    """The answer of `compare`. `labels` name its rows.

    `verdict` is one sentence on all rows, and `sentence` gives their figures as a paper would.
    """

    verdict: str = ""
    labels: tuple[str, ...] = ()
    sentence: str = ""

    def render(self, format: str = "table") -> str:
        text = super().render(format)
        if format != "table":
            return text
        return f"{text}\n{one_line(self.sentence)}\n{one_line(self.verdict)}\n"


def describe(
    table: Table, contrasts: Sequence[Contrast], matchup: Matchup, by: Sequence[str] | None
) -> Comparison:
    """Add the layout for people, the verdict and the notes on method to a comparison's rows."""
    rows, trials = list(table), matchup.trials
    keys = [key for key in Cell._fields if any(table.column(key))] if by is None else by
    labels = tuple(
        " ".join(str(row[key]) for key in keys if by or row[key])
        or f"the pooled {trials.task_word}s"
        for row in rows
    )
    if by is None and labels == (UNKNOWN,):  # there is no suite or environment to name
        keys, labels = (), (f"their {trials.task_word}s",)
    reversals = [
        _reversal_note(matchup, label, found)
        for label, found in zip(labels, contrasts, strict=True)
        if found.is_reversed
    ]
    notes = (*_method_notes(rows, labels, matchup), *reversals, *table.notes)
    return Comparison(
        table.columns,
        table.rows,
        notes,
        table.percent,
        _readable(table, keys),
        verdict=f"{_verdict(rows, labels, matchup)}{_provisos(rows, reversals, matchup)}.",
        labels=labels,
        sentence=_sentence(rows, labels, matchup),
        basis=basis_of(trials),
    )


def _sentence(rows: Sequence[Row], labels: Sequence[str], matchup: Matchup) -> str:
    """Return each row's difference with its interval, its p-value and its n."""
    trials, clauses = matchup.trials, []
    for row, label in zip(rows, labels, strict=True):
        low, high = percent(row["ci_low"], "+"), percent(row["ci_high"], "+")
        p = "p < 0.001" if row["p_adjusted"] < 0.001 else f"p = {p_text(row['p_adjusted'])}"
        clauses.append(
            f"{percent(row['difference'], '+')} points on {label} "
            f"({trials.selection.confidence * 100:g}% CI {low} to {high}, "
            f"{'Holm-adjusted ' if len(rows) > 1 else ''}{p}, "
            f"n = {row['n']} {'paired' if row['paired'] else 'unpaired'} {trials.task_word}s)"
        )
    return (
        f"The success rate of {matchup.a.name} minus that of {matchup.b.name} is {listed(clauses)}."
    )


def _readable(table: Table, keys: Sequence[str]) -> Table:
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
        for row in table
    ]
    figures = ("rate_a", "rate_b", "difference", "p_value", "p_adjusted", "verdict")
    return Table((*counts, *figures, "detectable", "needed"), lines, percent=table.percent)


def _verdict(rows: Sequence[Row], labels: Sequence[str], matchup: Matchup) -> str:
    a, b = matchup.a.name, matchup.b.name

    def where(result: str) -> str:
        return listed(x for x, row in zip(labels, rows, strict=True) if row["verdict"] == result)

    better, worse, undecided = where("a_better"), where("b_better"), where("inconclusive")
    if better or worse:
        clauses = [
            f"{word} than {b} on {places}"
            for word, places in (("better", better), ("worse", worse))
            if places
        ]
        size = f", by {percent(abs(rows[0]['difference']))} points" if len(rows) == 1 else ""
        rest = f"; the data cannot tell them apart on {undecided}" if undecided else ""
        return f"{a} is significantly {', but '.join(clauses)}{size}{rest}"
    sentence = f"These data cannot tell {a} from {b} on {undecided}"
    if len(rows) == 1 and (needed := rows[0]["needed"]):
        tasks = f"{matchup.trials.task_word}s {'in all' if rows[0]['paired'] else 'on each side'}"
        chance = f"about {needed:,} {tasks} would give an 80% chance of showing it"
        return f"{sentence}; if the gap is real and this size, {chance}"
    return sentence


def _provisos(rows: Sequence[Row], reversals: Sequence[Note], matchup: Matchup) -> str:
    """Return, in brackets, the warnings that must stay with the verdict when it is quoted."""
    trials, confidence = matchup.trials, matchup.trials.selection.confidence
    provisos = [] if confidence == 0.95 else [f"at the {100 - confidence * 100:g}% level"]
    paired = [row for row in rows if row["paired"]]
    shared = sum(row["n"] for row in paired)
    if (others := sum(row["unshared_a"] + row["unshared_b"] for row in paired)) > shared:
        provisos.append(
            f"going by the {shared} of {shared + others} {trials.task_word}s that both have"
        )
    if reversals:
        places = f" on {listed(note.values['row'] for note in reversals)}" if len(rows) > 1 else ""
        provisos.append(
            f"weighing each shared {trials.task_word} once; counting every {trials.trial_word} "
            f"reverses the order{places}"
        )
    return f" ({', '.join(provisos)})" if provisos else ""


def _reversal_note(matchup: Matchup, label: str, found: Contrast) -> Note:
    """Explain why this row's leader is not the one that `success` or `evals` shows."""
    a, b, trials = matchup.a.name, matchup.b.name, matchup.trials
    leader, other = (a, b) if found.test.difference > 0 else (b, a)
    low, high = sorted((found.overall_a, found.overall_b))
    reasons = []
    if found.episodes_a + found.episodes_b > 2 * found.n:
        reasons.append(f"a {trials.task_word} counts once however many {trials.trial_word}s it has")
    if found.unshared_a or found.unshared_b:
        reasons.append(f"{trials.task_word}s that only one side has are left out")
    statement = (
        f"on {label}, {other} has the higher rate over all {trials.trial_word}s ({percent(high)}% "
        f"against {percent(low)}%), but {leader} leads here, because {listed(reasons)}."
    )
    rates = {"overall_a": found.overall_a, "overall_b": found.overall_b}
    return Note("reversed_order", statement, "", "warning", row=label, leader=leader, **rates)


def _method_notes(rows: Sequence[Row], labels: Sequence[str], matchup: Matchup) -> Iterator[Note]:
    a, b, task = matchup.a.name, matchup.b.name, matchup.trials.task_word
    confidence = matchup.trials.selection.confidence
    methods = sorted({row["method"] for row in rows})
    statement = (
        f"Differences are a ({a}) minus b ({b}) in points, with {confidence * 100:g}% intervals "
        f"({'; '.join(methods)}). Verdicts rest on p_adjusted < {1 - confidence:g}, which is "
        "Holm's."
    )
    yield Note("differences", statement, "", "method", confidence=confidence, methods=methods)
    statement = (
        "detectable is the smallest true difference found with 80% power; needed is how many "
        f"{task}s would give an 80% chance of finding the observed one, if it is real."
    )
    yield Note("power", statement, severity="method")
    if any(row["paired"] and row["episodes_a"] + row["episodes_b"] > 2 * row["n"] for row in rows):
        statement = (
            f"Repeats are averaged within their {task}, and every {task} weighs the same, so these "
            f"rates can differ from those over all {matchup.trials.trial_word}s."
        )
        yield Note("averaged_repeats", statement, severity="method")
    if unpaired := [label for label, row in zip(labels, rows, strict=True) if not row["paired"]]:
        statement = (
            f"Unpaired, since the sides share no {task}, or under a tenth of the smaller side's: "
            f"{listed(unpaired)}. There n counts both sides, and needed is for each."
        )
        yield Note("unpaired", statement, rows=unpaired)
    for column, name in (("unshared_a", a), ("unshared_b", b)):
        if count := sum(row[column] for row in rows if row["paired"]):
            statement = f"{task.title()}s that only {name} has, left out of paired rows: {count}."
            yield Note("unshared_tasks", statement, side=name, count=count)
