"""Paired and unpaired comparisons, their power figures, and Holm's correction."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from warehouse.stats import compare_paired, compare_unpaired, holm

quick = settings(derandomize=True, deadline=None, max_examples=150)
cluster = st.integers(1, 6).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size)))
counts = st.integers(1, 40)
any_clusters = st.dictionaries(cluster, counts, min_size=1, max_size=4)
any_pairs = st.dictionaries(
    st.builds(tuple.__add__, cluster, cluster), counts, min_size=1, max_size=5
)


def pairs(n, only_a, only_b, copies_a=1, copies_b=1):
    return {
        (copies_a, copies_a, 0, copies_b): only_a,
        (0, copies_a, copies_b, copies_b): only_b,
        (0, copies_a, 0, copies_b): n - only_a - only_b,
    }


def episodes(successes, n, copies=1):
    return {(copies, copies): successes, (0, copies): n - successes}


def numbers(result):
    return result._replace(method=None)


def two_sided_mid_p(distribution, observed):
    half = distribution.pmf(observed) / 2
    return 2 * np.minimum(distribution.cdf(observed) - half, distribution.sf(observed) + half)


@pytest.mark.parametrize(
    ("n", "only_a", "only_b", "difference", "low", "high", "p_value"),
    [
        (200, 42, 20, 0.11, 0.0328, 0.1851, 0.00515),
        (200, 29, 48, -0.095, -0.1793, -0.0088, 0.03079),
        (200, 12, 6, 0.03, -0.0135, 0.0729, 0.16707),
        (21, 1, 7, -0.2857, -0.5084, -0.0134, 0.03906),
    ],
)
def test_paired_reference_values(n, only_a, only_b, difference, low, high, p_value):
    result = compare_paired(pairs(n, only_a, only_b))
    assert result[2:5] == pytest.approx((difference, low, high), abs=5e-5)
    assert result.p_value == pytest.approx(p_value, abs=5e-6)
    assert result.method == "paired: Bonett-Price interval, mid-p McNemar test"


def test_mcnemar_agrees_with_scipy():
    for only_a, only_b in product([0, 1, 2, 7, 30, 200_000, 201_000], repeat=2):
        expected = two_sided_mid_p(stats.binom(only_a + only_b, 0.5), only_a)
        assert compare_paired(pairs(10**6, only_a, only_b)).p_value == pytest.approx(expected)


def test_no_discordant_pairs():
    result = compare_paired({(1, 1, 1, 1): 60, (0, 1, 0, 1): 140})
    assert (result.rate_a, result.rate_b, result.difference) == (0.3, 0.3, 0)
    assert (result.p_value, result.needed) == (1, None)
    assert (result.ci_low, result.ci_high) == pytest.approx((-0.01372, 0.01372), abs=5e-6)
    assert 0.03 < result.detectable < 0.045


def test_too_few_scenarios_detect_nothing():
    assert compare_paired(pairs(1, 1, 0)).detectable is None
    assert compare_paired(pairs(4, 4, 0)).detectable is None
    assert compare_paired(pairs(5, 5, 0)).detectable < 1
    assert compare_unpaired(episodes(1, 1), episodes(0, 1)).detectable is None


@pytest.mark.parametrize("copies", [(3, 3), (1, 5)])
@pytest.mark.parametrize("table", [(200, 42, 20), (21, 1, 7), (30, 0, 0)])
def test_paired_identical_copies_change_nothing(table, copies):
    copied = compare_paired(pairs(*table, *copies))
    assert numbers(copied) == pytest.approx(numbers(compare_paired(pairs(*table))))
    assert "scenario averages" in copied.method


def test_every_scenario_weighs_the_same():
    result = compare_paired({(9, 10, 1, 2): 1, (0, 1, 0, 1): 1})
    assert (result.rate_a, result.rate_b, result.difference) == (0.45, 0.25, 0.2)


def test_a_tie_of_fractions_is_exact():
    result = compare_paired({(1, 10, 0, 1): 1, (2, 10, 0, 1): 1, (0, 1, 3, 10): 1})
    assert (result.difference, result.p_value, result.needed) == (0, 1, None)


def test_many_scenarios_with_repeats_approach_the_paired_t_test():
    table = {(3, 3, 1, 3): 330, (1, 3, 2, 3): 500, (0, 3, 3, 3): 200, (3, 3, 0, 3): 190}
    a, b = np.repeat([(key[0] / 3, key[2] / 3) for key in table], list(table.values()), axis=0).T
    expected = stats.ttest_rel(a, b)
    result = compare_paired(table)
    assert result.p_value == pytest.approx(expected.pvalue, rel=0.02)
    assert result[3:5] == pytest.approx(tuple(expected.confidence_interval()), abs=2e-4)


@pytest.mark.parametrize("size_a", [1, 10])
def test_small_gaps_one_way_are_weak_evidence(size_a):
    """A side that solves a tenth of all scenarios meets none among 20 in one study of eight."""
    assert compare_paired({(0, size_a, 1, 10): 20}).p_value > 0.1


@pytest.mark.parametrize("confidence", [0.9, 0.95])
@pytest.mark.parametrize(
    "table",
    [
        (56, 70, 48, 80),
        (0, 10, 0, 20),
        (10, 10, 0, 20),
        (1, 1, 0, 1),
        (1, 49, 30, 400),
        (300_000, 10**6, 301_000, 10**6),
    ],
)
def test_unpaired_agrees_with_statsmodels_and_scipy(table, confidence):
    hits_a, n_a, hits_b, n_b = table
    result = compare_unpaired(episodes(hits_a, n_a), episodes(hits_b, n_b), confidence)
    expected = confint_proportions_2indep(*table, method="newcomb", alpha=1 - confidence)
    assert (result.ci_low, result.ci_high) == pytest.approx(expected)
    null = stats.hypergeom(n_a + n_b, hits_a + hits_b, n_a)
    assert result.p_value == pytest.approx(two_sided_mid_p(null, hits_a))
    assert result.method == "unpaired: Newcombe interval, mid-p Fisher test"


@pytest.mark.parametrize("successes", [0, 7, 30])
def test_unpaired_identical_copies_change_nothing(successes):
    copied = compare_unpaired(episodes(successes, 30, 4), episodes(20, 45, 3))
    plain = compare_unpaired(episodes(successes, 30), episodes(20, 45))
    assert numbers(copied) == pytest.approx(numbers(plain))
    assert "effective sample sizes" in copied.method


def test_unpaired_with_a_million_clusters_is_the_z_test():
    a = {(0, 2): 400_000, (1, 2): 200_000, (2, 2): 400_000}
    b = {(0, 2): 401_000, (1, 2): 200_000, (2, 2): 399_000}
    z = 0.001 / np.sqrt(2 * 0.2 / 10**6)
    assert compare_unpaired(a, b).p_value == pytest.approx(2 * stats.norm.sf(z), rel=1e-3)


def paired_power(n, only_a, only_b):
    discordant, wins = np.tril_indices(n + 1)
    chances = stats.binom.pmf(discordant, n, only_a + only_b)
    chances *= stats.binom.pmf(wins, discordant, only_a / (only_a + only_b))
    kept = chances > 1e-9
    p_values = two_sided_mid_p(stats.binom(discordant[kept], 0.5), wins[kept])
    return chances[kept][p_values < 0.05].sum()


def unpaired_power(n, rate_a, rate_b):
    a, b = np.indices((n + 1, n + 1))
    chances = stats.binom.pmf(a, n, rate_a) * stats.binom.pmf(b, n, rate_b)
    kept = chances > 1e-5
    p_values = two_sided_mid_p(stats.hypergeom(2 * n, (a + b)[kept], n), a[kept])
    return chances[kept][p_values < 0.05].sum()


@pytest.mark.parametrize("table", [(200, 42, 20), (200, 12, 4), (21, 7, 1), (50, 2, 0)])
def test_paired_planning_figures_have_about_80_percent_power(table):
    n, only_a, only_b = table
    result = compare_paired(pairs(*table))
    assert 0.77 < paired_power(result.needed, only_a / n, only_b / n) < 0.9
    gap = result.detectable
    discordance = max((only_a + only_b) / n, gap)
    assert 0.77 < paired_power(n, (discordance + gap) / 2, (discordance - gap) / 2) < 0.92


@pytest.mark.parametrize("table", [(20, 12, 6), (100, 12, 3), (60, 36, 24)])
def test_unpaired_planning_figures_have_about_80_percent_power(table):
    n, hits_a, hits_b = table
    result = compare_unpaired(episodes(hits_a, n), episodes(hits_b, n))
    assert 0.77 < unpaired_power(result.needed, hits_a / n, hits_b / n) < 0.9
    pooled, half = (hits_a + hits_b) / (2 * n), result.detectable / 2
    assert 0.77 < unpaired_power(n, pooled + half, pooled - half) < 0.9


def assert_coherent(result, swapped, scenarios):
    assert -1 <= result.ci_low <= result.difference <= result.ci_high <= 1
    assert 0 <= result.p_value <= 1
    assert result.detectable is None or 0 < result.detectable <= 1
    assert (result.needed is None) == (result.difference == 0)
    if result.difference and (result.p_value >= 0.05 or result.ci_low <= 0 <= result.ci_high):
        assert result.needed > scenarios
    mirrored = (-result.difference, -result.ci_high, -result.ci_low, result.p_value)
    assert swapped[2:6] == pytest.approx(mirrored)
    assert (swapped.detectable or 0) == pytest.approx(result.detectable or 0, rel=1e-5)


@quick
@given(any_pairs)
def test_paired_results_are_coherent(table):
    swapped = {key[2:] + key[:2]: count for key, count in table.items()}
    assert_coherent(compare_paired(table), compare_paired(swapped), sum(table.values()))


@quick
@given(any_clusters, any_clusters)
def test_unpaired_results_are_coherent(a, b):
    scenarios = min(sum(a.values()), sum(b.values()))
    assert_coherent(compare_unpaired(a, b), compare_unpaired(b, a), scenarios)


@pytest.mark.parametrize("empty", [{}, {(1, 1, 0, 1): 0}])
def test_paired_needs_a_scenario(empty):
    with pytest.raises(ValueError, match="shared scenario"):
        compare_paired(empty)


def test_unpaired_needs_both_sides():
    with pytest.raises(ValueError, match="each side"):
        compare_unpaired(episodes(1, 2), {})


def test_impossible_pairs_are_refused():
    with pytest.raises(ValueError, match="3 of 2"):
        compare_paired({(0, 1, 3, 2): 1})


def test_holm_keeps_the_order_given():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([]) == []


@pytest.mark.parametrize("p_values", [[0.2], [0.5, 0.5, 0.01], [1, 0, 0.02, 0.021, 0.4, 1e-9]])
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(list(multipletests(p_values, method="holm")[1]))


@pytest.mark.parametrize("value", [-0.1, 1.1, float("nan")])
def test_holm_refuses_what_is_no_probability(value):
    with pytest.raises(ValueError, match="between 0 and 1"):
        holm([0.5, value])
