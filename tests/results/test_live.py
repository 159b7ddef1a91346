"""`success --live` and `compare --live`: which tasks count, and what may be claimed of them."""

import runpy
import shutil

import pytest
from inspect_support import sample, write_log
from support import MOVE, PROJECT, cli, payload, write_episode, write_lines, write_run
from table_support import figures, ingest, keyed, results, write_rows

from warehouse import WarehouseError
from warehouse.output.notes import of_kind


def counted(table):
    return [figures(row, "n", "waiting") for row in table]


def test_reference_figures(reference_wh):
    [rate] = reference_wh.success("suite", model="GPT4o", suite="FS-1", live=True)
    assert figures(rate, "n", "successes", "sem") == [400, 158, None]
    assert figures(rate, "ci_low", "ci_high") == pytest.approx([0.31774, 0.47515], abs=1e-5)
    [gap] = reference_wh.compare("Gemini", "GPT4o", "suite", suite="FS-1", margin=0.05, live=True)
    assert figures(gap, "n", "only_a", "only_b", "is_no_worse") == [400, 65, 55, False]
    assert figures(gap, "needed", "detectable", "margin_needed") == [None] * 3
    assert figures(gap, "ci_low", "ci_high") == pytest.approx([-0.06577, 0.11597], abs=1e-5)


def test_the_reference_pair_is_settled_after_19_rounds(reference_wh):
    def after(rounds):
        options = {"suite": "FS-1", "where": f"episode <= {rounds}", "live": True}
        return reference_wh.compare("Gemini", "Qwen2-VL-72B", "suite", **options)[0]

    assert after(18)["verdict"] == "inconclusive"
    assert figures(row := after(19), "n", "only_a", "only_b", "verdict") == [38, 14, 2, "a_better"]
    assert row["p_value"] == pytest.approx(2 / 53.050, rel=1e-4)


def test_the_manual_has_the_replay(reference_wh, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["replay.py", reference_wh.path])
    runpy.run_path(PROJECT / "benchmarks" / "replay.py", run_name="__main__")
    assert capsys.readouterr().out in (PROJECT / "docs" / "comparing.md").read_text()


def test_flights_count_up_to_the_first_that_is_running_or_missing(wh, logs):
    for run in ("base", "running", "gap", "legacy"):
        write_run(logs / run, [1] * 6)
    write_episode(logs / "running" / "2", seed=2, replies=[MOVE], termination=None)
    shutil.rmtree(logs / "gap" / "3")
    for folder in list((logs / "legacy").iterdir()):
        (folder / "termination.txt").unlink()
        folder.rename(folder.with_name(f"{int(folder.name) + 1}_r0 "))
    write_episode(logs / "legacy" / "7_r0 ", seed=6, replies=[MOVE], termination=None)
    write_run(logs / "strangers", [0] * 4, first_seed=50)
    wh.ingest(logs)
    rates = wh.success("run", live=True)
    assert counted(rates) == [[6, 0], [3, 2], [6, 1], [2, 4], [4, 0]]
    assert of_kind(rates.notes, "waiting")[0].values["count"] == 7
    assert counted(wh.success(run="base", where="episode % 2 = 0", live=True)) == [[3, 0]]
    for sides in (("running", "base"), ("base", "running")):
        assert counted(wh.compare(*sides, live=True)) == [[2, 4]]
    [unpaired] = wh.compare("strangers", "base", live=True)
    assert figures(unpaired, "paired", "n", "difference") == [False, 8, -1]


def test_an_empty_folder_is_in_flight_until_it_shows_an_end(wh, logs):
    shutil.rmtree(folder := write_run(logs / "run", [1] * 3) / "1")
    folder.mkdir()
    wh.ingest(logs)
    assert counted(wh.success(live=True)) == [[1, 2]]
    (folder / "termination.txt").write_text("environment error")
    wh.ingest(logs)
    assert figures(wh.success(live=True)[0], "n", "unscored", "waiting") == [2, 1, 0]


