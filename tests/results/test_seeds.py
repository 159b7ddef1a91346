"""Replicates, learning curves, margins and pass@k, on synthetic tables of results."""

import csv
import math

import numpy as np
import pytest
from scipy import stats
from support import cli

from warehouse import Warehouse
from warehouse.errors import UsageError

TASKS = 100
# The tasks that each run solves are the first so many. A run is named MODEL-sSEED-STEP.
SOLVED = {
    "base": 30,
    "twin": 30,
    **{f"tuned-s{seed}-100": solved for seed, solved in enumerate((56, 28, 34))},
    **{f"tuned-s{seed}-20": solved for seed, solved in enumerate((30, 31, 29))},
    **{f"tuned-s{seed}-1000": solved for seed, solved in enumerate((70, 71, 72))},
}
SEEDS = "model=tuned,tag.step=100"


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    with open(folder / "results.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["run", "model", "task", "success"])
        for run, solved in SOLVED.items():
            writer.writerows(
                (run, run.split("-")[0], f"t{n}", int(n < solved)) for n in range(TASKS)
            )
        writer.writerows(("holes", "holes", f"t{n}", 1 if n < 50 else "") for n in range(TASKS))
    wh = Warehouse(folder / "wh.duckdb")
    wh.ingest(folder / "results.csv")
    for step in ("20", "100", "1000"):
        wh.label(f"tuned-*-{step}", tags={"step": step})
    for seed in "012":
        wh.label(f"tuned-s{seed}-*", tags={"seed": seed})
    return wh


def test_seeds_that_disagree_show_nothing(sweep):
    assert sweep.compare(SEEDS, "base", replicate="none")[0]["verdict"] == "a_better"
    [row] = table = sweep.compare(SEEDS, "base", replicate="tag.seed")
    assert sweep.compare(SEEDS, "base")[0] == row | {"replicates_b": 1}
    scores = (np.arange(TASKS) < np.array([[56], [28], [34]])).astype(float)
    gaps = scores.mean(axis=0) - (np.arange(TASKS) < 30)
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1)[:, None] + scores.mean()
    of_tasks = (gaps.var(ddof=1) - (residuals**2).sum() / (2 * 99) / 3) / TASKS
    of_seeds = scores.mean(axis=1).var(ddof=1) / 3
    half = math.sqrt(
        stats.t.isf(0.025, 2) ** 2 * of_seeds + stats.t.isf(0.025, 99) ** 2 * max(0, of_tasks)
    )
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(
        (gaps.mean() - half, gaps.mean() + half)
    )
    assert (row["verdict"], row["replicates_a"], row["replicates_b"]) == ("inconclusive", 3, 0)
    assert row["replicate_rates_a"] == pytest.approx({"0": 0.56, "1": 0.28, "2": 0.34})
    assert "0: 56.0%, 1: 28.0%, 2: 34.0%" in table.render()
    level = 1 - row["p_value"]
    assert sweep.compare(SEEDS, "base", replicate="tag.seed", confidence=level)[0][
        "ci_low"
    ] == pytest.approx(0, abs=1e-9)


def test_a_key_that_only_one_side_has_meets_the_whole_of_the_other(sweep):
    table = sweep.compare("tuned", "base", by="tag.step")
    assert table.column("tag.step") == ["20", "100", "1000"]
    assert table.column("difference") == pytest.approx([0, 0.28 / 3, 0.41])
    assert sweep.compare("base", "tuned", by="tag.step").column("rate_a") == [0.3] * 3


def test_the_curve_has_each_step_and_an_honest_best(sweep):
    options = {"model": "tuned", "replicate": "tag.seed"}
    table = sweep.curve("tag.step", baseline="base", **options)
    assert table.column("tag.step") == ["20", "100", "1000"]
    assert table.column("rate") == pytest.approx([0.3, 1.18 / 3, 0.71])
    assert table.column("is_best") == [False, False, True]
    expected = sweep.compare("tuned", "base", by="tag.step", replicate="tag.seed")
    assert table.column("difference_low") == expected.column("ci_low")
    assert "significantly better than base" in table.verdict

    best = sweep.curve("tag.step", tags={"seed": "0"})[2]
    assert best["selection_ci_low"] == pytest.approx(stats.beta.ppf(0.025 / 3, 70, 31))
    assert best["selection_ci_high"] == pytest.approx(stats.beta.ppf(0.975, 71, 30))
    assert best["cross_fitted_rate"] == pytest.approx(0.7)
    from_first = sweep.curve("tag.step", baseline="tag.step=20", **options)
    assert from_first.column("difference") == pytest.approx([None, 0.28 / 3, 0.41])


