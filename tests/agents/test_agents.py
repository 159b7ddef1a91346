"""Custom agents: what they leave in the logs, and the dry-run flight."""

import json

import numpy as np
import pytest
from support import CLAIM, MOVE, cli, rates, write_episode

from warehouse import Warehouse, WarehouseError
from warehouse.agents import dry_run
from warehouse.demo import generate_logs

CHEATER = """
class Agent:
    def __init__(self):
        self.heights, self.marked = [], []

    def sample_action(self, observation):
        self.heights.append(observation["altitude"][0])
        self.marked.append(observation["image"])
        x, y, z = self.position = observation["cheats"]["real_position"]
        return {"found": int(z <= 5), "coordinate_change": (-x, -y, 5 - z)}

    def correct_previous_action(self, fail_reason):
        raise AssertionError(fail_reason)

    def get_agent_info(self):
        return {"conversation_history": [], "heights": self.heights, "marked": self.marked,
                "real_position": self.position, "unused": []}

class Factory:
    def create_agent(self, prompt, **kwargs):
        return Agent()
"""


def agent_info(folder, **info):
    (folder / "agent_info.json").write_text(json.dumps({"conversation_history": [], **info}))


def test_replies_in_the_action_archive_are_scored(wh, logs):
    for number, last in enumerate((CLAIM, MOVE)):
        folder = write_episode(logs / "run" / str(number), termination="unknown error")
        (folder / "simple_conversation.json").write_text("[]")
        agent_info(folder, action_archive=[MOVE, last], summary_archive=["a", "b"])
    cut = logs / "run" / "0" / "agent_info.json"
    cut.write_text(cut.read_text()[:-4])
    wh.ingest(logs)
    rows = wh.query("select success, agent from episode_outcomes order by episode").rows
    assert rows == [(True, "generalist_one"), (False, "generalist_one")]


def test_agents_and_ablations_are_inferred_or_labelled(wh, logs):
    for run, info in {"cheat": [{}], "detect": [{}, {"returns": [1]}], "plain": [{}]}.items():
        for number, extra in enumerate(info):
            folder = write_episode(logs / run / str(number))
            agent_info(folder, **extra)
            if run != "plain":
                (folder / "annotations_0.png").touch()
                (folder / "annotations_7.png").touch()
    wh.ingest(logs)
    assert [(row["agent"], row["is_ablation"]) for row in wh.runs()] == [
        ("detection_cheater", True),
        ("detection_driven_description_llm", False),
        ("unknown", False),
    ]
    assert set(wh.table("episode_outcomes").column("glimpses")) == {2}
    assert wh.query("select distinct key, number from extra_images order by 2").rows == [
        ("annotations", 0),
        ("annotations", 7),
    ]
    cli("label", "plain", "--ablation")
    cli("label", "cheat", "--no-ablation")
    assert wh.runs().column("is_ablation") == [False, False, True]


def test_a_users_agent_is_flown_ingested_and_queried(tmp_path):
    (tmp_path / "mine.py").write_text(CHEATER)
    done = cli("demo", "--agent", "mine:Factory", "--scenarios", 2, "--out", "flown")
    assert "100.0%" in done.stdout
    wh = Warehouse("flown/demo.duckdb")
    assert rates(wh, "suite") == {"FS-1": (4, 4, 0), "FS-2": (2, 2, 0), "FS-Anomaly-1": (2, 2, 0)}
    assert {(row["is_synthetic"], row["is_ablation"]) for row in wh.runs()} == {(True, True)}
    state = wh.query("select distinct key, value ->> -1 from episode_agent_state order by key")
    assert state.rows == [("heights", "5"), ("real_position", "5")]
    assert len(wh.table("extra_images")) == 16
    assert not wh.table("ingest_problems")


