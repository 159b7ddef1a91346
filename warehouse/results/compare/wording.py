"""A comparison as people read it: its findings and its notes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

from warehouse.output.columns import key_columns
from warehouse.output.notes import Note, listed
from warehouse.output.rounding import Quantity, p_text
from warehouse.output.selecting import Extent, shown_table
from warehouse.output.shown import ShownTable
from warehouse.output.table import Table
from warehouse.results.compare.available import is_beyond_benchmark
from warehouse.results.compare.columns import margin_word
from warehouse.results.compare.matchup import Matchup
from warehouse.trials.columns import contrast_columns
from warehouse.trials.entries import UNKNOWN, Cell, CellLabels
from warehouse.trials.notes import outside_totals_notes, unscored_words

Row = dict[str, Any]

_MOST_NAMED_ROWS = 6  # a finding counts the rows where there are more, or where they name entries
_TOTALS = Note(
    "suite_totals",
    "A suite's environments weigh equally in its total. The totals have a Holm correction of their "
    "own.",
    severity="method",
)


@dataclass(frozen=True, repr=False)
class Comparison(Table):
    """The answer of `compare`. `labels` name its rows.

    `verdict` is one sentence on all rows, and `sentence` gives their figures as a paper would.
    `gate_failure` says why A does not pass a gate against B, and is None if it does. Where a side
    has several entries, `entries` names those of each row, and otherwise its texts are empty.
    `sides` says who A and B are, and `totals` has a row for each suite with several environments.
    `totals_sentence` gives the figures of those. People see `with_totals`, in which each total
    stands above its environments. `significant_sentence` has the figures of the findings alone.
    """

    verdict: str = ""
    labels: tuple[str, ...] = ()
    sentence: str = ""
    gate_failure: str | None = None
    entries: tuple[str, ...] = ()
    sides: str = ""
    totals: Table | None = None
    with_totals: Table | None = None
    totals_sentence: str = ""
    significant_sentence: str = ""

    def shown(self, extent: Extent = "default") -> ShownTable:
        shown = shown_table(self.with_totals or self, extent)
        return shown._replace(legend=[self.sides, *shown.legend], findings=self.findings)


class RowLabel(NamedTuple):
    """Where a row's trials are from, and whose they are if a side has several entries."""

    place: str
    entry: str

    def __str__(self) -> str:
        return f"{self.place} for {self.entry}" if self.entry else self.place


def _listed_rows(labels: Iterable[RowLabel]) -> str:
    """Name some rows after the word "on", and each of their places only once."""
    entries: dict[str, list[str]] = {}
    for place, entry in labels:
        entries.setdefault(place, []).append(entry)
    names = [str(RowLabel(place, listed(filter(None, its)))) for place, its in entries.items()]
    has_lists = any(len(its) > 1 for its in entries.values())
    return ", and on ".join(names) if has_lists else listed(names)


def describe(
    table: Table,
    rows: Sequence[Row],
    totals: Sequence[Row],
    matchup: Matchup,
    by: Sequence[str] | None,
    sides: Sequence[str],
    gate_failure: str | None,
) -> Comparison:
    """Add the totals, the verdict and the notes on method to a comparison's table.

    `rows` are its rows as `tested_rows` gives them, and `sides` those that have several entries.
    """
    task, quantity = matchup.trials.task_word, table.quantity
    keys = [key for key in Cell._fields if any(table.column(key))] if by is None else list(by)
    places = [
        " ".join(str(row[key]) for key in keys if by or row[key]) or f"the pooled {task}s"
        for row in (table if by is not None else _with_labels(list(table)))
    ]
    if by is None and set(places) == {UNKNOWN}:  # there is no suite or environment to name
        keys, places = [], [f"their {task}s"] * len(places)
    entries = tuple(" against ".join(row[f"entry_{side}"] for side in sides) for row in rows)
    labels = [
        RowLabel(place, "" if entry in (matchup.a.name, matchup.b.name) else entry)
        for place, entry in zip(places, entries, strict=True)
    ]
    finding = _margin_verdict if "margin" in table.columns else _verdict
    verdict = f"{finding(rows, labels, matchup, quantity)}{_provisos(rows, matchup)}."
    suites = _total_labels(rows, labels, totals)
    findings = (
        [verdict]
        if finding is _margin_verdict
        else _findings(rows, labels, totals, suites, matchup, quantity)
    )
    total_keys = key_columns(["suite", *(f"entry_{side}" for side in sides)])
    unit = f", in {quantity.gap_name}" * bool(
        quantity.is_fraction or quantity.is_amount or quantity.suites
    )
    totalled = {total["suite"] for total in totals if "parts" in total}
    outside = {
        str(label): row["n"]
        for row, label in zip(rows, labels, strict=True)
        if totals and row["suite"] in totalled and not row["environment"]
    }
    notes = [*[_TOTALS] * bool(totals), *outside_totals_notes(outside, task), *table.notes]
    return Comparison.of(
        table.declared,
        table.rows,
        (*_method_notes(rows, labels, matchup, quantity), *notes),
        findings=tuple(findings),
        sides=f"A is {matchup.a.name} and B is {matchup.b.name}. A difference is A minus B{unit}."
        + quantity.direction,
        totals=Table.of([*total_keys, *contrast_columns()], totals, basis=table.basis),
        with_totals=Table.of(
            table.declared, _with_labels([*_under_totals(totals)]), basis=table.basis
        ),
        totals_sentence=_sentence(totals, suites, matchup, quantity) if totals else "",
        significant_sentence=_significant(totals or rows, suites or labels, matchup, quantity),
        verdict=verdict,
        labels=tuple(map(str, labels)),
        sentence=_sentence(rows, labels, matchup, quantity),
        gate_failure=gate_failure,
        entries=entries,
        basis=table.basis,
    )


