"""--metric with an amount, of which less is better, and with SPL."""

import pytest
from table_support import figures, keyed, write_rows

from warehouse import Warehouse, WarehouseError

COSTS = [1, 2, 2, 3, 3, 4, 5, 8, 12, 20]
LOWER_COSTS = [1, 1, 2, 2, 2, 3, 3, 4, 6, 9]
INTERVAL = ("rate", "ci_low", "ci_high")
TYPICAL = [0.001 * (2 + task % 5) for task in range(60)]  # their mean is 0.004


def priced(model, costs, suite="shop", **columns):
    """A row for each task. Every other one succeeds."""
    labels = {"run": f"{model}-{'-'.join(map(str, columns.values()))}", "model": model}
    return [
        {**labels, "suite": suite, "task": f"t{n}", "success": n % 2, "cost": cost, **columns}
        for n, cost in enumerate(costs)
    ]


def times(factor):
    return [factor * cost for cost in TYPICAL]


@pytest.fixture(scope="module")
def costs(built_once):
    crashed = [{**row, "success": "", "cost": 0.0001} for row in priced("crashing", TYPICAL)[:30]]
    rows = [
        *priced("high", COSTS, "small"),
        *priced("low", LOWER_COSTS, "small"),
        *priced("silent", [""] * 10, "small"),
        *(
            row
            for model, factor in {"dear": 3, "cheap": 1, "twin": 1.02, "free": 0}.items()
            for environment, scale in {"a": 1, "b": 2}.items()
            for row in priced(model, times(factor * scale), environment=environment)
        ),
        *priced("whole", TYPICAL, "gaps"),
        *priced("gappy", [*times(0.9)[:20], *[""] * 40], "gaps"),
        *crashed,
        *priced("crashing", TYPICAL)[30:],
    ]
    for row in rows:
        row["suite"] = "crashes" if row["model"] == "crashing" else row["suite"]
    for step, factor in {1: 3, 2: 1, 3: 2}.items():
        rows += priced(f"step{step}", times(factor), "training", step=step)
    for version, factors in {1: (1, 2), 2: (4, 1)}.items():
        for model, factor in zip(("x", "y"), factors, strict=True):
            rows += priced(model, times(factor), "versions", benchmark_version=version)
    for seed, factor in enumerate((0.3, 1, 1.4)):
        rows += priced("seeded", times(factor), "seeds", seed=seed)
    rows += priced("fixed", TYPICAL, "seeds")

    def build(folder):
        Warehouse(folder / "wh.duckdb").ingest(write_rows(folder / "costs.csv", rows))

    return Warehouse(built_once("amount-metrics", build) / "wh.duckdb")


def test_a_mean_has_the_reference_interval_whatever_else_is_selected(costs):
    for options in ({"model": "high"}, {}):
        row = keyed(costs.success(by="model", metric="cost", **options), "model")["high"]
        assert figures(row, *INTERVAL) == pytest.approx([6, 2.68591, 16.09781], abs=1e-5)
    row = keyed(costs.leaderboard(suite="small", metric="cost"), "model")["high"]
    assert figures(row, *INTERVAL) == pytest.approx([6, 2.68591, 16.09781], abs=1e-5)


def test_a_difference_is_a_minus_b_in_the_units_of_the_amount(costs):
    [row] = costs.compare("high", "low", metric="cost")
    expected = pytest.approx([6, 3.3, 2.7, -0.85864, 5.35864], abs=1e-5)
    assert figures(row, "rate_a", "rate_b", "difference", "ci_low", "ci_high") == expected
    assert figures(row, "only_a", "only_b", "metric") == [0, 8, "cost"]
    [pair] = costs.pairwise(suite="small", metric="cost")
    assert figures(pair, "a", "b") == ["low", "high"]
    assert figures(pair, "ci_low", "ci_high") == pytest.approx([-5.35864, 0.85864], abs=1e-5)
    tasks = costs.discordant("high", "low", metric="cost")
    assert tasks.column("solved_by") == ["low"] * 8
    assert max(tasks.column("cost_a")) == 20


