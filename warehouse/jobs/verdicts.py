"""What a gate has found, and the words that all kinds of gate share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from warehouse.jobs.memory import NightVerdict
from warehouse.jobs.moved_rates import Move
from warehouse.output.columns import Row
from warehouse.output.rounding import Quantity
from warehouse.output.table import Table
from warehouse.reports.changes import TrialFilter


class GateFinding(NamedTuple):
    """A sentence of a gate. `subjects` stand for the entries and cells that it is about."""

    text: str
    verdict: NightVerdict
    subjects: Sequence[object] = ("",)
    move: Move | None = None


@dataclass
class JudgedGate:
    """`key` is what the job remembers the gate by, and `name` is what people read.

    The rows of `table` are the `moves`. A gate between two named sides has `links` instead.
    """

    key: str
    name: str
    findings: list[GateFinding] = field(default_factory=list)
    table: Table | None = None
    moves: list[Move] = field(default_factory=list)
    links: list[TrialFilter | None] = field(default_factory=list)

    @property
    def failures(self) -> list[GateFinding]:
        return [each for each in self.findings if each.verdict == "failed"]

    @property
    def failure_keys(self) -> list[str]:
        return [key_of((self.key, its)) for each in self.failures for its in each.subjects]


def key_of(subject: object) -> str:
    """Return a digest. A report's folder holds these keys, so they must give no name away."""
    return blake2b(ascii(subject).encode(), digest_size=8).hexdigest()


def margin_advice(tests: Sequence[Row], quantity: Quantity, task_word: str) -> str:
    """Say what would help a candidate that misses the margin only for want of tasks."""
    missed = [test for test in tests if not test["is_no_worse"]]
    if not (missed and quantity.is_fraction) or any(
        test["verdict"] == "b_better" or not test["n"] or test["ci_low"] > -test["margin"]
        for test in missed
    ):
        return ""
    least = math.floor(-100 * min(test["ci_low"] for test in missed)) + 1
    return (
        f" Nor is it shown to be worse: these {task_word}s can only show a margin of {least} "
        f"points. Run more {task_word}s, widen the margin, or leave it out."
    )
