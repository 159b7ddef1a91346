"""Episodes and their parts."""

from typing import TYPE_CHECKING

from sqlalchemy.orm import Mapped

from warehouse.store.models.base import (
    Base,
    Json,
    Long,
    column,
    described,
    key,
    mapper_key,
    related,
)

if TYPE_CHECKING:
    from warehouse.store.models.catalog import Run
    from warehouse.store.models.scenarios import Prompt, Scenario, ScenarioParameters

_EPISODE = "episodes.episode_id"


class Episode(Base):
    __tablename__ = "episodes"
    __table_args__ = described(
        "One row per episode that can be scored. It repeats the last glimpse and reply, "
        "so that a verdict reads no other large table."
    )

    episode_id: Mapped[Long] = key("The episode: run_id, episode and repeat in one stable number.")
    run_id: Mapped[int] = column("The run.", refers_to="runs.run_id")
    episode: Mapped[int] = column("The number in the folder's name.")
    repeat: Mapped[int] = column("The number after _r in the folder's name, else 0.")
    scenario_id: Mapped[Long] = column("The scenario.", refers_to="scenarios.scenario_id")
    parameters_id: Mapped[Long] = column(
        "All its parameters.", refers_to="scenario_parameters.parameters_id"
    )
    prompt_id: Mapped[Long | None] = column("The prompt, if logged.", refers_to="prompts.prompt_id")
    layout: Mapped[str] = column("current, legacy or human.")
    inferred_suite: Mapped[str] = column("The suite that the files point to, or unknown.")
    inferred_version: Mapped[str | None] = column("The benchmark version, going by the prompt.")
    inferred_agent: Mapped[str | None] = column("The agent that the files point to.")
    saw_cheats: Mapped[bool] = column("Whether the agent's state holds the simulator's cheats.")
    username: Mapped[str | None] = column("The human pilot.")
    termination: Mapped[str | None] = column("termination.txt, in today's spelling.")
    is_abandoned: Mapped[bool] = column("Whether the human interface marked it suspicious.")
    is_damaged: Mapped[bool] = column("Whether a position, the replies or the ending were lost.")
    is_whole: Mapped[bool] = column("Whether it was finished and undamaged.")
    box_min_x_cm: Mapped[float] = column("The target's box in the world: least x.")
    box_min_y_cm: Mapped[float] = column("The target's box in the world: least y.")
    box_min_z_cm: Mapped[float] = column("The target's box in the world: least z.")
    box_max_x_cm: Mapped[float] = column("The target's box in the world: greatest x.")
    box_max_y_cm: Mapped[float] = column("The target's box in the world: greatest y.")
    box_max_z_cm: Mapped[float] = column("The target's box in the world: greatest z.")
    end_x_m: Mapped[float] = column("x at the last glimpse, from the target.")
    end_y_m: Mapped[float] = column("y at the last glimpse, from the target.")
    end_z_m: Mapped[float] = column("z at the last glimpse, from the target.")
    glimpse_count: Mapped[int] = column("How many glimpses were logged.", name="glimpses")
    collisions: Mapped[int | None] = column("How many moves hit something; NULL if not logged.")
    corrections: Mapped[int | None] = column("How many moves were rejected; NULL if not logged.")
    last_corrections: Mapped[int | None] = column("How many were rejected at the last glimpse.")
    last_action: Mapped[str | None] = column("The last reply's action; NULL without replies.")
    last_says_found: Mapped[bool | None] = column("says_found of the last reply.")
    last_move_has_decimals: Mapped[bool | None] = column(
        "Whether the last reply's move has decimals."
    )
    is_last_glimpse_answered: Mapped[bool | None] = column(
        "Whether the dialogue ends with a reply."
    )
    replies_file: Mapped[str | None] = column("The file that the last reply was read from.")
    example_image_file: Mapped[str | None] = column("The example picture of the target.")
    flight_digest: Mapped[Long] = column("Digest of the scenario, prompt, path and replies.")
    content_digest: Mapped[Long] = column("Digest of all that was read.")
    flown_glimpses: Mapped[int | None] = column("How many glimpses the dialogue accounts for.")
    stray_positions: Mapped[int | None] = column("How many positions lie beyond the dialogue.")
    missing_positions: Mapped[int | None] = column(
        "How many answered glimpses lie beyond the last position."
    )
    is_y_negated: Mapped[bool | None] = column(
        "Whether y is logged negated; NULL if the episode does not tell."
    )

    run: Mapped["Run"] = related()
    scenario: Mapped["Scenario"] = related()
    parameters: Mapped["ScenarioParameters"] = related()
    prompt: Mapped["Prompt | None"] = related()
    glimpses: Mapped[list["Glimpse"]] = related("Glimpse.glimpse")
    messages: Mapped[list["Message"]] = related("Message.position")
    agent_state: Mapped[list["AgentState"]] = related("AgentState.key")
    extra_images: Mapped[list["ExtraImage"]] = related("[ExtraImage.key, ExtraImage.number]")