def test_less_is_better_in_verdicts_totals_and_gates(costs):
    better = costs.compare("cheap", "dear", metric="cost")
    assert {*better.column("verdict"), *better.totals.column("verdict")} == {"a_better"}
    [total] = better.totals
    assert total["ci_low"] < total["difference"] == pytest.approx(-0.012)
    assert total["difference"] < total["ci_high"] < 0
    assert better.gate_failure is None
    worse = costs.compare("dear", "cheap", metric="cost")
    assert set(worse.column("verdict")) == {"b_better"}
    assert "significantly worse" in worse.gate_failure


@pytest.mark.parametrize(
    ("a", "b", "margin", "expected"),
    [
        ("twin", "cheap", 0.05, [True, True]),
        ("twin", "cheap", 0.01, [False, False]),
        ("cheap", "dear", 0.05, [True, False]),
        ("dear", "cheap", 0.5, [False, False]),
        ("free", "cheap", 0.05, [True, False]),
    ],
)
def test_a_margin_is_a_share_of_the_other_sides_mean(costs, a, b, margin, expected):
    table = costs.compare(a, b, metric="cost", margin=margin)
    assert figures(table[0], "is_no_worse", "is_equivalent") == expected
    assert (table.gate_failure is None) == expected[0]


def test_the_cheapest_leads_even_if_it_is_free(costs):
    table = costs.leaderboard(suite="shop", metric="cost", by="suite")
    assert table.column("model") == ["free", "cheap", "twin", "dear"]
    assert table.column("rank_low") == table.column("rank_high") == [1, 2, 3, 4]
    assert table.column("is_best") == [True, False, False, False]
    assert figures(table[0], *INTERVAL) == [0, None, None]
    assert "0.00600 " in table.render()
    assert "Less is better." in table.render()


@pytest.mark.parametrize("unscored", ["skip", "fail"])
def test_an_unknown_amount_is_never_0(costs, unscored):
    options = {"metric": "cost", "unscored": unscored}
    rows = keyed(costs.success(by="model", **options), "model")
    assert figures(rows["gappy"], "n", "unscored", "rate") == [20, 40, pytest.approx(0.0036)]
    assert figures(rows["silent"], "n", "unscored", "rate") == [0, 10, None]
    board = keyed(costs.leaderboard(suite="gaps", **options), "model")
    assert figures(board["gappy"], "is_partial", "is_best", "rate_with_unscored") == [1, 0, None]
    table = costs.compare("gappy", "whole", **options)
    assert table.column("verdict") == ["inconclusive"]
    assert "known for 20 of 60" in table.gate_failure
    assert keyed(costs.tasks(suite="gaps", **options), "task")["t59"]["rate"] == TYPICAL[59]
    with pytest.raises(WarehouseError, match=r"silent has only trials with .*no known cost"):
        costs.compare("silent", "low", **options)


def test_a_crash_counts_only_where_it_counts_as_a_failure(costs):
    for unscored, expected in {"skip": [30, 0.004], "fail": [60, 0.00205]}.items():
        [row] = costs.success(model="crashing", metric="cost", unscored=unscored)
        assert figures(row, "n", "rate") == pytest.approx(expected)


def test_replicates_widen_an_amounts_intervals(costs):
    [pooled] = costs.compare("seeded", "fixed", metric="cost", replicate="none")
    [row] = costs.compare("seeded", "fixed", metric="cost")
    assert (pooled["verdict"], row["verdict"]) == ("a_better", "inconclusive")
    # The seeds' means vary with a standard error of 0.001286, and t is 4.303.
    assert row["ci_high"] - row["difference"] == pytest.approx(0.00553, rel=0.01)


def test_the_best_checkpoint_is_the_cheapest(costs):
    table = costs.curve("param.step", suite="training", metric="cost", baseline="step1")
    assert table.column("is_best") == [False, True, False]
    best = table[1]
    assert figures(best, "verdict", "cross_fitted_rate") == ["a_better", pytest.approx(0.004)]
    assert best["selection_ci_low"] == best["ci_low"]
    assert best["selection_ci_high"] > best["ci_high"]