class Stubborn:
    """Its own factory. It repeats one move, and keeps what it was told."""

    def __init__(self, move, info=None):
        self.move, self.reasons, self.observations = move, [], []
        self.info = {"conversation_history": []} if info is None else info

    def create_agent(self, prompt, max_glimpses, object_desc, search_area_rectangle_length):
        return self

    def sample_action(self, observation):
        self.observations.append(observation)
        return {"found": 0, "coordinate_change": self.move}

    def correct_previous_action(self, fail_reason):
        self.reasons.append(fail_reason)
        return {"found": 0, "coordinate_change": self.move}

    def get_agent_info(self):
        return self.info


@pytest.mark.parametrize(
    ("move", "first_reason"),
    [
        ((0, 0, 400), {"reason": "too_high", "alt_max": 120}),
        ((201, 0, 0), {"reason": "out_of_bounds", "xy_bound": 200}),
        ((130, 0, 0), {"reason": "reckless"}),
    ],
)
def test_the_flight_rejects_moves_five_times(wh, logs, move, first_reason):
    agent = Stubborn(move)
    dry_run(agent, logs, scenarios=1)
    wh.ingest(logs)
    assert first_reason.items() <= agent.reasons[0].items()
    assert len(agent.reasons) == 4 * 5
    assert wh.query("select distinct outcome, glimpses from episode_outcomes").rows == [
        ("out_of_corrections", 1)
    ]


def test_observations_collisions_and_glimpse_budgets(wh, logs):
    agent = Stubborn((0, 0, -500))
    dry_run(agent, logs, scenarios=1)
    first, second, *_, last = agent.observations
    assert (first["image"].shape, first["image"].dtype) == ((500, 500, 3), np.uint8)
    assert (first["collision"], second["collision"], list(second["altitude"])) == (0, 1, [1])
    assert ("class_image" in first, "class_image" in last) == (False, True)
    wh.ingest(logs)
    assert wh.query(
        "select distinct suite, glimpses, image_file from episode_outcomes "
        "inner join glimpses using (episode_id) where glimpse = 0 order by 1"
    ).rows == [("FS-1", 10, "0.png"), ("FS-2", 20, "1.png"), ("FS-Anomaly-1", 10, "0.png")]


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (Stubborn((0, 0, 0), info={"notes": 1}), "conversation_history"),
        (
            Stubborn((0, 0, 0), info={"conversation_history": [], "seen": {1}}),
            "'seen'.*cannot be logged",
        ),
        (Stubborn((1, 2)), "coordinate_change"),
    ],
)
def test_a_broken_interface_is_a_clear_error(logs, agent, cause):
    with pytest.raises(WarehouseError, match=cause):
        dry_run(agent, logs, scenarios=1)


def test_an_agent_that_raises_ends_its_episode(wh, logs):
    agent = Stubborn((0, 0, 0))
    agent.sample_action = lambda observation: 1 / 0
    errors = dry_run(agent, logs, scenarios=1)
    assert "ZeroDivisionError" in errors[0]
    assert sum("abort the whole benchmark" in error for error in errors) == 1
    wh.ingest(logs)
    assert wh.table("episode_outcomes").column("outcome") == ["error"] * 5
    assert sum("the agent raised" in error for error in errors) == 5


@pytest.mark.parametrize("agent", ["nothing:Factory", "json:missing", "json", "json:dumps"])
def test_a_wrong_factory_is_a_clear_error(agent):
    assert agent in cli("demo", "--agent", agent, code=2 if ":" not in agent else 1).stderr


def test_the_generator_is_seeded_and_has_every_layout(tmp_path, demo_wh):
    def files(name, seed):
        generate_logs(tmp_path / name, scenarios=1, seed=seed)
        return {
            p.relative_to(tmp_path / name): p.read_bytes() for p in (tmp_path / name).rglob("*.txt")
        }

    assert files("a", 1) == files("b", 1) != files("c", 2)
    episodes = demo_wh.table("episode_outcomes")
    assert set(episodes.column("layout")) == {"current", "legacy", "human"}
    assert set(episodes.column("is_synthetic")) == {True}
    assert not any(demo_wh.check().column("is_finding"))
