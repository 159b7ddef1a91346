"""Killed and replaced flights, rows that cover different cells, and what a new version changed."""

import pytest
from support import cli_rows, write_episode, write_run

from warehouse import Warehouse
from warehouse.output.notes import of_kind
from warehouse.stats import holm, wilson

FAILURE = ((10, 10, 50), (0, 0, 40))


def test_a_killed_flight_gives_way_to_the_same_models_retry(wh, logs):
    write_run(logs / "m-City", [1] * 5 + [0])
    for number in range(6, 10):
        write_episode(logs / "m-City" / str(number), seed=number, path=FAILURE, termination=None)
    write_run(logs / "m-City-retry", [1] * 4, first_seed=6)
    write_run(logs / "other-City", [0] * 10)
    wh.ingest(logs)
    for table in (wh.success("model", model="m"), wh.leaderboard(model="m")):
        assert (table[0]["successes"], table[0]["n"]) == (9, 10)
        assert of_kind(table.notes, "retried")[0].values["count"] == 4
        assert not of_kind(table.notes, "unfinished")
    assert wh.compare("m", "other")[0]["rate_a"] == 0.9
    assert wh.success(run="m-City")[0]["n"] == 10
    assert wh.success("", run=["m-City", "other-City"])[0]["n"] == 20


def test_replacing_failures_is_warned_of(wh, logs):
    for of_m, of_n in (([0, 0, 1], [1, 1, 1]), ([1, 1, 1], [0, 0, 1])):
        wh.ingest(write_run(logs / "m", of_m), write_run(logs / "n", of_n, first_seed=10))
    for table in (wh.success(), wh.leaderboard(), wh.compare("m", "n")):
        assert of_kind(table.notes, "replaced_failures")[0].values["runs"] == {"m": (2, 2)}
    assert not of_kind(wh.success(run="n").notes, "replaced_failures")


def test_unscored_flights_without_a_scenario_fail_one_by_one(wh, logs):
    write_run(logs / "m", [1] * 4)
    for name in "23":
        (logs / "m" / name / "scenario_params.json").write_text("{")
    write_run(logs / "n", [1, 0, 0, 0])
    wh.ingest(logs)
    failed, other = wh.success(unscored="fail")
    assert (failed["n"], failed["rate"], failed["unscored"]) == (4, 0.5, 2)
    assert failed["ci_low"] == pytest.approx(0.0676, abs=1e-4)
    assert wh.leaderboard(unscored="fail").column("rate") == [0.5, other["rate"]]
    assert "m is largely unscored" in wh.compare("m", "n", unscored="fail").gate_failure


def test_rows_that_cover_different_cells_are_warned_of(reference_wh):
    models = {"model": ["GPT4o", "Gemini"]}
    [note] = of_kind(reference_wh.success("model", **models).notes, "uneven_cells")
    assert "Only some include FS-2 city." in note
    for by, options in (("model,suite", models), ("model", {"suite": "FS-1"})):
        assert not of_kind(reference_wh.success(by, **options).notes, "uneven_cells")


def test_the_views_take_repeats_that_agree_for_one_flight(wh, logs):
    for repeat in range(3):
        for number in range(4):
            path = FAILURE if number else ((10, 10, 50), (0, 0, 8))
            write_episode(logs / "m" / f"{number}_r{repeat}", seed=number, path=path)
    wh.ingest(logs)
    [row] = wh.table("success_by_run")
    assert (row["n"], row["successes"]) == (12, 3)
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(wilson(1, 4))


def test_a_row_of_versions_agrees_with_itself(wh, logs):
    write_run(logs / "a-City-old", [1, 0, 0, 0, 1, 1, 1, 1])
    write_run(logs / "b-City-old", [1, 1, 0, 0, 0, 0, 0, 0])
    write_run(logs / "a-City-new", [0, 0, 0, 0])
    write_run(logs / "b-City-new", [1, 1, 1, 1])
    write_run(logs / "a-FS2-old", [0] * 8, first_seed=50, difficulty="FS2")
    wh.ingest(logs)
    wh.label("*-new", benchmark_version="1.1")
    *steps, between_suites = wh.versions()
    found = [(r["model"], r["rate_from"], r["rank_from"], r["ranking_holds"]) for r in steps]
    assert found == [("b", 0.5, 1, True), ("a", 0.25, 2, True)]
    assert [row["p_adjusted"] for row in steps] == holm(row["p_value"] for row in steps)
    assert between_suites["p_adjusted"] == between_suites["p_value"]


def test_versions_says_which_scenarios_changed(wh, logs):
    usual = {"passed_object_name": "a crowd", "object_rot": "(0, 0, 0)", "i": "1"}
    write_run(logs / "m-City-old", [1, 1, 1, 1, 0], **usual)
    changes = {
        0: {"object_rot": "(0.0, 0.0, 0.0)", "i": "7"},
        1: {"passed_object_name": "people", "path": FAILURE},
        2: {"object_rot": "(0, 90, 0)"},
        3: {"object_coords": "(5.0, 5.0, 0.0)"},
        9: {},
    }
    for seed, change in changes.items():
        write_episode(logs / "m-City-new" / str(seed), seed=seed, **(usual | change))
    wh.ingest(logs)
    wh.label("*-new", benchmark_version="1.1")
    columns = ("status", "parameters", "seeds", "rate_from", "rate_to")
    assert [tuple(map(row.get, columns)) for row in cli_rows("versions", "--scenarios")] == [
        ("unchanged", None, ["0"], 1, 1),
        ("changed", "object_coords", ["3"], 1, 1),
        ("changed", "object_rot", ["2"], 1, 1),
        ("changed", "passed_object_name", ["1"], 1, 0),
        ("added", None, ["9"], None, 1),
        ("removed", None, ["4"], 0, None),
    ]
    for table in (wh.versions(), wh.compare("version=1.1", "version=1.0")):
        [note] = of_kind(table.notes, "changed_tasks")
        assert note.values == {"count": 2, "parameters": ["object_rot", "passed_object_name"]}


def test_a_jobs_gate_with_a_margin_needs_evidence(logs, tmp_path):
    for run in ("old", "new"):
        write_run(logs / run, [1, 0, 1, 1])
    gate = '[[gates]]\ncandidate = "new"\nbaseline = "old"\n'
    margins = "".join(f"{gate}margin = {margin}\n" for margin in (0.05, 0.8))
    (tmp_path / "job.toml").write_text(f'logs = "logs"\n[tables]\n{gate}{margins}')
    assert list(Warehouse.run_job("job.toml").failed_gates) == [
        "Gate failed: new is not shown to be no worse than old, within 5 points. Nor is it shown "
        "to be worse: these scenarios can only show a margin of 76 points. Run more scenarios, "
        "widen the margin, or leave it out."
    ]