class Glimpse(Base):
    __tablename__ = "glimpses"
    __table_args__ = described("One row per picture that the agent was shown.")
    __mapper_args__ = mapper_key("episode_id", "glimpse")

    episode_id: Mapped[Long] = column("The episode.", refers_to=_EPISODE)
    glimpse: Mapped[int] = column("The glimpse's number, from 0.")
    x_m: Mapped[float] = column("The drone's x, from the target.")
    y_m: Mapped[float] = column("The drone's y, from the target.")
    z_m: Mapped[float] = column("The drone's z, from the target.")
    image_file: Mapped[str | None] = column("The frame's file in the episode folder.")

    episode: Mapped["Episode"] = related()


class Message(Base):
    __tablename__ = "messages"
    __table_args__ = described("One row per message between the benchmark and the agent.")
    __mapper_args__ = mapper_key("episode_id", "position")

    episode_id: Mapped[Long] = column("The episode.", refers_to=_EPISODE)
    position: Mapped[int] = column("The message's place in the conversation, from 0.")
    glimpse: Mapped[int | None] = column("The glimpse; NULL before the first.")
    role: Mapped[str] = column("user, assistant, or another that was logged.")
    kind: Mapped[str] = column(
        "prompt, example, example_image, caption, image, altitude, collision (on the way to this "
        "glimpse), correction, reply or text."
    )
    text: Mapped[str | None] = column("The text; NULL for images and the prompt.", zstd=True)
    action: Mapped[str | None] = column(
        "A reply as the simulator reads it: claim, move or invalid."
    )
    says_found: Mapped[bool | None] = column(
        "Whether a reply has the word found anywhere; for humans, FOUND: True."
    )
    move_x_m: Mapped[float | None] = column("The move's x, as asked for.")
    move_y_m: Mapped[float | None] = column("The move's y, as asked for; releases differ in sign.")
    move_z_m: Mapped[float | None] = column("The move's z, as asked for.")
    correction_kind: Mapped[str | None] = column("too_high, out_of_bounds or reckless.")

    episode: Mapped["Episode"] = related()


class AgentState(Base):
    __tablename__ = "agent_state"
    __table_args__ = described(
        "One row per episode and key of agent_info.json, less the conversation. "
        "A human's complaints.json is under the key complaints."
    )
    __mapper_args__ = mapper_key("episode_id", "key")

    episode_id: Mapped[Long] = column("The episode.", refers_to=_EPISODE)
    key: Mapped[str] = column("The key.")
    value: Mapped[Json | None] = column("Its value, with <image> for each image.", zstd=True)

    episode: Mapped["Episode"] = related()


class ExtraImage(Base):
    __tablename__ = "extra_images"
    __table_args__ = described("One row per image that an agent logged, such as annotations_3.png.")
    __mapper_args__ = mapper_key("episode_id", "image_file")

    episode_id: Mapped[Long] = column("The episode.", refers_to=_EPISODE)
    key: Mapped[str] = column("The agent's name for the list of images.")
    number: Mapped[int] = column("The image's place in that list.")
    image_file: Mapped[str] = column("The file in the episode folder.")

    episode: Mapped["Episode"] = related()
