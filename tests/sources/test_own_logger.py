"""Logs that FlySearch's own runner wrote, and the facts around the paper's verdicts."""

import json

import pytest
from support import write_episode

from warehouse import Warehouse
from warehouse.files.folders import DiskFolder
from warehouse.sources.flysearch.frames import read_frames, read_remains

# FlySearch's plain agent and its test agent leave nothing that tells them from a user's own.
AGENTS = {"simple_llm": "unknown", "parsing_error": "unknown", None: "unknown"}
AGENTS["detection_cheater_factory"] = "detection_cheater"


@pytest.fixture(scope="module")
def own_wh(own_logger, tmp_path_factory):
    wh = Warehouse(tmp_path_factory.mktemp("own") / "wh.duckdb")
    wh.ingest(own_logger / "logs")
    return wh


def test_every_episode_is_as_its_runner_flew_it(own_wh, own_logger):
    expected = json.loads((own_logger / "expected.json").read_text())
    rows = own_wh.query(
        "select *, (select list((glimpse, action) order by position) from messages "
        "where kind = 'reply' and episode_id = outcomes.episode_id) as replies, "
        "(select path || '/' || folder from episode_locations "
        "where episode_id = outcomes.episode_id) as folder from episode_outcomes as outcomes"
    )
    assert len(rows) == len(expected) - 1  # one failed before its first glimpse
    for row in rows:
        name = "/".join(row["folder"].split("/")[-2:])
        truth = expected[name]
        assert row["agent"] == AGENTS.get(truth.get("agent"), truth.get("agent")), name
        assert row["suite"] == truth["suite"], name
        assert row["glimpses"] == truth.get("pictures", truth["glimpses"]), name
        assert not row["has_stray_positions"], name
        assert not row["has_missing_positions"], name
        if row["agent"] != "human" and truth.get("success") is not None:
            assert row["success"] == truth["success"], name
        if replies := truth.get("replies_by_glimpse"):
            if row["ending"] == "out_of_corrections":
                replies.pop()  # the runner asks once more, and neither uses nor logs the answer
            assert list(map(tuple, row["replies"])) == [(n, kind) for n, _, kind in replies], name


def test_every_flight_starts_at_its_planned_start_in_the_common_frame(own_wh):
    assert own_wh.query(
        "select bool_and(y_m = start_y_m) from episode_positions "
        "inner join episode_setups using (episode_id) where glimpse = 0"
    ).rows == [(True,)]


@pytest.mark.parametrize("run", ["simple-fs2", "description-fs2", "generalist-fs2"])
def test_fs_2_frames_follow_the_example(own_logger, run):
    folder = own_logger / "logs" / run / "0"
    frames = read_frames(DiskFolder(str(folder)))
    pictures = [(folder / f"{number}.png").read_bytes() for number in range(4)]
    assert [frames.example, *frames.glimpses.values()] == pictures


def test_the_paper_s_logs_have_13_episodes_with_stray_positions(reference_wh):
    strays = reference_wh.table("stray_position_episodes")
    assert len(strays) == 13
    assert [
        (row["run"], row["episode"])
        for row in strays
        if row["success"] != row["success_without_strays"]
    ] == [("GPT4o-ForestNew", 200), ("Qwen2-VL-72B-ForestNew", 203)]
    assert "3 glimpses, 7 stray positions" in reference_wh.show("Qwen2-VL-72B-CityNew/201")


def test_what_there_is_of_an_unscored_episode_can_be_read(logs):
    folder = write_episode(logs / "0")
    (folder / "scenario_params.json").unlink()
    (folder / "1_coords.txt").write_text("(0, 0")
    (folder / "1.png").write_text("picture")
    glimpses, messages, frames = read_remains(DiskFolder(str(folder)))
    assert [(each.glimpse, each.z_m) for each in glimpses] == [(0, 50)]
    assert [each.action for each in messages if each.action] == ["move", "claim"]
    assert frames == {1: b"picture"}
    assert read_remains(DiskFolder(str(logs))) == ([], [], {})