def _with_labels(rows: Sequence[Row]) -> list[Row]:
    """Return the rows with a label for a blank environment that stands beside named ones."""
    cells = [(row["suite"], row["environment"]) for row in rows]
    label = CellLabels(cells).environment
    return [{**row, "environment": label(*cell)} for row, cell in zip(rows, cells, strict=True)]


def _under_totals(totals: Sequence[Row]) -> Iterator[Row]:
    for total in totals:
        yield total
        yield from total.get("parts", ())


def _total_labels(
    rows: Sequence[Row], labels: Sequence[RowLabel], totals: Sequence[Row]
) -> list[RowLabel]:
    label_of = {id(row): label for row, label in zip(rows, labels, strict=True)}
    firsts = [label_of[id(total["first_row"])] for total in totals]
    return [
        label._replace(place=str(Cell(total["suite"], None))) if "parts" in total else label
        for total, label in zip(totals, firsts, strict=True)
    ]


def _findings(
    rows: Sequence[Row],
    labels: Sequence[RowLabel],
    totals: Sequence[Row],
    suites: Sequence[RowLabel],
    matchup: Matchup,
    quantity: Quantity,
) -> list[str]:
    """Lead with the totals. Go on to the environments if one shows what its total does not."""

    def sentence(rows: Sequence[Row], labels: Sequence[RowLabel], what: str) -> str:
        if len(rows) > _MOST_NAMED_ROWS or (len(rows) > 1 and any(its.entry for its in labels)):
            return f"{_counted_verdict(rows, matchup, what)}{_provisos(rows, matchup)}."
        return f"{_verdict(rows, labels, matchup, quantity)}{_provisos(rows, matchup)}."

    if not totals:
        return [sentence(rows, labels, "comparisons")]
    has_news = any(
        row["verdict"] not in ("inconclusive", total["verdict"])
        for total in totals
        for row in total.get("parts", ())
    )
    more = [f"By environment, {sentence(rows, labels, 'comparisons')}"] * has_news
    return [sentence(totals, suites, "comparisons"), *more]


def _counted_verdict(rows: Sequence[Row], matchup: Matchup, what: str) -> str:
    a, b, counts = matchup.a.name, matchup.b.name, Counter(row["verdict"] for row in rows)
    better, worse, of_all = counts["a_better"], counts["b_better"], f"of the {len(rows)} {what}"
    if not (better or worse):
        return f"These data cannot tell {a} from {b} in any {of_all}"
    if not better:
        return f"{a} is significantly worse than {b} in {worse} {of_all}"
    also = f", and worse in {worse}" * bool(worse)
    return f"{a} is significantly better than {b} in {better} {of_all}{also}"


def _beyond_benchmark(row: Row, needed: str) -> str:
    is_beyond = is_beyond_benchmark(row, needed)
    return f", but the benchmark has only {row['available']:,}" if is_beyond else ""


def _significant(
    rows: Sequence[Row], labels: Sequence[RowLabel], matchup: Matchup, quantity: Quantity
) -> str:
    """Return the figures of the significant rows, or of the largest of them if they are many."""
    found = [n for n, row in enumerate(rows) if row["verdict"] != "inconclusive"]
    largest = sorted(found, key=lambda n: -abs(rows[n]["difference"]))[:_MOST_NAMED_ROWS]
    more = f" These are the {len(largest)} largest of {len(found)} significant differences."
    sentence = _sentence(rows, labels, matchup, quantity, sorted(largest)) if found else ""
    return sentence + more * (len(found) > len(largest))


