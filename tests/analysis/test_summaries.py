"""`print_results` and `convert_runs_from_dir_to_pandas`."""

import json
import warnings

import pytest
from support import write_episode, write_run

from warehouse.analysis import convert_runs_from_dir_to_pandas, print_results


def test_results_are_printed_for_anomalies_and_the_rest(logs, capsys):
    run = write_run(logs / "m", [True, False, False, False])
    print_results(run)
    assert list(json.loads(capsys.readouterr().out)) == ["unaggregated"]
    write_episode(run / "4", seed=4, object_type="ObjectType.ANOMALY")
    print_results(path=str(run))
    printed = json.loads(capsys.readouterr().out)
    assert (printed["anomaly"]["total_successes"], printed["anomaly"]["n"]) == (1, 1)
    assert printed["unaggregated"] == {
        "mean": 0.25,
        "std": 0.433,
        "conf_int": [0.0063, 0.8059],
        "sem": pytest.approx(0.25),
        "n": 4,
        "total_successes": 1,
    }


def test_the_data_frame_has_a_row_for_each_episode(logs):
    path = ((10, -20, 50), (1, 2, 30))
    write_episode(logs / "m" / "2", seed=2**60, path=path, object_type="ObjectType.POLICE_CAR")
    write_episode(logs / "m" / "10", path=((0, 0, 5),))
    frame = convert_runs_from_dir_to_pandas(directory=logs / "m")
    assert frame.iloc[0].to_dict() == {
        "seed": str(2**60),
        "regenerate_city": "True",
        "object_type": "police car",
        "object_visible": True,
        "success_criterion": False,
        "drone_within_threshold": False,
        "model_claimed": True,
        **{"object_x": 100, "object_y": 200, "object_z": 0},
        **{"drone_rel_x": 10, "drone_rel_y": -20, "drone_rel_z": 50},
        **{"coord_x_0": 10, "coord_y_0": -20, "coord_z_0": 50},
        **{"coord_x_1": 1, "coord_y_1": 2, "coord_z_1": 30},
    }
    assert list(frame["coord_x_1"].isna()) == [False, True]
    assert list(frame[frame["success_criterion"]]["object_type"]) == ["crowd"]


def test_the_data_frame_agrees_with_flysearch_on_its_own_logs(own_logger):
    expected = json.loads((own_logger / "expected.json").read_text())
    compared = 0
    for run in (own_logger / "logs").iterdir():
        if not run.name.startswith(("simple-", "description-", "detection-", "cheater-")):
            continue
        episodes = [expected[f"{run.name}/{n}"] for n in range(len(list(run.iterdir())))]
        with warnings.catch_warnings(action="ignore"):
            frame = convert_runs_from_dir_to_pandas(run)
        glimpses = frame.filter(like="coord_x_").count(axis="columns")
        assert list(zip(frame["success_criterion"], glimpses, strict=True)) == [
            (each["success"], each["glimpses"]) for each in episodes if each["glimpses"]
        ]
        compared += len(frame)
    assert compared > 50
