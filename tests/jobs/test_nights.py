"""Nightly jobs: which results form a night, and what their gates make of it."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from harness_support import harbor_trial, write_harbor
from inspect_support import sample, write_log
from support import cli, write_run

from warehouse import Warehouse, WarehouseError

GOOD = [True] * 136 + [False] * 28
BAD = [True] * 61 + [False] * 103
NIGHTLY = '[[gates]]\ncandidate = "@new"\nbaseline = "@previous"\n'
DATED = '[[inputs]]\npaths = "results/*.csv"\nmodel = "agent"\n'


def write_job(*parts, outputs="[tables]\n"):
    Path("job.toml").write_text("\n".join([*parts, outputs]))


def write_table(path, outcomes, first=0, **columns):
    """An outcome of None is a trial that crashed."""
    Path(path).parent.mkdir(exist_ok=True)
    rows = [
        [f"t{n}", "" if outcome is None else int(outcome), *columns.values()]
        for n, outcome in enumerate(outcomes, first)
    ]
    lines = [["task", "success", *columns], *rows]
    Path(path).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


def run(**options):
    return Warehouse.run_job("job.toml", **options)


def night(day, outcomes, **columns):
    write_table(f"results/2026-03-{day:02}.csv", outcomes, **columns)
    return run()


def let_a_day_pass():
    with duckdb.connect("flysearch.duckdb") as connection:
        connection.execute("update arrivals set seen_at = seen_at - interval 1 day")


def noisy(outcomes, seed):
    chance = random.Random(seed)
    return [outcome != (chance.random() < 0.03) for outcome in outcomes]


def test_an_overwritten_table_is_compared_whole_and_may_return_to_an_earlier_state():
    write_job('logs = "results.csv"', NIGHTLY)
    write_table("results.csv", GOOD)
    first = run()
    assert not first.failed_gates
    assert "nothing to compare with" in first.summary
    write_table("results.csv", BAD)
    [failure] = run().failed_gates
    assert "82.9% to 37.2%, -45.7 points" in failure
    assert "on 164 tasks" in failure
    write_table("results.csv", GOOD)
    assert run().summary.startswith("Every gate passed.")


def test_a_table_that_was_ingested_by_hand_is_a_night_of_its_own(wh):
    write_table("a.csv", GOOD, model="agent")
    write_table("b.csv", BAD, model="agent")
    wh.ingest("a.csv")
    write_job()
    run()
    wh.ingest("b.csv")
    result = run()
    assert result.summary.startswith("agent is lower than on")
    assert "82.9% to 37.2%" in result.changes_file.read_text()


def test_a_run_that_reaches_harder_tasks_gets_no_verdict(logs):
    write_job('logs = "logs"', NIGHTLY)
    write_run(logs / "alpha", [True] * 30)
    run()
    write_run(logs / "alpha", [True] * 30 + [False] * 30)
    result = run()
    assert not result.failed_gates
    assert "lower" not in result.changes_file.read_text()
    assert "30 new episodes" in result.summary


def test_a_gate_on_a_growing_run_is_judged_as_compare_live_judges(wh):
    write_table("base.csv", [True, False] * 50)
    write_table("new.csv", [True, False] * 45 + [False, True] * 5)
    gate = '[[gates]]\ncandidate = "new"\nbaseline = "base"\nmargin = 0.08'
    write_job('logs = ["base.csv", "new.csv"]', gate)
    [failure] = run().failed_gates
    assert wh.compare("new", "base", margin=0.08).gate_failure is None
    assert wh.compare("new", "base", margin=0.08, live=True).gate_failure in failure


def test_a_month_of_nights():
    tell = "import sys; open('told', 'a').write(sys.stdin.readlines()[2])"
    on_failure = f"on_failure = {json.dumps([sys.executable, '-c', tell])}\nkeep = 2"
    write_job(on_failure, DATED, NIGHTLY + 'max_silence = "36h"')
    crashed, missing, regressed = 8, (14,), range(20, 24)
    failed = {}
    for day in range(1, 31):
        outcomes = noisy(BAD if day in regressed else GOOD, day)
        if day in missing:
            assert not run().is_new  # only 24 hours have passed
            let_a_day_pass()
            result = run()
        else:
            result = night(day, outcomes[:40] if day == crashed else outcomes)
        if result.failed_gates:
            [failed[day]] = result.failed_gates
        let_a_day_pass()
    assert list(failed) == [crashed, *missing, *regressed]
    assert "incomplete: 40 of 164 tasks" in failed[crashed]
    assert "more than 36 hours ago" in failed[14]
    assert all("is lower than on 2026-03-19" in failed[day] for day in regressed)
    told = Path("told").read_text().splitlines()
    assert [line.split()[3:6] for line in told] == [
        ["agent", "is", "incomplete:"],
        ["No", "new", "results"],
        ["agent", "is", "lower"],
    ]

    shutil.rmtree("reports")
    write_job(DATED, NIGHTLY, outputs="[site]\nepisodes = false")
    chart = duckdb.read_csv(str(run().report / "site/tables/nights.csv"))
    days = chart.select("day(night::date), has_failed").fetchall()
    assert [day for day, _ in days] == [day for day in range(1, 31) if day not in missing]
    assert [day for day, has_failed in days if has_failed] == [crashed, *regressed]


def test_a_failed_gate_goes_on_failing_until_its_level_is_accepted(wh):
    write_job(DATED, NIGHTLY)
    night(1, GOOD)
    assert night(2, BAD).failed_gates
    assert run().failed_gates
    assert "than on 2026-03-01" in night(3, noisy(BAD, 3)).failed_gates[0]
    done = cli("report", "--config", "job.toml", "--accept")
    assert "with the new level accepted" in done.stderr
    wh.export("backup")
    Path(wh.path).unlink()
    wh.ingest("backup")
    assert not night(4, noisy(BAD, 4)).failed_gates
    assert night(5, [False] * 164).failed_gates


def test_small_steps_do_not_add_up_unnoticed():
    write_job(DATED, NIGHTLY)
    solved = (40, 90, 84, 78, 72)
    *earlier, last = (night(d, [n < k for n in range(100)]) for d, k in enumerate(solved[:4], 1))
    assert not any(each.failed_gates for each in earlier)
    assert "lower than on 2026-03-02: 90.0% to 78.0%" in last.failed_gates[0]
    run(accept=True)
    assert not night(5, [n < 72 for n in range(100)]).failed_gates


@pytest.mark.parametrize("name", ["results/2026-03-01.csv", "results/2026-03-02.csv"])
def test_an_empty_file_is_a_crashed_night(name):
    write_job(DATED, NIGHTLY)
    night(1, GOOD)
    Path(name).write_text("")
    assert f"No results can be read from {Path(name).name}" in run().failed_gates[0]
    assert run().failed_gates
    result = night(3, GOOD)
    assert not result.failed_gates
    assert "copy" not in result.changes_file.read_text()


def test_a_harness_job_without_trials_or_in_progress_passes_no_gate(logs):
    write_job('logs = "logs"', NIGHTLY)
    trials = [harbor_trial(f"t{n}", 1) for n in range(20)]
    for count, failure in ((20, ""), (0, "No results can be read"), (5, "after 5 of 20 tasks")):
        write_harbor(logs / f"2026-03-0{1 + (count < 20)}", trials[:count], planned=20)
        assert [failure in each for each in run().failed_gates] == [True] * bool(failure)


def test_a_dated_night_with_other_tasks_or_without_a_model_fails():
    write_job('logs = "results/*/*.csv"', NIGHTLY)
    for day, models in ((1, "ab"), (2, "ab"), (3, "a")):
        for model in models:
            Path(f"results/{model}").mkdir(parents=True, exist_ok=True)
            write_table(f"results/{model}/2026-03-0{day}.csv", noisy(GOOD, day), model=model)
        failures = run().failed_gates
    assert failures == ("Gate failed: The newest results lack b.",)
    run(accept=True)
    write_table("results/a/2026-03-04.csv", BAD, first=200, model="a")
    [failure] = run().failed_gates
    assert "a shares no task with 2026-03-03" in failure


def test_a_smaller_benchmark_can_be_accepted():
    write_job(DATED, NIGHTLY)
    night(1, GOOD)
    assert "incomplete" in night(2, GOOD[:100]).failed_gates[0]
    assert not run(accept=True).failed_gates
    assert not night(3, noisy(GOOD, 3)[:100]).failed_gates


def test_a_night_that_ends_is_judged_again_and_crashed_trials_pass_no_gate():
    write_job(DATED, NIGHTLY)
    night(1, GOOD)
    assert "incomplete" in night(2, GOOD[:80]).failed_gates[0]
    assert not night(2, GOOD).failed_gates
    assert "incomplete: 0 of 164" in night(3, [None] * 164).failed_gates[0]
    assert "on 163 tasks" in night(4, BAD[1:], first=1).failed_gates[0]


def test_one_gate_covers_every_model_and_notices_one_that_is_left_out():
    write_job('logs = "results.csv"', NIGHTLY)

    def both(**models):
        lines = [f"{m},t{n},{int(its)}" for m in models for n, its in enumerate(models[m])]
        Path("results.csv").write_text("\n".join(["model,task,success", *lines]) + "\n")
        return run().failed_gates

    assert not both(a=GOOD, b=GOOD)
    [failure] = both(a=noisy(GOOD, 1), b=BAD)
    assert failure.startswith("Gate failed: b is lower")
    assert both(b=GOOD) == ("Gate failed: The newest results lack a.",)


@pytest.mark.parametrize("column", ["date", "commit"])
def test_a_column_that_names_the_night_makes_no_new_entry(column):
    write_job(DATED, NIGHTLY)
    night(1, GOOD, **{column: "2026-03-01"})
    assert "82.9% to 37.2%" in night(2, BAD, **{column: "2026-03-02"}).failed_gates[0]


def test_dated_tables_without_a_model_do_not_pass_for_ever():
    write_job('logs = "results/*.csv"', NIGHTLY)
    night(1, GOOD)
    assert "82.9% to 37.2%" in night(2, BAD).failed_gates[0]


def test_new_results_can_be_held_to_a_named_baseline():
    write_table("base.csv", GOOD)
    write_job('logs = "base.csv"', DATED, '[[gates]]\ncandidate = "@new"\nbaseline = "base"')
    assert not night(1, noisy(GOOD, 1)).failed_gates
    assert "agent is lower than base: 82.9% to 37.2%" in night(2, BAD).failed_gates[0]


def test_flights_and_samples_have_nights_too(logs):
    write_job('logs = "logs"', NIGHTLY)
    for number, outcome in enumerate((True, False), 1):
        write_run(logs / f"alpha-City-{number}", [outcome] * 20)
        samples = [sample(f"q{n}", "C" if outcome else "I") for n in range(20)]
        write_log(logs / f"{number}.eval", samples)
        failures = run().failed_gates
    assert len(failures) == 2
    assert all("100.0% to 0.0%" in failure for failure in failures)


def test_the_line_of_schedule_runs_in_an_empty_environment():
    write_job(DATED, NIGHTLY)
    night(1, GOOD)
    write_table("results/2026-03-02.csv", BAD)
    line = cli("schedule", "job.toml", "--cron", "0 6 * * *").stdout.splitlines()[-1]
    command = line.split(maxsplit=5)[5]
    done = subprocess.run(["/bin/sh", "-c", command], env={}, cwd="/", capture_output=True)
    assert done.returncode == 1
    assert b"-45.7 points" in done.stderr


@pytest.mark.parametrize(
    ("gate", "mistake"),
    [
        ('candidate = "@previous"\nbaseline = "a"', "can only be the candidate"),
        ('candidate = "@new"', r"gates\[1\].baseline: is required"),
        ('max_silence = "soon"', 'expected a time such as "90m"'),
    ],
)
def test_a_wrong_gate_is_named(gate, mistake):
    write_job(DATED, f"[[gates]]\n{gate}")
    with pytest.raises(WarehouseError, match=mistake):
        run()