def test_inspect_samples_count_in_the_order_of_the_dataset(wh, logs):
    ids = ["z", "k", "a", "q"]

    def write(name, status, *done):
        samples = [sample(id, input=id, epoch=epoch) for id, epoch in done]
        spec = {"dataset": {"sample_ids": ids}, "config": {"epochs": 2}}
        write_log(logs / f"{name}.eval", samples, status=status, model=name, task_id=name, **spec)

    write("base", "success", *((id, epoch) for id in ids for epoch in (1, 2)))
    write("first-epoch", "started", *((id, 1) for id in ids))
    write("new", "started", *((id, epoch) for id in "zkq" for epoch in (1, 2)))
    wh.ingest(logs)
    assert counted(wh.success("model", live=True)) == [[8, 0], [0, 4], [4, 1]]
    assert counted(wh.compare("new", "base", live=True)) == [[2, 1]]
    write("new", "success", *((id, epoch) for id in "zkq" for epoch in (1, 2)))
    wh.ingest(logs)
    assert counted(wh.compare("new", "base", live=True)) == [[3, 0]]


def test_rows_count_in_the_order_of_their_names_and_not_of_the_file(wh):
    finished_first = [*range(30, 10, -1), 1, 0]
    ingest(
        wh,
        results("base", range(10), range(39, -1, -1)),
        results("new", range(40), finished_first),
        [row | {"task": f"t{n}x"} for n, row in enumerate(results("named", [1], range(3)))],
    )
    rates = wh.success("model", live=True)
    assert counted(rates) == [[40, 0], [3, 0], [2, 20]]
    assert of_kind(rates.notes, "unknown_order")
    [row] = wh.compare("new", "base", live=True)
    assert figures(row, "n", "waiting", "verdict") == [2, 20, "inconclusive"]


def test_payloads_are_compared_by_their_tasks(wh, logs):
    write_lines(logs / "base.jsonl", *(payload(0, task_id=task) for task in "abcd"))
    write_lines(logs / "new.jsonl", *(payload(1, task_id=task) for task in "dab"))
    wh.ingest(logs)
    assert counted(wh.compare("new", "base", live=True)) == [[2, 1]]


def test_a_task_enters_once_when_its_repeats_are_in(wh):
    ingest(wh, results("m", range(5), range(10)), results("m", [0], range(4)))
    [row] = wh.success(live=True)
    assert figures(row, "n", "successes", "rate", "waiting") == [8, 5, 0.625, 6]


def test_a_row_that_pools_environments_counts_whole_rounds(wh):
    ingest(
        wh,
        *(results("base", [], range(30), suite="s", environment=name) for name in "xy"),
        results("one", range(30), range(30), suite="s", environment="x"),
        results("both", range(30), range(30), suite="s", environment="x"),
        results("both", [], range(2), suite="s", environment="y"),
    )
    assert counted(wh.compare("both", "base", "suite", live=True)) == [[4, 28]]
    [row] = wh.compare("one", "base", "suite", live=True)
    assert figures(row, "n", "difference", "verdict") == [0, None, "inconclusive"]
    by_cell = wh.compare("both", "base", live=True)
    assert by_cell.column("verdict") == ["a_better", "inconclusive"]
    assert by_cell[0]["p_adjusted"] == 2 * by_cell[0]["p_value"] and not by_cell.totals


def test_findings_and_gates(wh):
    ingest(
        wh,
        results("base", range(0, 100, 2)),
        results("same", range(0, 100, 2)),
        results("begun", range(0, 100, 2), range(10)),
        results("good", range(100), range(30)),
        results("bad", [], range(30)),
        results("crashing", range(100), range(60), unscored=range(0, 60, 2)),
    )

    def compared(side, **options):
        return wh.compare(side, "base", live=True, **options)

    assert compared("same").gate_failure is None
    assert compared("same", margin=0.1)[0]["is_equivalent"]
    assert compared("good", margin=0.05).gate_failure is None
    assert "10 of 100 tasks count" in compared("begun").gate_failure
    assert "not shown to be no worse" in compared("begun", margin=0.1).gate_failure
    crashing = compared("crashing")
    assert crashing[0]["ci_low"] > 0 and crashing[0]["verdict"] == "inconclusive"
    assert "could undo that" in crashing.verdict
    done = cli("compare", "bad", "base", "--live", "--fail-if-worse", code=1)
    assert "Regression: bad is significantly worse than base." in done.stderr
    assert "hold at every look" in done.stdout
    assert keyed(wh.success("model", live=True), "model")["crashing"]["unscored"] == 30


