"""Ordinary designs that must give the right answer with no option. All data are synthetic."""

import json
from pathlib import Path

import pytest
from scipy import stats
from support import MOVE, cli, cli_rows, write_episode, write_run
from table_support import figures, ingest, keyed, results

from warehouse import WarehouseError

FOREST = {"regenerate_city": "False", "regenerate_forest": "True"}


def leader_note(table):
    [note] = [note for note in table.notes if getattr(note, "kind", None) == "leader"]
    return note


def test_crashes_on_tasks_that_the_baseline_solves_fail_the_gate(wh):
    tasks, solved = range(200), range(150)
    ingest(
        wh,
        results("baseline", solved, tasks),
        results("sound", solved, tasks),
        results("crashing", solved, tasks, unscored=range(19)),
    )
    gate = ("baseline", "--margin", "0.05", "--fail-if-worse")
    cli("compare", "sound", *gate)
    [row] = cli_rows("compare", "crashing", *gate, code=1)
    assert figures(row, "n", "unscored_a", "difference") == [181, 19, 0]
    assert not row["is_no_worse"]
    assert not row["is_equivalent"]


@pytest.mark.parametrize(("flown", "code_in_the_city"), [(30, 1), (200, 0)])
def test_a_candidate_that_lacks_scenarios_fails_the_gate(wh, logs, flown, code_in_the_city):
    outcomes = [number % 2 == 0 for number in range(200)]
    write_run(logs / "baseline" / "city", outcomes)
    write_run(logs / "baseline" / "forest", outcomes, first_seed=1000, **FOREST)
    write_run(logs / "candidate" / "city", outcomes[:flown], top_cm=151)
    wh.ingest(logs, tags_from="{model}/*")
    gate = ("compare", "candidate", "baseline", "--fail-if-worse")
    message = cli(*gate, code=1).stderr
    assert "forest" in message
    assert "--environment city" in message
    cli(*gate, "--environment", "city", code=code_in_the_city)


def test_a_lead_that_rests_on_crashes_is_not_best(wh):
    ingest(
        wh,
        results("crashing", range(116), range(200), unscored=range(181, 200)),
        results("steady", range(120), range(200)),
    )
    table = wh.leaderboard()
    assert table.column("is_best") == [False, False]
    assert leader_note(table).values["leaders"] == []
    rows = keyed(table, "model")
    columns = ("n", "successes", "unscored", "rate", "rate_with_unscored")
    assert figures(rows["crashing"], *columns) == pytest.approx([181, 116, 19, 116 / 181, 0.58])
    assert figures(rows["steady"], *columns) == pytest.approx([200, 120, 0, 0.6, 0.6])
    for format in ("table", "markdown", "latex"):
        assert "64.1" in table.render(format)
        assert "58.0" in table.render(format)


@pytest.fixture
def unequal_repeats(wh):
    """A solves 40 tasks of 100 and has five trials of each of those. B solves 55."""
    again = results("A", range(40), range(40))
    ingest(wh, results("A", range(40)), again * 4, results("B", range(55)))
    return wh


def test_repeating_the_solved_tasks_does_not_raise_a_rate(unequal_repeats):
    board = keyed(unequal_repeats.leaderboard(), "model")
    for rows in (board, keyed(unequal_repeats.success("model"), "model")):
        assert figures(rows["A"], "n", "successes", "rate") == pytest.approx([260, 200, 0.4])
        assert rows["A"]["ci_low"] < 0.4 < rows["A"]["ci_high"] < 0.55
        assert rows["B"]["rate"] == pytest.approx(0.55)
    assert figures(board["A"], "rank_low", "rank_high", "is_best") == [2, 2, False]
    assert figures(board["B"], "rank_low", "rank_high", "is_best") == [1, 1, True]


def test_the_sentence_on_the_leader_is_true_with_unequal_repeats(unequal_repeats):
    note = leader_note(unequal_repeats.leaderboard())
    assert "only part" not in note
    assert "  " not in note
    assert note.values["leaders"] == ["B"]
    assert "55.0%" in note


@pytest.mark.parametrize("run_of_retries", ["retrying", "again"])
def test_retrying_only_the_failed_tasks_does_not_raise_a_rate(wh, run_of_retries):
    retries = results("retrying", range(50, 80), range(50, 100), run=run_of_retries)
    ingest(wh, results("retrying", range(50)), retries, results("other", range(50)))
    for table in (wh.success("model"), wh.success("run"), wh.leaderboard()):
        assert [figures(row, "n", "successes", "rate") for row in table] == [[100, 50, 0.5]] * 2
    [row] = wh.compare("retrying", "other")
    assert figures(row, "rate_a", "rate_b", "episodes_a", "only_a") == [0.5, 0.5, 100, 0]
    assert len(wh.discordant("retrying", "other")) == 0


