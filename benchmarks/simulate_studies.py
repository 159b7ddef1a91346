"""Each method's error rate in each design: enumerated without repeats, sampled with them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import product
from math import sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np
from simulate_designs import Population, SimulatedModel, binomial, clusters_of, likely, pairs_of

from warehouse.stats import clopper_pearson, estimate_rate, wilson
from warehouse.stats.paired import GapSums, bonett_price, paired_p_value, sum_gaps
from warehouse.stats.rates import SampleSummary
from warehouse.stats.sample import ClusterSums, Proportion
from warehouse.stats.unpaired import fisher, newcombe

CONFIDENCE = 0.95
ALPHA = 0.05
INTERVAL_BAR = 0.07
TEST_BAR = 0.06
POWER_BAR = 0.3
BATCH = 1000
MOST_DRAWS = 20_000
SLOW_BATCH = 250  # for the methods that take a millisecond for each draw
MOST_SLOW_DRAWS = 3000

SIZES = (*range(20, 31), 35, 40, 50, 75, 100, 200, 400)
RATES = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6)
SAMPLED_SIZES = (20, 27, 60, 400)
SAMPLED_RATES = (0.02, 0.1, 0.3, 0.6)
SAMPLED_RATE_PAIRS = (
    *((rate, rate) for rate in SAMPLED_RATES),
    (0.1, 0.02),
    (0.6, 0.3),
    (0.6, 0.02),
)
CORRELATIONS = ((0.0, 0.0), (0.4, 0.4), (1.0, 1.0), (1.0, 0.0))

Answer = tuple[float, float, float]
"""The ends of an interval and a p-value."""


class Check(NamedTuple):
    """An interval or a test."""

    name: str
    is_test: bool = False
    is_power: bool = False  # its errors are true differences that were not shown

    @property
    def bar(self) -> float:
        """The highest share of wrong answers that it may give."""
        if self.is_power:
            return POWER_BAR
        return TEST_BAR if self.is_test else INTERVAL_BAR


class Result(NamedTuple):
    """How often an interval missed the truth, or a test rejected a true null, in one design."""

    check: Check
    design: str
    n: int
    """The number of scenarios, on the smaller side if they differ."""
    error: float


def plain_rates(rng: np.random.Generator) -> Iterator[Result]:
    """Every n from 20 to 400 at every whole percent from 2 to 60."""
    for name, interval in (("Clopper-Pearson", clopper_pearson), ("Wilson", wilson)):
        for n, rate, error in _binomial_errors(partial(interval, confidence=CONFIDENCE)):
            yield Result(Check(name), f"n={n} {rate:.0%}", n, error)


def nested_paired(rng: np.random.Generator) -> Iterator[Result]:
    """The same grid for the lead of a side that solves everything the other does."""

    def interval(only_a: int, n: int) -> tuple[float, float]:
        return bonett_price(sum_gaps({(1, 1, 0, 1): only_a, (0, 1, 0, 1): n - only_a}), CONFIDENCE)

    for n, lead, error in _binomial_errors(interval):
        yield Result(Check("Bonett-Price, nested sides"), f"n={n} lead={lead:.0%}", n, error)


def plain_paired(rng: np.random.Generator) -> Iterator[Result]:
    """All counts of discordant scenarios, from unrelated sides to nearly nested ones."""

    @cache
    def answer(n: int, only_a: int, only_b: int) -> Answer:
        ties = n - only_a - only_b
        return _paired(sum_gaps({(1, 1, 0, 1): only_a, (0, 1, 1, 1): only_b, (0, 1, 0, 1): ties}))

    for n, (a, b), shared in product(SIZES, _rate_pairs(), (0, 0.5, 0.9)):
        both = shared * b + (1 - shared) * a * b
        discordance = a + b - 2 * both
        outcomes = [
            (chance * split, answer(n, only_a, discordant - only_a))
            for discordant, chance in likely(binomial(n, discordance))
            for only_a, split in likely(binomial(discordant, (a - both) / discordance))
        ]
        errors = _comparison_errors(outcomes, a - b)
        design = f"n={n} {a:.0%} vs {b:.0%} shared={shared}"
        for check, error in zip(_checks("Bonett-Price", "mid-p McNemar"), errors, strict=False):
            yield Result(check, design, n, error)


def plain_unpaired(rng: np.random.Generator) -> Iterator[Result]:
    """All pairs of success counts, for equal and very unequal sides."""

    @cache
    def answer(hits_a: int, n_a: int, hits_b: int, n_b: int) -> Answer:
        return _unpaired(Proportion(hits_a / n_a, n_a), Proportion(hits_b / n_b, n_b))

    sizes = sorted({pair for n in SIZES for pair in ((n, n), (n, 400), (400, n))})
    for (n_a, n_b), (a, b) in product(sizes, _rate_pairs()):
        outcomes = [
            (chance_a * chance_b, answer(hits_a, n_a, hits_b, n_b))
            for (hits_a, chance_a), (hits_b, chance_b) in product(
                likely(binomial(n_a, a)), likely(binomial(n_b, b))
            )
        ]
        errors = _comparison_errors(outcomes, a - b)
        design = f"n={n_a},{n_b} {a:.0%} vs {b:.0%}"
        for check, error in zip(_checks("Newcombe", "mid-p Fisher"), errors, strict=False):
            yield Result(check, design, min(n_a, n_b), error)


def repeated_rates(rng: np.random.Generator) -> Iterator[Result]:
    """One rate as the commands give it, which is the mean of the tasks' means."""

    def batch(side: SimulatedModel, population: Population[tuple[int, int]], n: int) -> list[float]:
        drawn = list(drawn_summaries(population, n, rng))
        return [
            fmean(misses(its.interval(CONFIDENCE, method), side.rate) for its in drawn)
            for method in ("exact", "wilson")
        ]

    checks = [Check(f"{name}, repeats") for name in ("Clopper-Pearson", "Wilson")]
    for fields in product(SAMPLED_RATES, (0.0, 0.4, 0.8, 1.0), ("3", "10", "1-4", "1or10")):
        side = SimulatedModel(*fields)
        population = clusters_of(side)
        for n in SAMPLED_SIZES:
            for check, error in sample(checks, partial(batch, side, population, n)):
                yield Result(check, f"n={n} {side}", n, error)


