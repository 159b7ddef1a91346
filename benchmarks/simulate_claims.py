"""The error rates of totals, ranks, replicates, checkpoints, pass@k, margins and the SQL views."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from math import prod
from types import SimpleNamespace
from typing import cast

import numpy as np
from numpy.random import Generator
from simulate_designs import (
    Floats,
    Population,
    SimulatedModel,
    binomial,
    clusters_of,
    likely,
    pairs_of,
)
from simulate_studies import ALPHA, BATCH, CONFIDENCE, Check, Result, drawn_gaps, sample

from warehouse.stats import clopper_pearson, estimate_rate, wilson
from warehouse.stats.all_pairs import CellPairs, TaskResults, rank_ranges, total_differences
from warehouse.stats.checkpoints import selection_confidence
from warehouse.stats.distributions import normal_critical
from warehouse.stats.margins import tango, wins_and_losses
from warehouse.stats.replicates import (
    paired_replicates,
    replicated_rate,
    runs_differ_p_value,
    unpaired_replicates,
)
from warehouse.stats.scores import estimate_mean, pass_scores
from warehouse.stats.totals import estimate_total

CRITICAL = normal_critical(CONFIDENCE)
SIZES = (20, 60, 200)
RATES = (0.02, 0.1, 0.4)
CELL_SIZES = ((20, 20), (20, 200), (60, 200), (200, 200))
SLOW_DRAWS = 3000  # the most draws for a design whose method takes one draw at a time


def _misses(low: float | None, truth: float, high: float | None) -> bool:
    assert low is not None and high is not None
    return not low <= truth <= high


def totals(rng: Generator) -> Iterator[Result]:
    """All likely counts of two cells that weigh the same."""

    @cache
    def interval(*cells: tuple[int, int]) -> tuple[float | None, float | None]:
        found = estimate_total([{(1, 1): k, (0, 1): n - k} for k, n in cells], [0.5, 0.5])
        return found.ci_low, found.ci_high

    for sizes, rates in product(CELL_SIZES, product(RATES, RATES)):
        error = 0.0
        for counts in product(*map(likely, map(binomial, sizes, rates))):
            low, high = interval(*((k, n) for (k, _), n in zip(counts, sizes, strict=True)))
            error += prod(chance for _, chance in counts) * _misses(low, sum(rates) / 2, high)
        yield Result(Check("Total"), f"n={sizes} rates={rates}", min(sizes), error)


def total_gaps(rng: Generator) -> Iterator[Result]:
    """Two totals, of which some are equal although their cells differ in opposite directions."""
    draws = 20_000

    def cell(n: int, a: float, b: float, is_paired: bool) -> CellPairs:
        both = 0.5 * min(a, b) + 0.5 * a * b if is_paired else a * b
        shares = [a - both, b - both, both, 1 - a - b + both]
        only_a, only_b, solved, _ = rng.multinomial(n, shares, draws).T
        discordant = only_a + only_b
        drawn = SimpleNamespace(
            a=np.arange(draws),
            b=np.arange(draws) + draws,
            is_paired=np.full(draws, is_paired),
            gaps=np.array([np.full(draws, n), only_a - only_b, *[discordant] * 3]),
            rates=np.concatenate([only_a + solved, only_b + solved]) / n,
            sizes=np.full(2 * draws, n),
            difference=(only_a - only_b) / n,
        )
        return cast(CellPairs, drawn)

    designs = [((r, r), (r, r)) for r in RATES]
    designs += [((0.5, 0.3), (0.3, 0.5)), ((0.1, 0.02), (0.02, 0.1)), ((0.5, 0.4), (0.3, 0.1))]
    for sizes, (of_a, of_b), is_paired in product(CELL_SIZES, designs, (True, False)):
        cells = [cell(*each, is_paired) for each in zip(sizes, of_a, of_b, strict=True)]
        found, truth = total_differences(cells, [0.5, 0.5]), (sum(of_a) - sum(of_b)) / 2
        name = "Difference of totals" + ("" if is_paired else ", unpaired")
        error = float((abs(found.centre - truth) > CRITICAL * found.standard_error).mean())
        design = f"n={sizes} {of_a} vs {of_b}"
        yield Result(Check(name), design, min(sizes), error)
        if not truth:
            rejected = float((found.p_values() < ALPHA).mean())
            yield Result(Check(name, is_test=True), design, min(sizes), rejected)


def ranks(rng: Generator) -> Iterator[Result]:
    """The share of columns of equal models in which any rank range is not the whole column."""

    def batch(models: int, n: int, rate: float) -> list[float]:
        model, task = np.indices((models, n)).reshape(2, -1)
        found = 0
        for successes in rng.binomial(1, rate, (BATCH, models * n)):
            results = TaskResults(model, task, successes, np.ones_like(task))
            pairs = CellPairs(results, models, CONFIDENCE)
            found += rank_ranges(pairs, pairs.difference, pairs.p_values(), CONFIDENCE)[0].max() > 1
        return [found / BATCH]

    for design in ((3, 200, 0.4), (7, 200, 0.4), (12, 200, 0.4), (12, 20, 0.4), (7, 200, 0.05)):
        for check, error in sample([Check("Ranks", True)], partial(batch, *design), SLOW_DRAWS):
            yield Result(check, "{} models n={} {:.0%}".format(*design), design[1], error)


def _seeds(rng: Generator, difficulty: Floats, count: int, rate: float, spread: float) -> Floats:
    """Draw, for each row of `difficulty`, seeds whose true rates have this standard deviation.

    Half of a seed's results follow the task's difficulty, and the rest are its own luck.
    """
    draws, n = difficulty.shape
    weight = rate * (1 - rate) / max(spread, 1e-6) ** 2 - 1
    rates = rng.beta(rate * weight, (1 - rate) * weight, (draws, count, 1))
    is_own, luck = rng.random((2, draws, count, n))
    return (np.where(is_own < 0.5, luck, difficulty[:, None]) < rates).astype(float)


def replicates(rng: Generator) -> Iterator[Result]:
    """Seeds against equally unstable seeds, against stable ones, and against a fixed baseline."""

    def batch(n: int, rate: float, a: tuple[int, float], b: tuple[int, float]) -> list[float]:
        difficulty = rng.random((BATCH, n))
        sides = (_seeds(rng, difficulty, count, rate, spread) for count, spread in (a, b))
        found = map(paired_replicates, *sides)
        return [sum(abs(its.value) > its.half_width(CONFIDENCE) for its in found) / BATCH]

    for n, rate, count in product((20, 200), (0.05, 0.4), (2, 3, 5)):
        unstable, stable = (count, 0.05), (count, 0.0)
        for name, a, b in (
            ("Replicates", unstable, unstable),
            ("Replicates", stable, stable),
            ("Replicates, one side unstable", unstable, stable),
            ("Replicates, fixed baseline", unstable, (1, 0.0)),
        ):
            checks = [Check(name)]
            for check, error in sample(checks, partial(batch, n, rate, a, b), SLOW_DRAWS):
                yield Result(check, f"n={n} {rate:.0%} {count} seeds sd={a[1]}", n, error)


def replicated_rates(rng: Generator) -> Iterator[Result]:
    """The mean of three seeds, and its difference from a fixed baseline on other tasks."""

    def batch(n: int, rate: float, spread: float) -> list[float]:
        errors = [0.0, 0.0]
        seeds = _seeds(rng, rng.random((BATCH, n)), 3, rate, spread)
        for scores, other in zip(seeds, rng.binomial(1, rate, (BATCH, 1, n)), strict=True):
            counts = np.bincount(scores.sum(axis=0).astype(int)).tolist()
            pooled = estimate_rate({(k, 3): count for k, count in enumerate(counts)})
            found = replicated_rate(scores, pooled, CONFIDENCE)
            gap = unpaired_replicates(scores, other.astype(float))
            errors[0] += _misses(found.ci_low, rate, found.ci_high) / BATCH
            errors[1] += (abs(gap.value) > gap.half_width(CONFIDENCE)) / BATCH
        return errors

    checks = [Check("Mean of replicates"), Check("Replicates, unpaired")]
    for n, rate, spread in product((20, 200), (0.05, 0.4), (0.0, 0.05)):
        for check, error in sample(checks, partial(batch, n, rate, spread), SLOW_DRAWS):
            yield Result(check, f"n={n} {rate:.0%} 3 seeds sd={spread}", n, error)


def unequal_runs(rng: Generator) -> Iterator[Result]:
    """How often equal runs draw the warning that they differ."""

    def batch(n: int, rate: float, count: int) -> list[float]:
        scores = _seeds(rng, rng.random((BATCH, n)), count, rate, 0)
        leads = (scores - scores.mean(axis=1, keepdims=True)).sum(axis=2).tolist()
        variances = scores.var(axis=1).sum(axis=1).tolist()
        runs = ([(x, v) for x in its] for its, v in zip(leads, variances, strict=True) if v)
        return [sum(runs_differ_p_value(its) < ALPHA for its in runs) / BATCH]

    for n, rate, count in product((20, 200), (0.05, 0.4), (2, 3, 10)):
        for check, error in sample([Check("Runs differ", True)], partial(batch, n, rate, count)):
            yield Result(check, f"n={n} {rate:.0%} {count} runs", n, error)


def best_checkpoint(rng: Generator) -> Iterator[Result]:
    """The best of equal, independent checkpoints, which is where selection flatters most."""
    for n, rate, count in product(SIZES, RATES, (2, 5, 20)):
        strict = selection_confidence(CONFIDENCE, count)
        error = sum(
            chance * _misses(clopper_pearson(k, n, strict)[0], rate, clopper_pearson(k, n)[1])
            for k, chance in likely(np.diff(binomial(n, rate).cumsum() ** count, prepend=0))
        )
        yield Result(Check("Best checkpoint"), f"n={n} {rate:.0%} best of {count}", n, error)


def pass_rates(rng: Generator) -> Iterator[Result]:
    """pass@3 and pass^3 from three or five trials of each task."""

    def batch(tasks: Population[float], n: int) -> list[float]:
        truth = sum(score * chance for score, chance in tasks.probabilities.items())
        found = map(estimate_mean, tasks.draw(n, BATCH, rng))
        return [sum(_misses(its.ci_low, truth, its.ci_high) for its in found) / BATCH]

    for rate, icc, repeats, needs_all in product(RATES, (0.0, 0.4), "35", (False, True)):
        side = SimulatedModel(rate, icc, repeats)
        chances: Counter[float] = Counter()
        for cluster, chance in clusters_of(side).probabilities.items():
            [score] = pass_scores({cluster: 1}, 3, needs_all=needs_all)
            chances[score] += chance  # type: ignore[assignment]
        for n in (20, 200):
            tasks = Population[float](dict(chances))
            for check, error in sample([Check("pass@k and pass^k")], partial(batch, tasks, n)):
                yield Result(check, f"n={n} {side} pass{'^' if needs_all else '@'}3", n, error)


def margins(rng: Generator) -> Iterator[Result]:
    """How often a candidate that is worse by exactly the margin passes. It should be 2.5%."""

    def batch(pairs: Population[tuple[int, int, int, int]], n: int, margin: float) -> list[float]:
        found = (tango(*wins_and_losses(gaps), n, margin) for gaps in drawn_gaps(pairs, n, rng))
        return [sum(z > CRITICAL for z in found) / BATCH]

    for n, rate, margin in product(SIZES, RATES, (0.02, 0.05, 0.1)):
        for shared in (0, 0.5, 0.9):
            wins = (1 - shared) * rate * (1 - rate - margin)
            discordance = 2 * wins + margin
            error = sum(
                chance * split * (tango(won, discordant - won, n, margin) > CRITICAL)
                for discordant, chance in likely(binomial(n, discordance))
                for won, split in likely(binomial(discordant, wins / discordance))
            )
            design = f"n={n} {rate:.0%} margin={margin} shared={shared}"
            yield Result(Check("Tango", is_test=True), design, n, error)
        a, b = SimulatedModel(rate, 0.4, "3"), SimulatedModel(rate + margin, 0.4, "1")
        checks = [Check("Tango, repeats", is_test=True)]
        for check, error in sample(checks, partial(batch, pairs_of(a, b, 0.5), n, margin)):
            yield Result(check, f"n={n} {a} vs {b}", n, error)


def view_bounds(rng: Generator) -> Iterator[Result]:
    """Wilson's interval at the size that the macro `success_rates` gives it."""

    def batch(side: SimulatedModel, population: Population[tuple[int, int]], n: int) -> list[float]:
        terms = [(k, size, size**2) for k, size in population.probabilities]
        missed = 0
        for successes, trials, squares in population.sums(terms, n, BATCH, rng):
            low, high = wilson(successes * trials / squares, trials**2 / squares)
            missed += _misses(low, side.rate, high)
        return [missed / BATCH]

    for fields in product(RATES, (0.4, 1.0), ("3", "1-4", "1or10")):
        side = SimulatedModel(*fields)
        population = clusters_of(side)
        for n in SIZES:
            for check, error in sample(
                [Check("Wilson, views")], partial(batch, side, population, n)
            ):
                yield Result(check, f"n={n} {side}", n, error)
