"""Harbor, SWE-bench, τ²-bench, lm-evaluation-harness, and a harness of the user's own."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness_support import (
    TIME,
    harbor_trial,
    write_harbor,
    write_json,
    write_lm_eval,
    write_swe_bench,
    write_tau2,
)
from support import PROJECT, cli, cli_rows

from warehouse import Warehouse, WarehouseError

TRIALS = [
    harbor_trial("terminal-bench/a", 1.0),
    harbor_trial("b", 1.0, error="AgentTimeoutError"),
    harbor_trial("c", 0.0),
    harbor_trial("d", None, error="RuntimeError", agent_result=None),
]
GSM = {"gsm": {"strict": [1, 0, 0, 0], "flexible": [1, 1, 1, 0]}}
WRITERS = {
    "harbor": lambda folder: write_harbor(folder / "job", TRIALS, mean=0.5),
    "swe-bench": write_swe_bench,
    "tau2": lambda folder: write_tau2(folder / "sim.json", [1, 0, 1, 1]),
    "lm-eval": lambda folder: write_lm_eval(folder, GSM),
}


def totals(wh, **options):
    return {row["suite"]: row["rate"] for row in wh.leaderboard(by="suite", **options)}


def findings(wh, kind):
    return [row["detail"] for row in wh.check() if row["check"] == kind]


def test_one_ingest_finds_all_four_and_gives_their_own_figures(wh, logs):
    for name, write in WRITERS.items():
        write(logs / name)
    done = cli("ingest", logs)
    assert done.stderr == ""
    rates = {(row["suite"], row["model"]): row["rate"] for row in cli_rows("leaderboard")}
    assert rates == {
        ("terminal-bench", "large"): 0.5,
        ("SWE-bench (8 tasks)", "lab/large-4.5"): 3 / 8,
        ("airline", "large"): 0.75,
        ("gsm", "lab/large"): 0.25,
    }
    cli("check")
    [script] = wh.report("site").parent.glob("data/episodes-*.js")
    assert "job/c__997/result.json" in script.read_text()
    assert str(logs) not in script.read_text()


@pytest.mark.parametrize("harness", WRITERS)
def test_ingesting_again_copying_moving_and_merging_count_once(wh, logs, tmp_path, harness):
    WRITERS[harness](logs / "first")
    count = wh.ingest(logs).added
    assert (wh.ingest(logs).added, wh.ingest(logs).unchanged) == (0, count)
    shutil.copytree(logs / "first", logs / "copy")
    wh.ingest(logs)
    (logs / "first").rename(logs / "moved")
    wh.ingest(logs, prune=True)
    other = Warehouse(tmp_path / "other.duckdb")
    other.ingest(wh.path)
    other.ingest(logs)
    for each in (wh, other):
        assert (len(each.table("trials")), len(each.table("runs"))) == (count, 1)


def test_harbor_brings_labels_amounts_reasons_and_files(wh, logs):
    job = write_harbor(logs / "job", TRIALS, mean=0.5)
    wh.ingest(job / "c__997")
    sql = "select task, success, cost, input_tokens, seconds from trials order by task"
    assert wh.query(sql).rows == [
        ("a", True, 0.25, 1000, 30),
        ("b", True, 0.25, 1000, 30),
        ("c", False, 0.25, 1000, 30),
        ("d", False, None, None, 30),
    ]
    labels = "select distinct run, model, agent, benchmark_version from trials"
    assert wh.query(labels).rows == [("job", "large", "helper", "2.0")]
    shown = " ".join(wh.show("job/d").split())
    assert "It has no valid reward. It ended with RuntimeError: It broke." in shown
    assert str(job / "d__996/result.json") in shown


def test_harbor_leaves_out_the_rewards_that_it_marks_as_invalid(wh, logs):
    trials = [*TRIALS[:3], harbor_trial("d", 1.0, error="RateLimitError", reward_valid=False)]
    wh.ingest(write_harbor(logs / "job", trials, mean=2 / 3))
    [row] = wh.success()
    assert (row["successes"], row["n"], row["unscored"]) == (2, 3, 1)
    assert not findings(wh, "stated_figure")


def test_harbor_takes_the_configured_model_and_keeps_settings_apart(wh, logs):
    write_harbor(logs / "mixed", [TRIALS[0], harbor_trial("b", 0, model=None)])
    config = {"agent": {"model_name": "lab/large", "kwargs": {"effort": "high"}}}
    write_harbor(logs / "high", [harbor_trial(task, 1, config=config) for task in "ab"])
    config = {"agent": {"env": {"BUDGET": "9", "DB_PW": "hunter2"}, "kwargs": {"api_base": "x"}}}
    write_harbor(logs / "budget", [harbor_trial(task, 1, config=config) for task in "ab"])
    write_harbor(logs / "unlogged", [harbor_trial(task, 0, model=None) for task in "ab"])
    wh.ingest(logs)
    rates = {row["entry"]: row["rate"] for row in wh.leaderboard()}
    assert rates == {"large (effort=high)": 1, "large (BUDGET=9)": 1, "large": 0.5, "lab/large": 0}


def test_a_running_job_is_flagged_and_grows_without_an_archive(wh, logs):
    write_harbor(logs / "job", TRIALS[:2], mean=1, planned=4)
    assert "still running" in " ".join(wh.ingest(logs).notes)
    assert findings(wh, "unfinished")
    shutil.copytree(logs / "job", logs / "job as it was")
    write_harbor(logs / "job", TRIALS, mean=0.5)
    assert wh.ingest(logs).added == 2
    assert (totals(wh), len(wh.table("runs"))) == ({"terminal-bench": 0.5}, 1)
    assert not wh.check()


@pytest.mark.parametrize("order", [("part", "job"), ("job", "part")])
def test_trials_that_were_copied_out_of_their_job_count_once(wh, logs, order):
    job = write_harbor(logs / "job", TRIALS, mean=0.5)
    for name in ("b__998", "d__996"):
        shutil.copytree(job / name, logs / "part" / name)
    for path in (*order, ""):
        assert wh.ingest(logs / path).problems == 0
    assert wh.query("select count(*), min(benchmark_version) from trials").rows == [(4, "2.0")]


def test_a_job_that_is_resumed_after_a_backup_stays_the_same_run(wh, logs, tmp_path):
    wh.ingest(write_harbor(logs / "job", TRIALS, mean=0.5))
    shutil.copytree(logs / "job", logs / "job.bak")
    write_harbor(logs / "job", [*TRIALS[:3], harbor_trial("d", 1.0, id="again")], mean=0.75)
    other = Warehouse(tmp_path / "other.duckdb")
    for each in (wh, wh, other):
        problems = each.ingest(logs).problem_list
        assert (totals(each), len(each.table("trials"))) == ({"terminal-bench": 0.75}, 4)
    assert "has trials of the run job, but" in problems[0].message


def test_a_summary_stays_the_same_run_without_its_logs(wh, logs):
    summary = write_swe_bench(logs, run="run.v1")
    write_json(logs / "logs/run_evaluation/run.v1/run.json", {"dataset": "Lite"})
    wh.ingest(logs)
    shutil.rmtree(logs / "logs")
    wh.ingest(logs, shutil.copy(summary, "."))
    assert [(row["model"], row["suite"], row["n"]) for row in wh.leaderboard()] == [
        ("lab/large-4.5", "Lite", 8)
    ]


def test_a_damaged_trial_is_named_and_the_difference_is_a_finding(wh, logs):
    job = write_harbor(logs / "job", TRIALS, mean=0.5)
    (job / "c__997/result.json").write_text('{"task_name": "c", "age')
    [problem] = wh.ingest(logs).problem_list
    assert problem.message.startswith("c__997/result.json: JSON is cut off")
    assert findings(wh, "stated_figure") == [
        "its harness states 0.5, while the mean of its tasks is 0.666667"
    ]
    write_harbor(job, TRIALS, mean=0.5)
    wh.ingest(logs)
    assert not wh.check()


def test_swe_bench_counts_every_task_and_says_why_each_failed(wh, logs):
    wh.ingest(write_swe_bench(logs), suite="Verified")
    assert totals(wh) == {"Verified": 3 / 8}
    assert dict(wh.query("select task, reason from table_rows where not success").rows) == {
        "d": "The patch does not resolve the issue. Tests that still fail: 1. "
        "Tests that it breaks: 0.",
        "e": "The patch is empty.",
        "f": "The evaluation ended with an error.",
        "g": "No patch was submitted.",
        "h": "No patch was submitted.",
    }
    assert "run.2/lab__large-4.5/d/report.json" in wh.show("lab__large-4.5.run.2/d")
    Path("alone").mkdir()
    shutil.copy(logs / "lab__large-4.5.run.2.json", "alone")
    assert wh.ingest("alone").added == 0


def test_swe_bench_takes_its_suite_from_the_logs(wh, logs):
    write_swe_bench(logs)
    write_json(logs / "logs/run_evaluation/run.2/run.json", {"dataset": "lab/SWE-bench_Lite"})
    wh.ingest(logs)
    assert totals(wh) == {"SWE-bench_Lite": 3 / 8}


@pytest.mark.parametrize(
    ("name", "model"),
    [("gpt-4.1.first", "gpt-4.1"), ("gpt-4.20260301", "gpt-4"), ("a__b-3.5-x.v1", "a/b-3.5-x")],
)
def test_a_summary_alone_gives_the_model_and_tasks_that_it_does_not_name(wh, logs, name, model):
    wh.ingest(write_swe_bench("elsewhere", incomplete=[]).rename(logs / f"{name}.json"))
    assert [(row["model"], row["rate"]) for row in wh.leaderboard()] == [(model, 3 / 8)]


@pytest.mark.parametrize(
    ("harness", "lost", "named", "needed"),
    [
        ("swe-bench", "*.json", "", "lab__large-4.5.run.2.json"),
        ("swe-bench", "*.json", "**/a/report.json", "lab__large-4.5.run.2.json"),
        ("lm-eval", "results*", "", f"results_{TIME}.json"),
        ("lm-eval", "results*", "samples*", f"results_{TIME}.json"),
        ("lm-eval", "samples*", "", f"samples_gsm_{TIME}.jsonl"),
        ("harbor", "job/*/result.json", "", "TASK__SUFFIX/result.json"),
    ],
)
def test_files_without_a_denominator_give_no_rate(wh, logs, harness, lost, named, needed):
    WRITERS[harness](logs)
    for file in list(logs.glob(lost)):
        file.unlink()
    with pytest.raises(WarehouseError, match=re.escape(needed)):
        wh.ingest(*(logs.glob(named) if named else [logs]))


def test_the_real_file_of_tau2(wh, reference):
    wh.ingest(reference / "tau2-airline.json.xz")
    [row] = wh.costs()
    assert (row["successes"], row["n"], row["total"]) == (3, 4, pytest.approx(0.070019, abs=1e-6))
    assert sorted(wh.table("trials").column("repeat")) == [0, 1, 2, 3]
    shown = wh.show("tau2-airline/8")
    assert "No acceptable outcome matched." in shown
    assert "Input tokens  57,872" in shown


@pytest.mark.parametrize("is_split", [False, True])
def test_tau2_leaves_out_infrastructure_errors_and_the_users_tokens(wh, logs, is_split):
    write_tau2(logs / "a/results.json", [1 - 1e-7, 0, None, None], is_split=is_split)
    write_tau2(logs / "b/results.json", [1] * 4, user="huge", is_split=is_split)
    wh.ingest(logs)
    rows = {row["entry"]: (row["rate"], row["unscored"]) for row in wh.leaderboard()}
    assert rows == {"large (user_llm=small)": (0.5, 2), "large (user_llm=huge)": (1, 0)}
    assert set(wh.table("trials").column("input_tokens")) == {100}
    assert "failed the check of DB" in wh.show("a/0_r1")
    assert "api_key" not in str(wh.table("runs").rows)


@pytest.mark.parametrize("names_filters", [True, False])
def test_a_filter_is_a_scorer(wh, logs, names_filters):
    write_lm_eval(logs, GSM, names_filters=names_filters)
    wh.ingest(*logs.glob("samples*"))
    assert sorted(wh.table("trials").column("task")) == [f"gsm/{n}" for n in range(4)]
    assert totals(wh) == {"gsm": 0.25}
    for scorer in ("flexible", "exact_match,flexible"):
        assert totals(wh, scorer=scorer) == {"gsm": 0.75}
    assert f"samples_gsm_{TIME}.jsonl:2" in wh.show(f"results_{TIME}/gsm/1")
    wh.ingest(logs, scorer="flexible")
    assert totals(wh) == {"gsm": 0.75}
    assert not wh.check()
    with pytest.raises(WarehouseError, match="Its scorers are: exact_match,strict"):
        wh.ingest(*logs.glob("results*"), scorer="loose")


@pytest.mark.parametrize(("figure", "total"), [(1 / 3, 1 / 3), (0.5, 0.5), (None, 0.5)])
def test_a_group_is_a_suite_and_is_weighted_as_the_harness_weighted_it(wh, logs, figure, total):
    tasks = {"law": {"none": [1, 1]}, "law_extra": {"none": [0] * 4}}
    write_lm_eval(logs, tasks, {"all": (["exam"], None), "exam": (list(tasks), figure)})
    wh.ingest(logs)
    assert totals(wh) == {"exam": pytest.approx(total)}
    assert len(set(wh.table("trials").column("task_id"))) == 6
    assert not wh.check()


def test_runs_in_one_folder_keep_their_samples_and_their_shots(wh, logs):
    write_lm_eval(logs, {"gsm": {"none": [0, 1]}})
    write_lm_eval(logs, {"gsm": {"none": [1, 1]}}, shots=5, time="2026-03-02T10-00-00.000001")
    wh.ingest(logs)
    rates = {row["entry"]: row["rate"] for row in wh.leaderboard()}
    assert rates == {"lab/large (num_fewshot=0)": 0.5, "lab/large (num_fewshot=5)": 1}


def test_versions_of_unrelated_suites_give_no_warning(wh, logs):
    write_lm_eval(logs, GSM)
    write_harbor(logs / "job", TRIALS)
    wh.ingest(logs)
    assert "same rules" not in " ".join(wh.leaderboard().notes)


def test_a_rule_decides_success_among_graded_rewards(wh, logs):
    trials = [harbor_trial(task, reward) for task, reward in zip("ab", (0.9, 0.2), strict=True)]
    wh.ingest(write_harbor(logs / "job", trials, mean=0.55), success_when="score > 0.5")
    assert dict(wh.query("select task, success from trials").rows) == {"a": True, "b": False}


def test_a_file_of_another_shape_is_refused_with_its_name(wh, logs):
    write_json(logs / "a.json", {"info": {"user_info": {}, "agent_info": {}}, "simulations": 3})
    with pytest.raises(WarehouseError, match=r"a\.json: is not as its harness writes it.*simul"):
        wh.ingest(logs)


def test_the_manuals_own_harness_joins_through_an_entry_point(logs, tmp_path):
    page = (PROJECT / "docs/sources.md").read_text()
    [module] = re.findall(r"```python\n(.*?)```", page, re.S)
    assert len(module.splitlines()) < 40
    group, entry = re.search(r'entry-points\."(.*)"\]\n(.*)', page).groups()
    site = tmp_path / "site-packages"
    (site / "quiz-1.dist-info").mkdir(parents=True)
    (site / "quiz-1.dist-info/METADATA").write_text("Name: quiz\nVersion: 1\n")
    (site / "quiz-1.dist-info/entry_points.txt").write_text(f"[{group}]\n" + entry.replace('"', ""))
    (site / "quiz_harness.py").write_text(module)
    answers = [{"id": "q1", "correct": True}, {"id": "q2", "error": "It timed out."}]
    write_json(logs / "a.json", {"quiz": "maths", "model": "m", "accuracy": 1, "answers": answers})
    write_json(logs / "b.json", {"quiz": "maths", "answers": answers})
    options = {"env": os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *sys.path])}}
    done = cli("ingest", logs, **options)
    assert "b.json: the reader of quiz failed on it with KeyError: 'model'" in done.stderr
    assert [row["rate"] for row in cli_rows("leaderboard")] == [0.5]
    assert "states 1, while the mean of its tasks is 0.5" in cli("check", code=1).stdout
