"""FlySearch's analysis classes."""

import json
import pickle
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image
from support import CLAIM, MOVE, write_episode, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.analysis import (
    CriterionPlotter,
    Run,
    RunAnalyser,
    load_all_runs_from_a_dir,
    load_runs_from_warehouse,
)


def contents(run):
    names = "params coords comments object_bbox username start_position end_position object_type"
    names += " seed model_claimed forest_level real_object_coords"
    return {name: getattr(run, name) for name in names.split()}


def rates(groups, *arguments, **keywords):
    return CriterionPlotter([]).plot_accuracy_in_aggregated_runs(groups, *arguments, **keywords)


def test_an_episode_has_flysearchs_attributes(logs):
    folder = write_episode(logs / "m" / "3", seed=2**40, object_type="ObjectType.RED_SPORT_CAR")
    run = Run(str(folder))
    assert run.path == folder
    assert contents(run) == {
        "params": json.loads((folder / "scenario_params.json").read_text()),
        "coords": [(10, 10, 50), (0, 0, 8)],
        "comments": [MOVE, CLAIM],
        "object_bbox": (0, 100, 0, 200, 300, 150),
        "username": None,
        "start_position": (10, 10, 50),
        "end_position": (0, 0, 8),
        "object_type": "RED_SPORT_CAR",
        "seed": 2**40,
        "model_claimed": True,
        "forest_level": False,
        "real_object_coords": (100, 200, 0),
    }
    assert {type(value) for value in run.start_position + run.end_position} == {float}
    getters = (run.get_params, run.get_coords, run.get_comments, run.get_object_bbox)
    assert [get() for get in getters] == [run.params, run.coords, run.comments, run.object_bbox]
    assert (run.get_username(), run.username_recorded(), run.get_images()) == (None, False, [])
    assert contents(pickle.loads(pickle.dumps(run))) == contents(run)


def test_changing_one_episodes_parameters_leaves_others_alone(logs):
    folder = write_episode(logs / "m" / "0")
    Run(folder).params["seed"] = "changed"
    assert Run(folder).params["seed"] == "1"


def test_a_run_loads_in_numeric_order_and_names_what_it_leaves_out(logs):
    run = write_run(logs / "m", [True] * 12)
    (run / ".DS_Store").write_text("litter")
    (run / "plots").mkdir()
    (run / "4" / "1_coords.txt").write_text("(4, -2")
    with pytest.warns(UserWarning, match=r"4/1_coords\.txt: expected three.*left out"):
        loaded = load_all_runs_from_a_dir(run)
    assert [each.seed for each in loaded] == [0, 1, 2, 3, *range(5, 12)]
    with pytest.warns(UserWarning, match="no episode folders"):
        assert load_all_runs_from_a_dir(logs) == []
    for load in (Run, load_all_runs_from_a_dir):
        with pytest.raises(WarehouseError, match="nowhere: cannot be read"):
            load(logs / "nowhere")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_path_may_lead_into_an_archive(logs, kind):
    run = write_run(logs / "m", [True, False])
    Image.new("RGB", (4, 4), "red").save(run / "1" / "0.png")
    archive = shutil.make_archive("packed", kind, logs)
    expected = [contents(each) for each in load_all_runs_from_a_dir(run)]
    for path in (archive, f"{archive}/m"):
        assert [contents(each) for each in load_all_runs_from_a_dir(path)] == expected
    assert [image.size for image in Run(f"{archive}/m/1").get_images()] == [(4, 4)]
    with pytest.raises(WarehouseError, match="not a folder in the archive"):
        Run(f"{archive}/m/7")


def test_replies_come_from_the_action_archive_without_a_conversation(logs):
    folder = write_episode(logs / "m" / "0")
    (folder / "simple_conversation.json").unlink()
    assert (Run(folder).comments, Run(folder).model_claimed) == ([], True)
    (folder / "agent_info.json").write_text(json.dumps({"action_archive": [MOVE, MOVE]}))
    assert (Run(folder).comments, Run(folder).model_claimed) == ([MOVE, MOVE], False)


