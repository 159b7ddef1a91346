"""The one rule for when a difference is a finding."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from warehouse.stats.multiplicity import holm
from warehouse.stats.pair_tests import PairTest

Verdict = Literal["a_better", "b_better", "inconclusive"]


class Judgement(NamedTuple):
    """What one test of a family shows.

    `rests_on_unscored` says that it would be a finding, but for the trials that have no score.
    """

    p_adjusted: float
    verdict: Verdict
    rests_on_unscored: bool = False


def judge(
    tests: Sequence[PairTest],
    confidence: float,
    at_worst: Callable[[int, bool], PairTest] | None = None,
    untested: int = 0,
    rate_gaps: Sequence[float] = (),
    sign: int = 1,
) -> list[Judgement]:
    """Judge a family of tests, with Holm's correction. `untested` counts its further members.

    A finding needs both the test and the interval, and it must not depend on unscored trials.
    `at_worst(n, is_a)` repeats test n with the unscored trials of one side failing, which is A if
    `is_a`, and those of the other side succeeding. Where the rates weigh the trials in another way
    than the tests do, `rate_gaps` has A's rate minus B's, and a finding must not oppose it. `sign`
    is -1 if less is better.
    """
    adjusted, verdicts = _verdicts(tests, confidence, untested, sign)
    for n, gap in enumerate(rate_gaps):
        if gap * tests[n].difference <= 0:
            verdicts[n] = "inconclusive"
    at_their_worst = verdicts
    if at_worst:
        worst = [
            test if verdict == "inconclusive" else at_worst(n, verdict == "a_better")
            for n, (test, verdict) in enumerate(zip(tests, verdicts, strict=True))
        ]
        _, at_their_worst = _verdicts(worst, confidence, untested, sign)
    return [
        Judgement(p, verdict)
        if verdict in (at_its_worst, "inconclusive")
        else Judgement(p, "inconclusive", rests_on_unscored=True)
        for p, verdict, at_its_worst in zip(adjusted, verdicts, at_their_worst, strict=True)
    ]


def _verdicts(
    tests: Sequence[PairTest], confidence: float, untested: int, sign: int
) -> tuple[list[float], list[Verdict]]:
    adjusted = holm((test.p_value for test in tests), untested)
    verdicts: list[Verdict] = []
    for (difference, low, high, _), p in zip(tests, adjusted, strict=True):
        if p < 1 - confidence and min(difference, low) > 0:
            verdicts.append("a_better" if sign > 0 else "b_better")
        elif p < 1 - confidence and max(difference, high) < 0:
            verdicts.append("b_better" if sign > 0 else "a_better")
        else:
            verdicts.append("inconclusive")
    return adjusted, verdicts
