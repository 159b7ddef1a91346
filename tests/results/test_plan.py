"""`plan`: which tasks are left, the folders for FlySearch, and how much a comparison needs."""

import json
import random
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from inspect_support import quiz, write_log
from support import cli, cli_rows, write_episode, write_lines, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.output.escape import shell
from warehouse.output.notes import of_kind

STATES = ("tasks", "finished", "missing", "killed", "unscored", "to_run")


def states(plan):
    return [tuple(row[name] for name in STATES) for row in plan]


def read_as_harness(folder):
    """Read a folder of scenarios, and check all that FlySearch's `benchmark` relies on."""
    names = sorted((path.name for path in Path(folder).iterdir()), key=int)
    scenarios = []
    for name in names:
        [file] = Path(folder, name).iterdir()
        assert file.name == "scenario_params.json"
        scenario = json.loads(file.read_text())
        assert all(isinstance(value, str) for value in scenario.values())
        assert scenario["seed"].isdigit()
        for key in ("object_coords", "drone_rel_coords"):
            assert len([float(word) for word in scenario[key][1:-1].split(",")]) == 3
        scenarios.append(scenario)
    assert len({("regenerate_city" in its, its.get("difficulty")) for its in scenarios}) == 1
    return scenarios


def seeds(folder):
    return [int(scenario["seed"]) for scenario in read_as_harness(folder)]


def follow(plan, *, succeeds):
    """Stand in for the harness on each of a plan's folders, and run the printed ingest."""
    for flight, ingest in zip(plan.commands[1::3], plan.commands[2::3], strict=True):
        *options, command, folder = shlex.split(flight)[2:]
        options = dict(zip(options[::2], options[1::2], strict=True))
        scenarios = read_as_harness(folder)
        assert (command, int(options["--number-of-runs"])) == ("benchmark", len(scenarios))
        for number, scenario in enumerate(scenarios):
            path = ((10, 10, 50), (0, 0, 8 if succeeds else 40))
            place = Path("all_logs", options["--run-name"], str(number))
            write_episode(place, path=path, **scenario, i=str(number), drop="False")
        cli(*shlex.split(ingest)[1:])


@pytest.fixture(scope="module")
def flown(built_once):
    """A baseline of ten scenarios. `new` finished 0 to 4, was killed in 5 and crashed in 6."""

    def build(folder):
        wh = Warehouse(folder / "wh.duckdb")
        wh.ingest(write_run(folder / "base", [1, 0] * 5))
        run = write_run(folder / "first try", [1, 0, 0, 1, 0, 0, 0])
        (run / "5" / "termination.txt").unlink()
        (run / "6" / "object_bbox.txt").unlink()
        wh.ingest(run, model="new's", agent="mine", tags={"step": "8 00"})

    return Warehouse(built_once("plan-flown", build) / "wh.duckdb")


def test_prices_give_the_cost_of_what_is_left(flown):
    [row] = flown.plan("new's", like="base", prices={"new's": {"glimpse": 0.5}})
    assert (row["amount"], row["to_run_amount"]) == ("cost", 5)


def test_missing_killed_and_unscored_are_planned_in_order_and_failures_are_not(flown):
    plan = flown.plan("new's", like="base", out="next")
    assert states(plan) == [(10, 5, 3, 1, 1, 5)]
    assert plan.tasks.column("reason") == ["killed", "unscored", "missing", "missing", "missing"]
    assert seeds("next/city") == [5, 6, 7, 8, 9]
    assert (plan[0]["amount"], plan[0]["to_run_amount"]) == ("glimpses", 10)


@pytest.mark.parametrize("succeeds", [True, False])
def test_following_the_plan_completes_the_side(flown, wh, succeeds):
    shutil.copy(flown.path, wh.path)
    follow(wh.plan("new's", like="base", out="my $next"), succeeds=succeeds)
    again = wh.plan("new's", like="base", out="my $next")
    assert (states(again), again.commands) == ([(10, 10, 0, 0, 0, 0)], ())
    assert not Path("my $next/city").exists()
    [row] = comparison = wh.compare("new's", "base")
    assert (row["n"], row["rate_a"], row["replicates_a"]) == (10, 0.7 if succeeds else 0.2, 1)
    assert not of_kind(comparison.notes, "selective_retries", "different_versions")
    assert wh.query("from scenarios").rows == flown.query("from scenarios").rows


def test_the_command_prints_its_commands_beside_any_format(flown):
    arguments = ("plan", "new's", "--like", "base", "--db", flown.path, "--out", "next")
    assert "--number-of-runs 5 benchmark" in cli(*arguments).stdout
    assert states(cli_rows(*arguments)) == [(10, 5, 3, 1, 1, 5)]