def test_versions_rank_the_cheapest_first_and_say_which_way_it_moved(costs):
    table = costs.versions(suite="versions", metric="cost")
    rows = [figures(row, "model", "rank_from", "rank_to", "verdict") for row in table]
    assert rows == [["x", 1, 2, "higher"], ["y", 2, 1, "lower"]]
    assert "significant reversal" in table.findings[0]
    move = costs.tasks(suite="versions", metric="cost", moved=True)[0]
    assert 0 < move["change"] < move["ci_high"] < 0.02


def test_tasks_list_the_dearest_first(costs):
    first = costs.tasks(suite="small", metric="cost")[0]
    assert figures(first, "task", "rate", "n", "unscored") == ["t9", 14.5, 2, 1]
    assert 0 < first["ci_low"] < 14.5 < first["ci_high"] < 40


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        ("success", {"pass_at": 1, "metric": "cost"}, "take no --metric cost"),
        ("factors", {"metric": "cost"}, "takes no --metric cost"),
        ("failures", {"metric": "spl"}, "takes no --metric spl"),
        ("leaderboard", {"published": True, "metric": "cost"}, "takes no --metric cost"),
        ("success", {"metric": "seconds"}, "has a value for seconds"),
        ("success", {"metric": "spl"}, "--metric spl fits only flights"),
    ],
)
def test_what_has_no_right_answer_is_refused(costs, question, options, message):
    with pytest.raises(WarehouseError, match=message):
        getattr(costs, question)(**options)


def test_a_report_names_the_cheapest_as_the_leader(costs, tmp_path):
    costs.report(tmp_path / "site", suite=["shop", "gaps"], metric="cost")
    page = (tmp_path / "site" / "index.html").read_text()
    assert "This is its mean cost. Less is better." in page
    assert "<b>0.00600</b>" in page
    assert "40 unknown" in page


def test_the_shortest_path_ends_at_the_nearest_winning_position(costs):
    query = "select shortest_path_m(30, -10, 50, 12), shortest_path_m(40, 0, 5, 30)"
    assert costs.query(query).rows[0] == pytest.approx((42.04759, 24.74874), abs=1e-5)


def test_the_reference_flights_give_the_reference_values(reference_wh):
    def row(model, metric, **options):
        return reference_wh.success(by="model", model=model, metric=metric, **options)[0]

    one = {"suite": "FS-1"}
    glimpses = figures(row("GPT4o", "glimpses", **one), *INTERVAL)
    assert glimpses == pytest.approx([4.3275, 4.0857, 4.6135], abs=1e-4)
    spl = figures(row("GPT4o", "spl", **one), *INTERVAL)
    assert spl == pytest.approx([0.27444, 0.24019, 0.31129], abs=1e-5)
    query = "select avg(spl) from flights where model = 'Sonnet' and suite = 'FS-1'"
    assert reference_wh.query(query).rows[0][0] == pytest.approx(0.28299, abs=1e-5)
    [gap] = reference_wh.compare("Gemini", "GPT4o", by="suite", metric="spl", **one)
    expected = pytest.approx([0.02021, -0.01862, 0.05884, 0.3089], abs=5e-5)
    assert figures(gap, "difference", "ci_low", "ci_high", "p_value") == expected


def test_spl_follows_the_criterion_and_the_threshold(demo_wh):
    def rates(**options):
        return [demo_wh.success(by=[], metric=m, **options)[0]["rate"] for m in ("spl", "success")]

    usual, unclaimed, higher = rates(), rates(criterion="unclaimed"), rates(threshold=500)
    assert all(0 < spl < success for spl, success in (usual, unclaimed, higher))
    assert unclaimed[0] > usual[0]
    assert higher[0] / higher[1] < usual[0] / usual[1]  # there is no need to descend