def test_a_warehouse_gives_the_same_episodes_with_the_logs_gone(demo_logs, tmp_path, wh):
    copy = shutil.copytree(demo_logs, tmp_path / "copy")
    wh.ingest(copy)
    stored = load_runs_from_warehouse(wh)
    expected = [contents(Run(run.path)) for run in stored]
    with_images = next(n for n, run in enumerate(stored) if run.get_images())
    shutil.rmtree(copy)
    stored = load_runs_from_warehouse(wh.path)
    assert [contents(run) for run in stored] == expected
    assert len(stored) == len(wh.table("episodes"))
    assert stored[with_images].get_images() == []
    chosen = load_runs_from_warehouse(wh, environment="forest", where="success")
    assert chosen
    assert [run.path for run in chosen] == [
        run.path
        for run in stored
        if run.forest_level and RunAnalyser(run).success_criterion_satisfied()
    ]


metres = st.sampled_from([-13, -12, -0.5, 0, 1, 10, 11, 11.5, 12, 13, 13.25, 22])
flights = st.fixed_dictionaries(
    {
        "path": st.tuples(st.just((0, 0, 50)), st.tuples(metres, metres, metres)),
        "top_cm": st.sampled_from([-150, -1, 0, 99.99, 100, 250, 4000]),
        "object_type": st.sampled_from(["ObjectType.FOREST_FIRE", "ObjectType.CROWD"]),
        "replies": st.sampled_from([[], [MOVE, MOVE], [MOVE, CLAIM], [CLAIM, f"not found {MOVE}"]]),
        "termination": st.sampled_from([None, "found claimed", "found", "glimpses ran out"]),
    }
)


@settings(max_examples=6)
@given(st.lists(flights, min_size=60, max_size=60), st.sampled_from([10, 0, 9.5, 20]))
def test_the_analyser_agrees_with_the_sql_verdict(flights, threshold):
    with tempfile.TemporaryDirectory() as folder:
        for number, flight in enumerate(flights):
            write_episode(Path(folder, "m", str(number)), seed=number, **flight)
        wh = Warehouse(Path(folder, "wh.duckdb"))
        wh.ingest(Path(folder, "m"))
        runs = load_all_runs_from_a_dir(Path(folder, "m"))
        expected = wh.query(
            "select success, success_unclaimed, is_in_view, is_low_enough, is_claimed "
            f"from episode_outcomes_at(threshold := {threshold}) order by episode"
        )
    assert expected.rows == [
        (
            each.success_criterion_satisfied(threshold),
            each.success_criterion_satisfied(threshold=threshold, check_claimed=False),
            each.object_visible(),
            each.drone_within_altitude_threshold(threshold),
            each.claimed(),
        )
        for each in map(RunAnalyser, runs)
    ]


def test_groups_keep_their_order_and_take_any_criterion(logs):
    runs = load_all_runs_from_a_dir(write_run(logs / "m", [True, False, False, True, False]))
    plotter = CriterionPlotter(runs)
    groups = plotter.aggregate_runs_per_function(lambda r: f"${r.seed % 2}^", lambda r: r.seed > 0)
    assert {key: [run.seed for run in group] for key, group in groups.items()} == {
        "$1^": [1, 3],
        "$0^": [2, 4],
    }
    ax = Figure().add_subplot()
    figures = rates({**groups, "none": []}, ax)
    ax.figure.savefig("bars.png")
    assert list(figures) == ["$1^", "$0^", "none"]
    assert [bar.get_height() for bar in ax.patches[:2]] == [0.5, 0]
    assert json.loads(json.dumps(figures, allow_nan=False))["none"]["mean"] is None
    assert rates({0: runs}, None, None, 40)[0]["total_successes"] == 5
    assert rates({0: runs}, None, lambda run: run.seed == 2)[0]["total_successes"] == 1
    with pytest.warns(UserWarning, match="scenario more than once"):
        rates({0: runs + runs}, None)