def pooled_rates(rng: np.random.Generator) -> Iterator[Result]:
    """Successes over episodes, as `evals` gives them. With equal repeats that is the rate above."""

    def batch(side: SimulatedModel, population: Population[tuple[int, int]], n: int) -> list[float]:
        found = map(estimate_rate, population.draw(n, BATCH, rng))
        return [fmean(misses((its.ci_low, its.ci_high), side.rate) for its in found)]

    checks = [Check("Successes over episodes")]
    for fields in product(SAMPLED_RATES, (0.0, 0.4, 1.0), ("1-4", "1or10")):
        side = SimulatedModel(*fields)
        population = clusters_of(side)
        for n in SAMPLED_SIZES:
            for check, error in sample(checks, partial(batch, side, population, n)):
                yield Result(check, f"n={n} {side}", n, error)


def repeated_paired(rng: np.random.Generator) -> Iterator[Result]:
    """Shared scenarios, with sides that differ in their repeats and in how much those agree."""

    def batch(pairs: Population[tuple[int, int, int, int]], n: int, truth: float) -> list[float]:
        outcomes = [(1 / BATCH, _paired(gaps)) for gaps in drawn_gaps(pairs, n, rng)]
        return _comparison_errors(outcomes, truth)

    checks = _checks("Bonett-Price, repeats", "Paired test, repeats")
    for a, b in _sides([("3", "3"), ("10", "10"), ("1", "5"), ("30", "1"), ("1or10", "1-4")]):
        pairs = pairs_of(a, b, shared=0.5)
        for n in SAMPLED_SIZES:
            for check, error in sample(checks, partial(batch, pairs, n, a.rate - b.rate)):
                yield Result(check, f"n={n} {a} vs {b}", n, error)


def repeated_unpaired(rng: np.random.Generator) -> Iterator[Result]:
    """Separate scenarios, with the same kinds of sides."""
    population = cache(clusters_of)

    def draw(side: SimulatedModel, n: int) -> Iterator[Proportion]:
        return (its.proportion(CONFIDENCE) for its in drawn_summaries(population(side), n, rng))

    def batch(a: SimulatedModel, n_a: int, b: SimulatedModel, n_b: int) -> list[float]:
        outcomes = [(1 / BATCH, answer) for answer in map(_unpaired, draw(a, n_a), draw(b, n_b))]
        return _comparison_errors(outcomes, a.rate - b.rate)

    checks = _checks("Newcombe, repeats", "mid-p Fisher, repeats")
    sides = _sides([("3", "3"), ("10", "10"), ("1or10", "1-4")])
    for (a, b), (n_a, n_b) in product(sides, [(20, 20), (60, 60), (400, 400), (200, 20)]):
        for check, error in sample(checks, partial(batch, a, n_a, b, n_b)):
            yield Result(check, f"n={n_a},{n_b} {a} vs {b}", min(n_a, n_b), error)