def test_a_second_plan_replaces_the_first_and_a_new_name_is_noticed(flown):
    first = flown.plan("bsae", like="base", out="next")
    assert "Did you mean base?" in of_kind(first.notes, "new_side")[0]
    assert seeds("next/city") == list(range(10))
    second = flown.plan("bsae", like="base", out="next", where="seed >= 8")
    assert seeds("next/city") == [8, 9]
    assert first.commands[2] != second.commands[2], "the harness would skip what a run has"
    Path("next/city/notes.txt").touch()
    assert of_kind(flown.plan("bsae", like="base", out="next").notes, "foreign_files")


def test_a_new_seed_gets_the_labels_of_its_model(flown):
    ingest = flown.plan("model=new's,tag.seed=2", like="base", out="next").commands[2]
    assert shlex.split(ingest)[3:-2] == [
        *("--model", "new's", "--agent", "mine", "--tag", "seed=2", "--tag", "step=8 00")
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"like": "base", "where": "not success"}, "never chooses by outcome"),
        ({"like": "base", "where": "glimpses > 1"}, "never chooses by outcome"),
        ({"like": "base", "says": "found"}, "takes no --says"),
        ({"like": "bsae"}, "Did you mean base"),
        ({"like": "base", "detect": 5}, "a fraction such as 0.05"),
        ({"like": "base", "suite": "FS-2"}, "No scored trial matches"),
    ],
)
def test_bad_requests_are_refused(flown, options, message):
    with pytest.raises(WarehouseError, match=message):
        flown.plan("new's", **options)


def test_a_log_folder_is_not_written_to(flown):
    logs = Path(flown.path).parent / "base"
    with pytest.raises(WarehouseError, match="log folder"):
        flown.plan("new's", like="base", out=logs / "next")
    assert not (logs / "next").exists()


def test_without_a_baseline_or_templates_only_broken_trials_are_known(flown):
    plan = flown.plan("new's")
    assert states(plan) == [(7, 5, 0, 1, 1, 2)]
    assert of_kind(plan.notes, "no_task_list")


def test_a_side_with_several_entries_is_told_how_to_choose(wh, logs):
    wh.ingest(write_run(logs / "a", [1, 0, 1]), model="m", tags={"step": "1"})
    wh.ingest(write_run(logs / "b", [0, 1]), model="m", tags={"step": "2"})
    with pytest.raises(WarehouseError, match=r"several entries.*model=m,tag\.step=2"):
        wh.plan("m", like="a")
    assert states(wh.plan("model=m,tag.step=2", like="a")) == [(3, 2, 1, 0, 0, 1)]


def test_logged_parameters_are_written_as_the_harness_reads_them(wh, logs):
    numpy = "(np.float64(30.0), np.float64(-6.0), np.float64(76.0))"
    write_episode(logs / "old" / "1_r0 ", drone_rel_coords=numpy, i="4", drop="False")
    write_episode(logs / "old" / "2_r0 ", seed=2, prompt="cannot exceed 300 meters. 19 moves")
    forest = {"regenerate_city": "False", "regenerate_forest": True, "sun_y": "np.float64(-7.5)"}
    write_episode(logs / "old" / "3_r0 ", seed="np.int64(3)", **forest)
    wh.ingest(logs)
    shutil.rmtree(logs)
    wh.plan("new", like="old", out="next")
    [city], [fs2], [wood] = (read_as_harness(f"next/{n}") for n in ("city", "fs2-city", "forest"))
    assert city["drone_rel_coords"] == "(30.0, -6.0, 76.0)"
    assert {"i", "drop", "difficulty"}.isdisjoint(city)
    assert fs2["difficulty"] == "FS2"
    assert (wood["seed"], wood["sun_y"], "regenerate_city" in wood) == ("3", "-7.5", False)
    wh.ingest("next")
    assert len(wh.table("scenarios")) == 3


def test_templates_give_their_order_and_must_still_be_there(wh, logs):
    for number, seed in enumerate([7, 3, 5]):
        for file in write_episode(logs / "set" / str(number), seed=seed).iterdir():
            if file.name != "scenario_params.json":
                file.unlink()
    wh.ingest(logs)
    wh.plan("new", out="next")
    assert seeds("next/city") == [7, 3, 5]
    assert states(wh.plan("new", like="set")) == [(3, 0, 3, 0, 0, 3)]
    shutil.rmtree(logs / "set")
    with pytest.raises(WarehouseError, match="parameters in set are gone"):
        wh.plan("new", out="next")
    assert seeds("next/city") == [7, 3, 5]


