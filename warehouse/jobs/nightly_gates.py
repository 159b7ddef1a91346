"""A gate that judges each entry's newest night, against its last good one or a named side."""

from collections import defaultdict
from collections.abc import Sequence

from warehouse.errors import WarehouseError
from warehouse.jobs.config import NEW, PREVIOUS, Gate
from warehouse.jobs.memory import JobMemory, NightVerdict
from warehouse.jobs.moved_rates import Move, compare_nights, moves_table
from warehouse.jobs.night_rule import Night
from warehouse.jobs.nights import Nights
from warehouse.jobs.silence import candidate_series, missing_findings
from warehouse.jobs.verdicts import GateFinding, JudgedGate, margin_advice
from warehouse.output.notes import listed
from warehouse.trials.coverage import Coverage

Series = Sequence[Night]

_MOST_JOBS_WITHOUT_A_COMPARISON = 2  # in a row, in one cell


class NightlyGate:
    """Judges one gate, and writes the outcome into `judged`.

    With `accept`, a night that would fail is accepted, and later nights are compared with it.
    """

    def __init__(
        self, gate: Gate, judged: JudgedGate, nights: Nights, memory: JobMemory, *, accept: bool
    ) -> None:
        self._gate, self._judged, self._nights = gate, judged, nights
        self._memory, self._accept = memory, accept
        self._verdicts = memory.verdicts.setdefault(judged.key, {})
        self._outcomes: list[str] = []
        self._raised: set[Night] = set()

    def judge(self) -> None:
        judged, nights = self._judged, self._nights
        if not (series := candidate_series(self._gate, nights)):
            raise WarehouseError("No result is within the job's filters.")
        if self._gate.baseline == PREVIOUS:
            moves, never_compared = self._against_levels(series), self._never_compared(series)
        else:
            moves = compare_nights(nights, self._baseline_pairs(series), self._gate.margin)
            never_compared = []
        for move in moves:
            self._conclude(move, never_compared)
        judged.findings += missing_findings(series, nights, self._memory, accept=self._accept)
        judged.moves, judged.table = moves, moves_table(nights, moves, self._outcomes)

    def _against_levels(self, series: Sequence[Series]) -> list[Move]:
        """Judge in turn the nights that came since the last job, and return the newest moves."""
        waiting = [(its, self._unjudged(its)) for its in series]
        for turn in range(-max(len(nights) for _, nights in waiting), -1):
            due = [(its, nights[turn]) for its, nights in waiting if len(nights) >= -turn]
            for move in self._compare(due):
                self._verdicts[move.night.id] = "failed" if self._fault(move) else self._pass(move)
        moves = self._compare([(its, its[-1]) for its in series])
        for its in series if self._accept else ():
            # If the newest night crashed, the level to accept is that of the last whole one.
            for night in [night for night in its[:-1] if not night.is_partial][-1:]:
                if self._verdicts.get(night.id) == "failed" and its[-1].is_partial:
                    self._verdicts[night.id] = "accepted"
        return moves

    def _compare(self, due: Sequence[tuple[Series, Night]]) -> list[Move]:
        """Set each night against its last good one. If it passes, set it also against the night
        that set the level, so that many small steps cannot add up to an unnoticed loss."""
        good = [(night, self._good_before(series, night)) for series, night in due]
        margin = self._gate.margin
        last = [(night, its[-1] if its else None) for night, its in good]
        first = [(night, self._level_setter(its)) for night, its in good]
        moves = compare_nights(self._nights, last, margin)
        drifts = moves if first == last else compare_nights(self._nights, first, margin)
        self._raised |= {its.night for its in drifts if its.direction and not its.is_worse}

        def has_drifted(drift: Move) -> bool:
            return drift.is_worse and (self._fault(drift) or ("",))[0] == drift.direction

        return [
            drift if has_drifted(drift) and not self._fault(move) else move
            for move, drift in zip(moves, drifts, strict=True)
        ]

    def _level_setter(self, good: Series) -> Night | None:
        """Return the last night that was accepted or clearly better, or else the first."""
        setters = [night for night in good if self._verdicts[night.id] != "passed"]
        return setters[-1] if setters else next(iter(good), None)

    def _pass(self, move: Move) -> NightVerdict:
        if self._verdicts.get(move.night.id) == "accepted":
            return "accepted"
        return "raised" if move.night in self._raised else "passed"

    def _unjudged(self, series: Series) -> Series:
        """Return the nights to judge. A new gate starts from the second newest whole night."""
        known = [n for n, night in enumerate(series) if night.id in self._verdicts]
        if known:
            last = known[-1]
            is_due = last == len(series) - 1 or self._has_grown(series[last])
            return series[last if is_due else last + 1 :]
        whole = [n for n, night in enumerate(series) if not night.is_partial]
        return series[whole[-2:][0] if whole else 0 :]

    def _has_grown(self, night: Night) -> bool:
        return max(night.arrivals) > self._memory.last_arrival

    def _good_before(self, series: Series, night: Night) -> Series:
        """Return the good nights before one, less those that have too few of its tasks."""
        earlier = series[: series.index(night)]
        good = [its for its in earlier if self._verdicts.get(its.id, "failed") != "failed"]
        shared = [len(its.finished & night.tasks) for its in good]
        most = max(shared, default=0)
        return [
            its for its, n in zip(good, shared, strict=True) if not Coverage(n, n, most).is_partial
        ]

    def _baseline_pairs(self, series: Sequence[Series]) -> list[tuple[Night, Night | None]]:
        """Pair each newest night with the baseline's entry that is most like it in its cell."""
        on_side, baselines = self._nights.on_side(self._gate.baseline), defaultdict(list)
        for its in self._nights.series:
            if own := [night for night in its if night in on_side]:
                whole = [night for night in own if not night.is_partial]
                baselines[its[0].slot.cell].append((whole or own)[-1])

        def most_like(night: Night) -> Night:
            return max(
                baselines[night.slot.cell],
                key=lambda other: [
                    getattr(night.slot.entry, label) == getattr(other.slot.entry, label)
                    for label in ("version", "section", "model", "agent", "settings")
                ],
            )

        newest = [its[-1] for its in series if its[-1] not in on_side]
        if newest := [night for night in newest if night.slot.cell in baselines]:
            return [(night, most_like(night)) for night in newest]
        if baselines and all(its[-1] in on_side for its in series):  # only the baseline has come
            return [(night, None) for its in baselines.values() for night in its]
        raise WarehouseError(f"{NEW} has no result in a suite and environment of the baseline.")

    def _never_compared(self, series: Sequence[Series]) -> list[Night]:
        """Return the newest nights of the cells in which job after job found only new entries."""
        by_cell, never_compared = defaultdict(list), []
        for its in series:
            by_cell[its[0].slot.cell].append(its)
        for in_cell in by_cell.values():
            repeated = max((its[-1].last_seen for its in in_cell if its[1:]), default=None)
            lone = [its[0] for its in in_cell if not repeated or its[0].first_seen > repeated]
            lone = [night for night in lone if self._verdicts.get(night.id) != "accepted"]
            if len(times := {night.first_seen for night in lone}) > _MOST_JOBS_WITHOUT_A_COMPARISON:
                never_compared += [night for night in lone if night.first_seen == max(times)]
        return never_compared

    def _fault(self, move: Move) -> tuple[str, str] | None:
        """Return why a night does not pass, in a word and as the rest of a sentence."""
        night, level, test, margin = move.night, move.earlier, move.test, self._gate.margin
        task = self._nights.task_word
        against = level and (
            f"on {level.label}" if level.slot == night.slot else self._nights.entry_name(level)
        )
        if level and not test and night.tasks and night.tasks.isdisjoint(level.tasks):
            other = level.label if level.slot == night.slot else against
            return "not comparable", f"shares no {task} with {other}, so nothing can be compared."
        done, expected = len(night.finished), night.expected
        is_partial = night.is_partial
        if level and (not test or test["paired"]):
            coverage = night.coverage_of(level)
            if coverage.is_partial:
                done, expected, is_partial = coverage.counted, coverage.expected, True
        if is_partial:
            sofar = (
                f" So far it is {move.direction}: {move.figures(task)}." if move.is_worse else ""
            )
            return "incomplete", f"is incomplete: {night.progress(done, expected, task)}.{sofar}"
        if not level:
            return None
        if not test:
            return "not comparable", f"has no scored {task} to compare with {against}."
        if test["is_no_worse"] if margin else not (move.is_worse or test["is_worse_at_worst"]):
            return None
        figures = move.figures(task)
        if move.is_worse:
            return move.direction, f"is {move.direction} than {against}: {figures}."
        if not margin or test["passes_as_scored"]:
            doubt = f"may be worse than {against}, if its unscored or missing {task}s failed"
            return "depends on unscored trials", f"{doubt}: {figures}."
        within = f"is not shown to be within {move.quantity.margin(margin)} of its level"
        advice = margin_advice([test], move.quantity, task)
        return "not shown within the margin", f"{within} ({against}): {figures}.{advice}"

    def _conclude(self, move: Move, never_compared: Sequence[Night]) -> None:
        night, fault, name = move.night, self._fault(move), self._nights.name(move.night)
        if night in never_compared:
            names = {self._nights.entry_name(its[0]) for its in self._nights.series}
            others = sorted(names - {self._nights.entry_name(night)})
            fault = (
                "nothing to compare with",
                f"has nothing to compare with, and nor had {listed(others, 3)}. If these are "
                "nights of one model, give them one name and version, as a label rule does.",
            )
        was_accepted = self._verdicts.get(night.id) == "accepted" and not self._has_grown(night)
        if fault and (self._accept or was_accepted):
            self._verdicts[night.id] = "accepted"
            self._memory.accepted_nights |= {night.id} if night.is_partial else set()
            self._outcomes.append(f"{fault[0]}, accepted")
        elif fault:
            self._verdicts[night.id] = "failed"
            self._outcomes.append(f"{fault[0]}, failed")
        else:
            self._verdicts[night.id] = self._pass(move)
            usual = "no clear change" if move.earlier else "nothing to compare with"
            self._outcomes.append(move.direction or usual)
        if fault and not was_accepted:
            verdict = self._verdicts[night.id]
            self._judged.findings.append(
                GateFinding(f"{name} {fault[1]}", verdict, [night.slot], move)
            )