def _sentence(
    rows: Sequence[Row],
    labels: Sequence[RowLabel],
    matchup: Matchup,
    quantity: Quantity,
    only: Sequence[int] = (),
) -> str:
    """Return the difference, interval, p-value and n of each row, or `only` of these."""
    trials, clauses = matchup.trials, []
    has_one_place = len({label.place for label in labels}) == 1 < len(labels)
    for row, label in ((rows[n], labels[n]) for n in only or range(len(rows))):
        where = f"for {label.entry or matchup.a.name}" if has_one_place else f"on {label}"
        own = quantity.in_suite(row["suite"])
        gap, low, high = (own.figure(row[x], "+") for x in ("difference", "ci_low", "ci_high"))
        p = "p < 0.001" if row["p_adjusted"] < 0.001 else f"p = {p_text(row['p_adjusted'])}"
        clauses.append(
            f"{gap}{own.gap_unit} {where} "
            f"({trials.selection.confidence * 100:g}% CI {low} to {high}, "
            f"{'Holm-adjusted ' if len(rows) > 1 else ''}{p}, "
            f"n = {row['n']} {'paired' if row['paired'] else 'unpaired'} "
            f"{trials.task_word}s{_replicates_text(row)})"
        )
    a, b = matchup.a.name, matchup.b.name
    on = f" on {labels[0].place}" * has_one_place
    return f"The {quantity.name} of {a} minus that of {b}{on} is {listed(clauses)}."


def _replicates_text(row: Row) -> str:
    counts = [count for side in "ab" if (count := row[f"replicates_{side}"])]
    return f", {listed(counts)} replicates" if max(counts, default=0) > 1 else ""


def _margin_verdict(
    rows: Sequence[Row], labels: Sequence[RowLabel], matchup: Matchup, quantity: Quantity
) -> str:
    a, b = matchup.a.name, matchup.b.name
    claims = {
        "equivalent": f"shown to be equivalent to {b}",
        "no worse": f"shown to be no worse than {b}",
        "not shown": f"not shown to be no worse than {b}",
    }
    places = {
        word: _listed_rows(
            x for x, row in zip(labels, rows, strict=True) if margin_word(row) == word
        )
        for word in claims
    }
    clauses = [f"{claims[word]} on {places[word]}" for word in claims if places[word]]
    sentence = (
        f"Within a margin of {quantity.margin(rows[0]['margin'])}, {a} is {'; and '.join(clauses)}"
    )
    if worse := _listed_rows(
        x for x, r in zip(labels, rows, strict=True) if r["verdict"] == "b_better"
    ):
        sentence += (
            f"; it is significantly {'below' if quantity.sign > 0 else 'above'} {b} on {worse}"
        )
    if any(row["passes_as_scored"] and not row["is_no_worse"] for row in rows):
        lack = "have no known amount" if quantity.is_amount else "are unscored"
        sentence += f"; too many {matchup.trials.trial_word}s {lack} to show it"
    if short := [row for row in rows if row["margin_needed"]]:
        row = max(short, key=itemgetter("margin_needed"))
        tasks = f"{matchup.trials.task_word}s {'in all' if row['paired'] else 'on each side'}"
        sentence += (
            f"; the data are too few, since equal models would need about {row['margin_needed']:,} "
            f"{tasks} for an 80% chance of passing{_beyond_benchmark(row, 'margin_needed')}"
        )
    return sentence


def _verdict(
    rows: Sequence[Row], labels: Sequence[RowLabel], matchup: Matchup, quantity: Quantity
) -> str:
    a, b = matchup.a.name, matchup.b.name

    def where(result: str) -> str:
        return _listed_rows(
            x for x, row in zip(labels, rows, strict=True) if row["verdict"] == result
        )

    better, worse, undecided = where("a_better"), where("b_better"), where("inconclusive")
    leads = "".join(f"; {lead}" for lead in _unsettled_leads(rows, labels, matchup))
    if better or worse:
        clauses = [
            f"{word} than {b} on {places}"
            for word, places in (("better", better), ("worse", worse))
            if places
        ]
        own = quantity.in_suite(rows[0]["suite"])
        size = f", by {own.figure(abs(rows[0]['difference']))}{own.gap_unit}"
        rest = f"; the data cannot tell them apart on {undecided}" if undecided else ""
        return (
            f"{a} is significantly {', but '.join(clauses)}{size * (len(rows) == 1)}{rest}{leads}"
        )
    sentence = f"These data cannot tell {a} from {b} on {undecided}{leads}"
    if len(rows) == 1 and (needed := rows[0]["needed"]):
        tasks = f"{matchup.trials.task_word}s {'in all' if rows[0]['paired'] else 'on each side'}"
        chance = f"about {needed:,} {tasks} would give an 80% chance of showing it"
        limit = _beyond_benchmark(rows[0], "needed")
        return f"{sentence}; if the gap is real and this size, {chance}{limit}"
    return sentence


