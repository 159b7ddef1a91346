"""The live interval and test, with a look after every task. A run errs if any of its looks does."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from simulate_studies import CONFIDENCE, Check, Result

from warehouse.stats.anytime import GAPS, RATES, Range, decisive_evidence, evidence_of, log_gains

DRAWS = 2000
TASKS = 400
MARGIN = 0.05


def _ever_above(values: np.ndarray, mean: float, low: float, step: int = 1) -> np.ndarray:
    """Whether each run, which is a row of values, rules out `mean` from below at some look."""
    evidence = evidence_of(log_gains(values, mean, low).cumsum(1)[:, step - 1 :: step])
    return (evidence >= decisive_evidence(CONFIDENCE)).any(1)


def _ever_missed(values: np.ndarray, mean: float, limits: Range, step: int = 1) -> float:
    above = _ever_above(values, mean, limits[0], step)
    return float((above | _ever_above(-values, -mean, -limits[1], step)).mean())


def _gaps(rng: np.random.Generator, discordance: float, gap: float) -> np.ndarray:
    chances = [(discordance - gap) / 2, 1 - discordance, (discordance + gap) / 2]
    return rng.choice([-1.0, 0.0, 1.0], (DRAWS, TASKS), p=chances)


def live_rates(rng: np.random.Generator) -> Iterator[Result]:
    """Successes, and scores that lie near 0 and 1."""
    for rate, is_graded in product((0.02, 0.1, 0.4), (False, True)):
        shape = DRAWS, TASKS
        values = rng.beta(rate, 1 - rate, shape) if is_graded else rng.binomial(1, rate, shape)
        design = f"n={TASKS} {rate:.0%}" + " scores" * is_graded
        yield Result(Check("Live rate"), design, TASKS, _ever_missed(values, rate, RATES))


def live_gaps(rng: np.random.Generator) -> Iterator[Result]:
    """Equal sides, sides 5 points apart, and whole rounds of two cells whose gaps cancel."""
    test = Check("Live gap", is_test=True)
    for discordance in (0.06, 0.35, 0.6):
        design = f"n={TASKS} discordant={discordance:.0%}"
        yield Result(test, design, TASKS, _ever_missed(_gaps(rng, discordance, 0), 0, GAPS))
        behind = _gaps(rng, discordance, -MARGIN)
        yield Result(Check("Live gap"), design, TASKS, _ever_missed(behind, -MARGIN, GAPS))
        passed = float(_ever_above(behind, -MARGIN, GAPS[0]).mean())
        yield Result(Check("Live margin", is_test=True), design, TASKS, passed)
    rounds = _gaps(rng, 0.35, 0.105)
    rounds[:, 1::2] *= -1
    yield Result(test, f"n={TASKS} two cells", TASKS, _ever_missed(rounds, 0, GAPS, step=2))
