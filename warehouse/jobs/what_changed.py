"""Putting "What changed" together: the verdict, a line for each change, and the tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warehouse.jobs.memory import JobMemory
from warehouse.jobs.moved_rates import Move, compare_nights, flipped_filter, flips_of, moves_table
from warehouse.jobs.night_rule import Night
from warehouse.jobs.nights import Nights
from warehouse.jobs.verdicts import GateFinding, JudgedGate
from warehouse.output.columns import Column, interval, key_columns, program_columns
from warehouse.output.table import Table
from warehouse.reports.changes import ChangeLine, Changes, Flips, Tone, TrialFilter
from warehouse.trials.basis import basis_of

_BEFORE = "Against the night before"
_LEADS = {"failed": "Gate failed", "accepted": "Accepted"}


def gate_sentence(finding: GateFinding) -> str:
    return f"{_LEADS[finding.verdict]}: {finding.text}"


def what_changed(
    of_runs: Changes, gates: Sequence[JudgedGate], nights: Nights, memory: JobMemory
) -> Changes:
    """Put the gates and the nights that are new before the changes of the runs."""
    new = [its for its in nights.series if max(its[-1].arrivals) > memory.last_arrival]
    pairs = [(its[-1], _night_before(its)) for its in new]
    of_gates = {(move.night, move.earlier): move for gate in gates for move in gate.moves}
    moves, before = [of_gates[pair] for pair in pairs if pair in of_gates], []
    if len(moves) < len(pairs):
        moves = before = compare_nights(nights, pairs)

    sections: list[tuple[str, Table]] = []
    links: list[Sequence[TrialFilter | None]] = []
    flips: dict[str, Flips] = {}
    link_of: dict[Move | None, TrialFilter | None] = {}

    def add(title: str, table: Table, its: Sequence[Move]) -> None:
        number = len(flips) + 1 if flips else ""
        column = f"flipped{number}"
        flips[column] = flips_of(its, f"Flipped {number}".strip())
        link_of.update({move: flipped_filter(move, column) for move in its})
        sections.append((title, table))
        links.append([link_of[move] for move in its])

    for gate in sorted(gates, key=lambda gate: not gate.failures):
        title = f"Gate {'failed' if gate.failures else 'passed'}: {gate.name}"
        if gate.table and gate.moves:
            add(title, gate.table, gate.moves)
        elif gate.table:
            sections.append((title, gate.table))
            links.append(gate.links)
    if any(move.earlier for move in before):
        add(_BEFORE, moves_table(nights, before, list(map(_outcome, before))), before)

    findings = [each for gate in gates for each in gate.findings]
    lines = [
        ChangeLine(gate_sentence(each), tone, link_of.get(each.move))
        for verdict, tone in _TONES.items()
        for each in findings
        if each.verdict == verdict
    ]
    told = {each.move.night for each in findings if each.move}
    lines += _move_lines(nights, [move for move in moves if move.night not in told], link_of)
    verdict, tone = _verdict(gates, moves)
    return replace(
        of_runs,
        sections=[*sections, *of_runs.sections],
        verdict=verdict,
        tone=tone,
        lines=list({line.text: line for line in lines}.values()),
        links=links,
        flips={column: its for column, its in flips.items() if its.trials},
        nights=list(_nights_tables(nights, memory)),
        are_nights_pooled=any(sum(bool(n.live_runs) for n in its) > 1 for its in nights.series),
    )


_TONES: dict[str, Tone] = {"failed": "bad", "accepted": "plain"}


def _night_before(series: Sequence[Night]) -> Night | None:
    return next((night for night in reversed(series[:-1]) if not night.is_partial), None)


def _outcome(move: Move) -> str:
    if move.night.is_partial:
        return "incomplete" + f", {move.direction} so far" * bool(move.direction)
    if not move.test:
        return "no task was repeated" if move.earlier else "nothing to compare with"
    return move.direction or "no clear change"


def _move_lines(
    nights: Nights, moves: Sequence[Move], link_of: dict[Move | None, TrialFilter | None]
) -> Iterator[ChangeLine]:
    task = nights.task_word
    for move in sorted(moves, key=lambda move: (not move.is_worse, not move.direction)):
        night, name, link = move.night, nights.name(move.night), link_of.get(move)
        if move.direction and move.earlier:
            text = f"{name} is {move.direction} than on {move.earlier.label}: {move.figures(task)}."
            yield ChangeLine(text, "bad" if move.is_worse else "good", link)
        elif move.test and move.earlier and not night.is_partial:
            text = (
                f"{name} has not clearly changed since {move.earlier.label}: {move.figures(task)}."
            )
            yield ChangeLine(text, "plain", link)
        if night.is_partial:
            progress = night.progress(len(night.finished), night.expected, task)
            yield ChangeLine(f"{name} is incomplete: {progress}.", "plain")
    if first := [move.night for move in moves if not move.earlier]:
        names = nights.name(first[0]) if len(first) == 1 else f"{len(first):,} rates"
        text = f"There is nothing to compare with yet for {names}: no whole night came before."
        yield ChangeLine(text, "plain")


def _verdict(gates: Sequence[JudgedGate], moves: Sequence[Move]) -> tuple[str, Tone]:
    if failed := sum(bool(gate.failures) for gate in gates):
        return f"{'A gate' if failed == 1 else f'{failed} gates'} failed.", "bad"
    if any(each.verdict == "accepted" for gate in gates for each in gate.findings):
        return "Every gate passed, with the new level accepted.", "good"
    if gates:
        return "Every gate passed.", "good"
    worse = sum(move.is_worse for move in moves)
    if count := worse or sum(bool(move.direction) for move in moves):
        rates = "1 rate is" if count == 1 else f"{count:,} rates are"
        way = "worse" if worse else "better"
        return f"{rates} {way} than the night before.", "bad" if worse else "good"
    if any(move.test for move in moves):
        return "No rate has clearly changed.", "plain"
    return "No results were repeated, so there is nothing to compare.", "plain"


def _nights_tables(nights: Nights, memory: JobMemory) -> Iterator[Table]:
    """Yield each night's rate, for the entries that have several, in a table for each quantity."""
    failed = {
        night_id
        for verdicts in memory.verdicts.values()
        for night_id, verdict in verdicts.items()
        if verdict in ("failed", "accepted")
    }
    tallies = nights.tallies(night for its in nights.series if its[1:] for night in its)
    by_quantity = defaultdict(list)
    for night, tally in tallies.items():
        if tally.n:
            by_quantity[tally.metric.quantity].append(night)
    columns = [
        Column("entry", "key", "Model"),
        *key_columns(("suite", "environment")),
        Column("night", "key"),
        Column("rate", "rate"),
        *interval("rate"),
        Column("n", "count"),
        Column("is_partial", "flag", "Incomplete", usual=False),
        Column("has_failed", "flag", "Failed a gate", usual=False),
        *program_columns("successes", "model", "day", "turn"),
    ]
    for its in by_quantity.values():
        rows = [
            tallies[night].rate()._asdict()
            | night.slot.cell._asdict()
            | {"entry": nights.entry_name(night), "model": night.slot.entry.model}
            | {"night": night.label, "day": night.day, "turn": night.turn}
            | {"is_partial": night.is_partial, "has_failed": night.id in failed}
            for night in its
        ]
        first = tallies[its[0]]
        yield Table.of(columns, rows, basis=basis_of(first.tallies.trials, [first.metric]))