def _unsettled_leads(
    rows: Sequence[Row], labels: Sequence[RowLabel], matchup: Matchup
) -> Iterator[str]:
    """Word each lead that would be a finding but for unscored trials, or for how runs vary."""
    found: dict[tuple[str, str], list[tuple[RowLabel, Row]]] = {}
    for row, label in zip(rows, labels, strict=True):
        if row["depends_on"]:
            lead = row["difference"] * matchup.trials.metrics.usual.sign
            leader = (matchup.a if lead > 0 else matchup.b).name
            found.setdefault((leader, row["depends_on"]), []).append((label, row))
    for (leader, reason), leads in found.items():
        on = f" on {_listed_rows(label for label, _ in leads)}" if len(rows) > 1 else ""
        if reason == "unscored":
            yield f"{leader} is ahead{on}, but {unscored_words(matchup.trials)} could undo that"
        elif reason == "guessed_tasks":
            yield (
                f"{leader} is ahead{on} if results that expect the same actions are one task, and "
                "behind if they are not"
            )
        else:
            most = max(row[f"replicates_{side}"] for _, row in leads for side in "ab")
            more = "a third run" if most <= 2 else "more runs"
            yield f"{leader} is ahead{on} in these runs, and {more} would tell more"


def _provisos(rows: Sequence[Row], matchup: Matchup) -> str:
    """Return, in brackets, what must stay with the verdict when it is quoted."""
    trials, confidence = matchup.trials, matchup.trials.selection.confidence
    provisos = [] if confidence == 0.95 else [f"at the {100 - confidence * 100:g}% level"]
    if not trials.selection.is_by_outcome:
        provisos.insert(0, f"in {trials.metrics.usual.quantity.name}")
    if any(map(_replicates_text, rows)):
        provisos.append("allowing for the variation between replicates")
    paired = [row for row in rows if row["paired"]]
    counted, tasks = sum(row["n"] for row in paired), f"{trials.task_word}s"
    shared = counted + sum(row.get("waiting", 0) for row in paired)
    others = sum(row["unshared_a"] + row["unshared_b"] for row in paired)
    if shared + others > 2 * counted:
        provisos.append(
            f"so far counting {counted} of the {shared} {tasks} that both have"
            if shared > counted
            else f"going by the {shared} of {shared + others} {tasks} that both have"
        )
    return f" ({', '.join(provisos)})" if provisos else ""


def _method_notes(
    rows: Sequence[Row], labels: Sequence[RowLabel], matchup: Matchup, quantity: Quantity
) -> Iterator[Note]:
    a, b, task = matchup.a.name, matchup.b.name, matchup.trials.task_word
    confidence = matchup.trials.selection.confidence
    methods = sorted({row["method"] for row in rows})
    statement = (
        f"Differences are A ({a}) minus B ({b}) in {quantity.gap_name}, with "
        f"{confidence * 100:g}% intervals ({'; '.join(methods)}). A verdict needs an interval that "
        f"excludes 0 and p_adjusted < {1 - confidence:g}, which is Holm's."
    )
    yield Note(
        "differences",
        statement,
        "",
        "method",
        confidence=confidence,
        methods=methods,
        quantity=quantity,
    )
    statement = (
        "detectable is the smallest true difference found with 80% power; needed is how many "
        f"{task}s would give an 80% chance of finding the observed one, if it is real."
    )
    if any(row["detectable"] or row["needed"] for row in rows):
        yield Note("power", statement, severity="method")
    if beyond := [str(x) for x, row in zip(labels, rows, strict=True) if is_beyond_benchmark(row)]:
        statement = (
            f"More {task}s are needed than the benchmark has, to show the gap on {listed(beyond)}."
        )
        yield Note("beyond_benchmark", statement, rows=beyond)
    if margin := rows[0].get("margin"):
        how = (
            f"the interval for A minus {1 + margin:g} times B must not reach above 0"
            if quantity.is_amount
            else "by Tango's score test in a paired row, and by the interval in an unpaired row or "
            "with replicates or clusters"
        )
        statement = (
            f"The margin of {quantity.margin(margin)} is tested one-sidedly at "
            f"{(1 - confidence) * 50:g}%: {how}."
        )
        yield Note("margin", statement, severity="method", margin=margin)
    if unpaired := [str(x) for x, row in zip(labels, rows, strict=True) if not row["paired"]]:
        statement = (
            f"Unpaired, since the sides share no {task}, or under a tenth of the smaller side's: "
            f"{listed(unpaired)}. There n counts both sides, and needed is for each."
        )
        yield Note("unpaired", statement, rows=unpaired)
    for column, name in (("unshared_a", a), ("unshared_b", b)):
        if count := sum(row[column] for row in rows if row["paired"]):
            statement = f"{task.title()}s that only {name} has, left out of paired rows: {count}."
            yield Note("unshared_tasks", statement, side=name, count=count)