def _binomial_errors(
    interval: Callable[[int, int], tuple[float, float]],
) -> Iterator[tuple[int, float, float]]:
    """Each n and rate, with the chance that the interval of a binomial count misses that rate."""
    rates = np.arange(2, 61)[:, None] / 100
    for n in range(20, 401):
        k = np.arange(n + 1)
        chances = binomial(n, 0.5) * (2 * rates) ** k * (2 - 2 * rates) ** (n - k)
        low, high = np.array([interval(hits, n) for hits in range(n + 1)]).T
        errors = (chances * ((rates < low) | (rates > high))).sum(axis=1)
        for rate, error in zip(rates.ravel().tolist(), errors.tolist(), strict=True):
            yield n, rate, error


def misses(limits: tuple[float, float], truth: float) -> bool:
    return not limits[0] <= truth <= limits[1]


def drawn_summaries(
    tasks: Population[tuple[int, int]], n: int, rng: np.random.Generator
) -> Iterator[SampleSummary]:
    """A batch of draws of n tasks, from the same sums that the commands take from SQL."""
    terms = [(size, k / size, (k / size) ** 2, 1 / size) for k, size in tasks.probabilities]
    for trials, *sums in tasks.sums(terms, n, BATCH, rng):
        yield SampleSummary(ClusterSums.of_tasks(n, round(trials), *sums))


def drawn_gaps(
    pairs: Population[tuple[int, int, int, int]], n: int, rng: np.random.Generator
) -> Iterator[GapSums]:
    """A batch of draws of n shared scenarios."""
    terms = [sum_gaps({outcome: 1})[1:5] for outcome in pairs.probabilities]
    return (GapSums(n, *sums) for sums in pairs.sums(terms, n, BATCH, rng))


def _paired(gaps: GapSums) -> Answer:
    return (*bonett_price(gaps, CONFIDENCE), paired_p_value(gaps))


def _unpaired(a: Proportion, b: Proportion) -> Answer:
    return (*newcombe(a, b, CONFIDENCE), fisher(a, b))


def _checks(interval: str, test: str) -> list[Check]:
    return [Check(interval), Check(test, is_test=True)]


def _rate_pairs() -> list[tuple[float, float]]:
    return [(a, b) for a, b in product(RATES, RATES) if a >= b]


def _sides(repeats: Iterable[tuple[str, str]]) -> Iterator[tuple[SimulatedModel, SimulatedModel]]:
    for rates, correlations, counts in product(SAMPLED_RATE_PAIRS, CORRELATIONS, repeats):
        a, b = map(SimulatedModel, rates, correlations, counts)
        yield a, b


def _comparison_errors(outcomes: list[tuple[float, Answer]], truth: float) -> list[float]:
    """The chance that the interval misses and, if the null is true, that the test rejects it."""
    missed = sum(chance for chance, (low, high, _) in outcomes if not low <= truth <= high)
    if truth:
        return [missed]
    return [missed, sum(chance for chance, (_, _, p_value) in outcomes if p_value < ALPHA)]


def sample(
    checks: list[Check],
    batch: Callable[[], list[float]],
    most_draws: int = MOST_DRAWS,
    batch_size: int = BATCH,
) -> list[tuple[Check, float]]:
    """Draw batches until every error is 1.5 standard errors under its bar, or draws run out."""
    batches = []
    while True:
        batches.append(batch())
        draws = len(batches) * batch_size
        errors = list(zip(checks, np.mean(batches, axis=0).tolist(), strict=False))
        if draws >= most_draws or all(
            error < check.bar - 1.5 * sqrt(check.bar * (1 - check.bar) / draws)
            for check, error in errors
        ):
            return errors


sample_slowly = partial(sample, most_draws=MOST_SLOW_DRAWS, batch_size=SLOW_BATCH)
