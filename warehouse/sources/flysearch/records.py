"""What an episode folder holds. The fields are described where they are stored, in the models."""

from typing import Any

from msgspec import Struct

from warehouse.sources.protocol import EntryProblem


class Record(Struct, omit_defaults=True, gc=False):
    """Plain data without cycles."""


class ScenarioRecord(Record):
    scenario_id: int
    environment: str
    seed: int | None
    object_type: str
    object_x_cm: float | None
    object_y_cm: float | None
    object_z_cm: float | None
    start_x_m: float | None
    start_y_m: float | None
    start_z_m: float | None


class ParametersRecord(Record):
    parameters_id: int
    scenario_id: int
    parameters: dict[str, Any]
    object_name: str | None = None
    difficulty: str | None = None
    object_pitch_deg: float | None = None
    object_yaw_deg: float | None = None
    object_roll_deg: float | None = None
    sun_y: float | None = None
    sun_z: float | None = None
    forest_live_trees_density: float | None = None
    forest_dead_trees_density: float | None = None
    forest_stones: float | None = None
    forest_cliffs: float | None = None
    scenario_index: int | None = None
    throws: int | None = None
    cansee_restarts: int | None = None
    is_dropped: bool | None = None
    is_synthetic: bool | None = None


class PromptRecord(Record):
    prompt_id: int
    template_id: int
    text: str


class GlimpseRecord(Record):
    glimpse: int
    x_m: float
    y_m: float
    z_m: float
    image_file: str | None = None


class MessageRecord(Record):
    position: int
    glimpse: int | None
    role: str
    kind: str
    text: str | None = None
    action: str | None = None
    says_found: bool | None = None
    move_x_m: float | None = None
    move_y_m: float | None = None
    move_z_m: float | None = None
    correction_kind: str | None = None


class StateEntry(Record):
    key: str
    value: Any


class ExtraImageRecord(Record):
    key: str
    number: int
    image_file: str


class Facts(Record):
    """One episode in a single row: all that a verdict needs."""

    scenario_id: int
    parameters_id: int
    layout: str
    inferred_suite: str
    box_min_x_cm: float
    box_min_y_cm: float
    box_min_z_cm: float
    box_max_x_cm: float
    box_max_y_cm: float
    box_max_z_cm: float
    end_x_m: float
    end_y_m: float
    end_z_m: float
    glimpses: int
    saw_cheats: bool
    is_abandoned: bool
    is_damaged: bool
    prompt_id: int | None = None
    inferred_version: str | None = None
    inferred_agent: str | None = None
    username: str | None = None
    termination: str | None = None
    flown_glimpses: int | None = None
    stray_positions: int | None = None
    missing_positions: int | None = None
    is_y_negated: bool | None = None
    collisions: int | None = None
    corrections: int | None = None
    last_corrections: int | None = None
    last_action: str | None = None
    last_says_found: bool | None = None
    last_move_has_decimals: bool | None = None
    is_last_glimpse_answered: bool | None = None
    replies_file: str | None = None
    example_image_file: str | None = None


class Setup(Record):
    """What `scenario_params.json` says. Many episodes share one, so its rows are encoded once."""

    scenario: ScenarioRecord
    parameters: ParametersRecord
    problems: tuple[EntryProblem, ...]
    scenario_row: bytes
    parameters_row: bytes


class EpisodeRecord(Record):
    facts: Facts
    setup: Setup
    prompt: PromptRecord | None
    glimpses: list[GlimpseRecord]
    messages: list[MessageRecord]
    state: list[StateEntry]
    extra_images: list[ExtraImageRecord]
    problems: list[EntryProblem]
    image_count: int  # frames to be had from this folder, as files or as base64
    may_improve: bool  # a file was unreadable for a reason that can pass
    repeats_last_position: bool  # a human's claim logged it once more, which is no glimpse

    @property
    def is_whole(self) -> bool:
        """Whether the logger is done with the folder, and all of the flight could be read."""
        facts = self.facts
        return not facts.is_damaged and (facts.layout != "current" or bool(facts.termination))