def test_the_published_flights_give_the_official_templates(reference_wh, reference_extras, wh):
    shutil.copy(reference_wh.path, wh.path)
    wh.ingest(reference_extras / "templates")
    wh.plan("new", like="GPT4o", out="logged")
    plan = wh.plan("new", out="official", detect=0.05)
    assert plan.column("available") == plan.column("tasks") == [200, 200, 100, 100, 200]
    for name in ("city", "forest", "fs2-city"):
        assert read_as_harness(f"logged/{name}") == read_as_harness(f"official/{name}")


def test_other_sources_get_the_names_of_their_tasks(wh, tmp_path):
    wh.ingest(write_log(tmp_path / "base.eval", quiz("CICI"), model="base"))
    wh.ingest(write_log(tmp_path / "new.eval", quiz(["I", None]), model="new", task_id="T2"))
    plan = wh.plan("new", like="base", out="next")
    assert states(plan) == [(4, 1, 2, 0, 1, 3)]
    assert Path("next/sums.txt").read_text() == "2\n3\n4\n"


def test_words_reach_the_shell_unchanged():
    words = ["a b", "it's", "$(x)", "line\nbreak\\'é", "\x1b[2J"]
    printed = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {shell(*words)}"])
    assert printed.decode().split("\0")[:-1] == words
    assert shell(*words).isprintable()


@pytest.fixture(scope="module")
def studies(built_once):
    """Suites of 100 tasks, which cost 2 for a and 3 for b. In `lucky` only chance parts the sides,
    in `fixed` nothing is left to chance, and `once` has a single run, with 60 tasks of a."""

    def build(folder):
        chance, lines = random.Random(1), ["model,suite,task,seed,success,cost"]
        for model, cost in (("a", 2), ("b", 3)):
            for task in range(100):
                is_solved = task % 2 if model == "a" else task // 2 % 2
                for seed in range(3):
                    lines.append(f"{model},lucky,t{task},{seed},{chance.random() < 0.5},{cost}")
                    lines.append(f"{model},fixed,t{task},{seed},{bool(is_solved)},{cost}")
                if model == "b" or task < 60:
                    lines.append(f"{model},once,t{task},0,{bool(is_solved)},{cost}")
        Warehouse(folder / "wh.duckdb").ingest(write_lines(folder / "rows.csv", *lines))

    return Warehouse(built_once("plan-studies", build) / "wh.duckdb")


def test_more_tasks_are_advised_while_the_benchmark_has_them(studies):
    [row] = studies.plan("a", like="b", suite="once", detect=0.22)
    # Connor's formula for a discordance of 0.5: (1.96 * 0.7071 + 0.8416 * 0.6720)² / 0.22²
    assert (row["advice"], row["needed"], row["more_trials"]) == ("more_tasks", 79, 19)
    assert (row["amount"], row["to_run_amount"], row["more_amount"]) == ("cost", 80, 38)
    assert studies.plan("a", like="b", suite="once", detect=0.4)[0]["advice"] == "enough"


def test_more_runs_are_advised_only_where_they_can_help(studies):
    [lucky] = studies.plan("a", like="b", suite="lucky", detect=0.1)
    assert (lucky["advice"], lucky["is_lower_bound"]) == ("more_runs", False)
    assert lucky["runs_needed"] >= 5
    assert lucky["more_amount"] == (lucky["runs_needed"] - 3) * 100 * (2 + 3)
    fixed = studies.plan("a", like="b", suite="fixed", detect=0.1)
    assert (fixed[0]["advice"], fixed[0]["more_amount"]) == ("too_small", None)
    assert "the benchmark is too small" in fixed.render()


def test_without_repeats_the_runs_are_only_a_lower_bound(studies):
    plan = studies.plan("a", like="b", suite="once", detect=0.1)
    assert (plan[0]["advice"], plan[0]["is_lower_bound"]) == ("more_runs", True)
    assert of_kind(plan.notes, "runs_unmeasured")


def test_the_printed_ingest_gives_a_table_the_suite_that_was_a_label(wh):
    for model, count in (("base", 4), ("new", 1)):
        lines = ["task,success", *(f"t{n},1" for n in range(count))]
        wh.ingest(write_lines(Path(f"{model}.csv"), *lines), model=model, suite="sums")
    assert "--model new --suite sums" in wh.plan("new", like="base", out="next").commands[-1]