def test_the_curve_from_the_command_line_and_as_a_plot(sweep):
    options = (
        "--x",
        "tag.step",
        "--replicate",
        "tag.seed",
        "--baseline",
        "base",
        "--db",
        sweep.path,
    )
    done = cli("curve", *options, "--notes", "all")
    assert done.stdout.startswith("The best of 3 checkpoints is tag.step 1000, with 71.0%")
    assert "Left out, since they have no tag.step: holes and twin." in done.stderr
    [axes] = sweep.plot("curve", x="tag.step", replicate="tag.seed", baseline="base").axes
    mean, _, *seeds, baseline = axes.lines
    assert list(mean.get_xdata()) == [20, 100, 1000] and list(baseline.get_ydata()) == [0.3, 0.3]
    assert [line.get_ydata()[1] for line in seeds] == pytest.approx([0.56, 0.28, 0.34])


@pytest.mark.parametrize(
    ("a", "margin", "is_no_worse", "is_equivalent"),
    [
        ("twin", 0.05, True, True),
        ("twin", 0.02, False, False),
        ("tuned-s1-100", 0.05, False, False),
        ("tuned-s0-100", 0.05, True, False),
    ],
)
def test_a_margin_passes_only_what_is_shown(sweep, a, margin, is_no_worse, is_equivalent):
    [row] = table = sweep.compare(a, "base", margin=margin)
    assert (row["is_no_worse"], row["is_equivalent"]) == (is_no_worse, is_equivalent)
    assert (table.gate_failure is None) == is_no_worse
    assert ("too few" in table.verdict) != is_no_worse


def test_gates_exit_1_without_evidence(sweep):
    gate = ("--fail-if-worse", "--db", sweep.path)
    assert "not shown" in cli("compare", "twin", "base", "--margin", 0.02, *gate, code=1).stderr
    assert "holes is largely unscored" in cli("compare", "holes", "base", *gate, code=1).stderr
    with pytest.raises(UsageError, match="fraction"):
        sweep.compare("twin", "base", margin=5)


def test_unscored_trials_can_count_as_failures(sweep):
    for unscored, n, rate in (("skip", 50, 1), ("fail", 100, 0.5)):
        for ask in (sweep.success, sweep.leaderboard):
            [row] = ask(model="holes", unscored=unscored)
            assert (row["n"], row["rate"], row["unscored"]) == (n, rate, 50)
        [row] = sweep.compare("holes", "base", unscored=unscored)
        assert (row["n"], row["rate_a"]) == (n, rate)


def test_a_pivot_puts_values_in_columns(sweep):
    table = sweep.success("tag.seed", pivot="tag.step", model="tuned")
    assert [table[0][step] for step in ("20", "100", "1000")] == [0.3, 0.56, 0.7]
    assert "56.0% [45.7, 65.9]" in table.render()


def test_pass_k_gives_the_published_figures_of_tau_bench(wh, reference):
    wh.ingest(reference / "tau-bench-airline.csv", columns={"success": "reward"})
    rates = [wh.success("", pass_all=k)[0]["rate"] for k in (1, 2, 3, 4)]
    assert rates == pytest.approx([0.420, 0.273, 0.220, 0.200], abs=5e-4)
    [row] = wh.success("", pass_at=4)
    exact = stats.binomtest(round(row["rate"] * 50), 50).proportion_ci()
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(exact)
    [row] = wh.success("", pass_at=5)
    assert (row["n"], row["rate"], row["too_few_trials"]) == (0, None, 50)


def test_partial_credit_gives_a_mean_score_in_which_each_task_counts_once(wh, tmp_path):
    rows = "model,task,score\nm,a,0.5\nm,a,1\nm,b,0\nm,c,\n"
    (tmp_path / "scores.csv").write_text(rows)
    wh.ingest(tmp_path / "scores.csv")
    assert [wh.success(unscored=how)[0]["score"] for how in ("skip", "fail")] == [0.375, 0.25]