def test_groups_by_type_keep_kinds_of_car_apart(logs):
    for number, kind in enumerate(["POLICE_CAR", "WHITE_TRUCK", "POLICE_CAR"]):
        write_episode(logs / "m" / str(number), seed=number, object_type=f"ObjectType.{kind}")
    groups = CriterionPlotter(load_all_runs_from_a_dir(logs / "m")).get_runs_aggregated_per_type()
    assert {kind: len(runs) for kind, runs in groups.items()} == {"POLICE_CAR": 2, "WHITE_TRUCK": 1}


def test_the_folder_of_a_run_has_two_keywords(logs):
    folder = write_run(logs / "m", [True, False])
    for keyword in ("directory", "path"):
        assert [run.seed for run in load_all_runs_from_a_dir(**{keyword: folder})] == [0, 1]
    for arguments in ({}, {"path": folder, "directory": folder}):
        with pytest.raises(WarehouseError, match="path or directory"):
            load_all_runs_from_a_dir(**arguments)


def test_the_tutorials_figures_by_class(reference_logs):
    runs = load_all_runs_from_a_dir(reference_logs / "GPT4o-FS2-City-Reckless1")
    by_class = CriterionPlotter(runs).aggregate_runs_per_function(
        lambda run: (
            "car" if re.search("CAR|PICKUP|TRUCK", run.object_type) else run.object_type.lower()
        )
    )
    figures = rates({"all": runs, **by_class}, None)
    assert {
        key: (f["total_successes"], f["n"], f["conf_int"], f["std"], round(f["sem"], 7))
        for key, f in figures.items()
    } == {
        "all": (7, 200, (0.0142, 0.0708), 0.1838, 0.0130278),
        "car": (0, 35, (0, 0.1), 0, 0),
        "crowd": (2, 40, (0.0061, 0.1692), 0.2179, 0.0348991),
        "fire": (2, 43, (0.0057, 0.1581), 0.2106, 0.0324948),
        "road_construction_site": (2, 48, (0.0051, 0.1425), 0.1998, 0.0291477),
        "large_trash_pile": (1, 34, (0.0007, 0.1533), 0.169, 0.0294118),
    }
    run, analyser = runs[5], RunAnalyser(runs[5])
    assert (run.start_position, run.end_position) == ((-49, 25, 101), (-150, -59, 6))
    assert (run.object_type, analyser.claimed()) == ("RED_SPORT_CAR", True)
    assert analyser.get_euclidean_distance() == pytest.approx(161.2978, abs=1e-4)
    assert not analyser.success_criterion_satisfied()


def test_the_tutorials_figures_by_height(reference_logs):
    plotter = CriterionPlotter(load_all_runs_from_a_dir(reference_logs / "GPT4o-CityNew"))
    figures = rates(plotter.get_runs_aggregated_per_height_bin(), None)
    assert list(figures) == [f"{low} - {low + 10}" for low in range(30, 110, 10)]
    counts = [(35, 52), (16, 37), (12, 46), (8, 40), (5, 49), (4, 40), (2, 35), (0, 1)]
    assert [(each["total_successes"], each["n"]) for each in figures.values()] == counts
    lowest, highest = figures["30 - 40"], figures["100 - 110"]
    assert (lowest["mean"], lowest["std"], lowest["conf_int"]) == (0.6731, 0.4691, (0.5289, 0.7967))
    assert round(lowest["sem"], 7) == 0.0656856
    assert (highest["conf_int"], highest["std"], highest["sem"]) == ((0, 0.975), 0, 0)


def test_real_images_and_human_flights(reference_extras, tmp_path):
    folder = reference_extras / "with-images" / "GPT4o-FS2-City-Reckless1" / "31"
    expected = [Image.open(folder / f"{number}.png").tobytes() for number in range(5)]
    bare = shutil.copytree(folder, tmp_path / "31", ignore=shutil.ignore_patterns("*.png"))
    for path in (folder, bare):
        assert [image.tobytes() for image in Run(path).get_images()] == expected
    humans = load_all_runs_from_a_dir(reference_extras / "human" / "human-fs1")
    assert humans
    for run in humans:
        assert run.username_recorded()
        assert run.model_claimed == "".join(run.comments[-1:]).startswith("FOUND: True")