def test_what_a_live_answer_cannot_allow_for_is_refused(wh):
    rows = [row for seed in (1, 2) for row in results("m", range(9 * seed), run=f"m{seed}")]
    ingest(wh, [row | {"topic": n % 100 // 5, "cost": 0.5} for n, row in enumerate(rows)])
    wh.ingest(
        write_rows("rated.csv", [{"task": f"r{n}", "score": n + 2} for n in range(5)]), suite="r"
    )
    for options, cause in [
        ({"model": "m"}, "--replicate none"),
        ({"run": "m1", "cluster": "param.topic"}, "--cluster none"),
        ({"suite": "r"}, "no known range"),
        ({"run": "m1", "metric": "cost"}, "no known range"),
        ({"run": "m1", "pass_at": 1}, "every look"),
    ]:
        with pytest.raises(WarehouseError, match=cause):
            wh.success("model", live=True, **options)
    assert counted(wh.success("model", model="m", replicate="none", live=True)) == [[200, 0]]
    [row] = next(wh.follow("rated.csv")).table
    assert figures(row, "score", "ci_low") == [4, None]


@pytest.mark.parametrize("is_numbered", [False, True])
def test_a_plan_is_in_the_order_that_counts(wh, is_numbered):
    rows = results("base", [3], [10, 3, 9, 0])
    if is_numbered:  # with a repeat, the numbers are not those of `trials`
        rows = [row | {"episode": n} for row, n in zip(rows, [1, 0, 3, 2], strict=True)]
        rows += rows
    ingest(wh, rows)
    planned = wh.plan("new", like="base").tasks.column("task")
    assert planned == (["t3", "t10", "t0", "t9"] if is_numbered else ["t0", "t3", "t9", "t10"])
    wh.ingest(write_rows("new.csv", results("new", [], [int(name[1:]) for name in planned[:2]])))
    assert counted(wh.compare("new", "base", live=True, replicate="none")) == [[2, 0]]


def test_the_task_that_holds_up_the_others_is_named(wh):
    ingest(wh, results("base", [], range(20)), results("new", [], [0, 1, 2, *range(4, 16)]))
    comparison = wh.compare("new", "base", live=True)
    assert "(so far counting 3 of the 15 tasks that both have)" in comparison.verdict
    for table in (comparison, wh.success(model="new", live=True)):
        [note] = of_kind(table.notes, "waiting")
        assert note.statement == "12 tasks do not count yet, since t3 is missing."


def test_a_gap_in_a_resumed_run_holds_up_only_what_follows_it(wh, logs):
    wh.ingest(write_run(logs / "base", [1] * 10))
    write_run(logs / "rest", [1] * 4, first_seed=6)
    shutil.rmtree(logs / "rest" / "1")
    wh.ingest(write_run(logs / "first", [1] * 6), logs / "rest", model="m")
    comparison = wh.compare("m", "base", live=True)
    assert counted(comparison) == [[7, 2]]
    assert "number 1 of rest is missing" in of_kind(comparison.notes, "waiting")[0]


def test_refusals_name_the_right_remedy(wh):
    ingest(wh, results("base", [1], range(20), cost=1))
    with pytest.raises(WarehouseError, match="Leave out --live or --metric"):
        wh.success(live=True, metric="cost")
    with pytest.raises(WarehouseError, match="only what describes a task"):
        wh.plan("new", like="base", where="is_success")
    plan = wh.plan("new", like="base", detect=0.2)
    assert "no suite" not in " ".join([*plan.findings, *plan.notes])