@pytest.mark.parametrize("column", ["run", "seed"])
def test_three_seeds_that_disagree_are_inconclusive(wh, column):
    seeds = [
        results("tuned", range(solved), **{column: seed})
        for seed, solved in enumerate((56, 28, 34), 1)
    ]
    ingest(wh, *seeds, results("base", range(30)))
    [row] = wh.compare("tuned", "base")
    assert row["verdict"] == "inconclusive"
    assert row["replicates_a"] == 3
    assert figures(row, "difference", "ci_low", "ci_high") == pytest.approx(
        [0.0933, -0.274, 0.460], abs=5e-4
    )
    [pooled] = cli_rows("compare", "tuned", "base", "--replicate", "none")
    assert pooled["verdict"] == "a_better"
    assert pooled["difference"] == pytest.approx(row["difference"])

    board = keyed(wh.leaderboard(), "entry")
    assert board.keys() == {"tuned", "base"}
    assert board["base"]["is_tied_with_best"]
    assert wh.pairwise().column("verdict") == ["inconclusive"]
    assert wh.pairwise(replicate="none").column("verdict") == ["a_better"]


def test_each_checkpoint_has_a_row(wh):
    steps = (200, 400, 800)
    solved = {"rising": (10, 40, 80), "flat": (55, 55, 55)}
    checkpoints = [(m, *each) for m in solved for each in zip(steps, solved[m], strict=True)]
    ingest(wh, *(results(m, range(k), run=f"{m}-{step}") for m, step, k in checkpoints))
    for step in steps:
        wh.label(f"*-{step}", tags={"step": str(step)})
    table = wh.leaderboard()
    assert {row["entry"]: row["rate"] for row in table} == pytest.approx(
        {f"{model} (step={step})": k / 100 for model, step, k in checkpoints}
    )
    assert table.column("n") == [100] * 6
    assert [row["entry"] for row in table if row["is_best"]] == ["rising (step=800)"]

    against_flat = wh.compare("rising", "flat-800")
    assert {row["entry_a"]: row["verdict"] for row in against_flat} == {
        "rising (step=200)": "b_better",
        "rising (step=400)": "b_better",
        "rising (step=800)": "a_better",
    }
    curve = sorted((row["entry"], row["rate"]) for row in wh.curve("tag.step"))
    assert [rate for _, rate in curve] == pytest.approx([0.55, 0.55, 0.55, 0.1, 0.4, 0.8])


@pytest.mark.parametrize("versions_of_base", ["12", "1"])
def test_compare_has_a_row_for_each_benchmark_version(wh, versions_of_base):
    ingest(
        wh,
        results("tuned", range(70), run="tuned-1", benchmark_version="1"),
        results("tuned", range(30), run="tuned-2", benchmark_version="2"),
        *(
            results("base", range(50), run=f"base-{v}", benchmark_version=v)
            for v in versions_of_base
        ),
    )
    table = wh.compare("tuned", "base")
    rows = sorted(table, key=lambda row: -row["rate_a"])
    assert [figures(row, "rate_a", "rate_b", "episodes_a", "verdict") for row in rows] == [
        [pytest.approx(0.7), 0.5, 100, "a_better"],
        [pytest.approx(0.3), 0.5, 100, "b_better"],
    ]
    for row, version in zip(rows, versions_of_base, strict=False):
        assert row["benchmark_version"] == version
    assert not [note for note in table.notes if "seed" in note]


def test_a_checkpoint_that_ran_only_on_easy_tasks_is_partial_and_not_best(wh):
    ingest(
        wh,
        results("tuned", range(27), range(30), run="100"),
        results("tuned", range(50), run="200"),
        results("tuned", range(60), run="300"),
    )
    for step in ("100", "200", "300"):
        wh.label(step, tags={"step": step})
    for table in (wh.curve("tag.step"), wh.leaderboard()):
        rows = sorted(table, key=lambda row: row["successes"])
        assert [row["is_best"] for row in rows] == [False, False, True]
        assert [row["is_partial"] for row in rows] == [True, False, False]
        assert [row["rate"] for row in rows] == pytest.approx([0.9, 0.5, 0.6])


def test_models_with_different_named_tasks_are_compared_on_the_shared_ones(wh):
    ingest(
        wh, results("weak", range(90), range(104)), results("strong", range(140), range(100, 204))
    )
    table = wh.leaderboard()
    assert "ahead of all others" not in leader_note(table)
    assert leader_note(table).values["leaders"] == []
    assert [figures(row, "is_best", "is_partial") for row in table] == [[False, True]] * 2
    [row] = wh.compare("strong", "weak")
    assert figures(row, "paired", "n", "rate_a", "rate_b") == [True, 4, 1, 0]
    assert figures(row, "unshared_a", "unshared_b", "verdict") == [100, 100, "inconclusive"]
    [pair] = wh.pairwise()
    assert figures(pair, "paired", "n", "verdict") == [True, 4, "inconclusive"]


def test_models_that_share_no_named_task_get_no_verdict(wh):
    ingest(wh, results("weak", range(90)), results("strong", range(140), range(100, 200)))
    with pytest.raises(WarehouseError):
        wh.compare("strong", "weak")
    table = wh.leaderboard()
    assert [figures(row, "is_best", "rank_low", "rank_high") for row in table] == [
        [False, 1, 2]
    ] * 2
    assert not {"a_better", "b_better"} & set(wh.pairwise().column("verdict"))


def test_partial_credit_is_compared_by_its_mean(wh):
    close = [{**row, "success": 0.95} for row in results("close", ())]
    ingest(wh, close, results("erratic", range(15)))
    [row] = wh.compare("close", "erratic")
    assert figures(row, "verdict", "metric") == ["a_better", "score"]
    assert figures(row, "rate_a", "rate_b", "difference") == pytest.approx([0.95, 0.15, 0.8])
    assert [figures(row, "model", "rate", "is_best") for row in wh.leaderboard()] == [
        ["close", pytest.approx(0.95), True],
        ["erratic", pytest.approx(0.15), False],
    ]


def test_killed_flights_that_were_retried_give_one_figure(wh, logs):
    write_run(logs / "retried" / "first", [True] * 6)
    for number in range(6, 10):
        write_episode(
            logs / "retried" / "first" / str(number),
            seed=number,
            path=((10, 10, 50), (10, 10, 45)),
            replies=[MOVE],
            termination=None,
        )
    write_run(logs / "retried" / "again", [True] * 4, first_seed=6)
    write_run(logs / "steady" / "only", [False] + [True] * 9, top_cm=151)
    wh.ingest(logs, tags_from="{model}/*")
    assert wh.query("select count(*) from trials where is_unfinished").rows == [(4,)]

    [row] = wh.compare("retried", "steady")
    assert figures(row, "rate_a", "episodes_a", "only_a", "only_b") == [1, 10, 1, 0]
    assert wh.discordant("retried", "steady").column("seed") == [0]
    outcomes = keyed(wh.failures(), "model")["retried"]
    assert figures(outcomes, "n", "success", "unfinished") == [10, 10, 0]

    wh.paper("paper")
    numbers = json.loads(Path("paper/manifest.json").read_text())["numbers"]
    assert numbers["retried/FS-1/city/rate"] == "100.0"
    assert numbers["retried/FS-1/outcome/success/share"] == "100.0"
    assert not [path for path in Path("paper").rglob("*.tex") if "71.4" in path.read_text()]


def test_the_rate_of_one_task_over_many_models_has_an_ordinary_interval(wh):
    ingest(wh, *(results(f"m{n}", [0] if n < 42 else [1], range(2)) for n in range(49)))
    row = keyed(wh.success("task"), "task")["t0"]
    assert figures(row, "n", "successes", "rate") == pytest.approx([49, 42, 42 / 49])
    exact = stats.binomtest(42, 49).proportion_ci()
    assert figures(row, "ci_low", "ci_high") == pytest.approx([exact.low, exact.high])


def test_a_finding_needs_both_the_test_and_the_interval(wh):
    ingest(wh, results("ahead", range(25), range(49)), results("behind", range(20), range(49)))
    for [row] in (wh.compare("ahead", "behind"), wh.pairwise()):
        assert figures(row, "n", "only_a", "only_b") == [49, 5, 0]
        assert row["ci_low"] < 0 < row["ci_high"]
        assert row["verdict"] == "inconclusive"
    assert [figures(row, "rank_low", "rank_high") for row in wh.leaderboard()] == [[1, 2]] * 2
    [row] = cli_rows("compare", "behind", "ahead", "--fail-if-worse")
    assert row["verdict"] == "inconclusive"
