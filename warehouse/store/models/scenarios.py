"""Scenarios, their parameters and prompts. Each is stored once, however many runs use it."""

from typing import TYPE_CHECKING

from sqlalchemy.orm import Mapped

from warehouse.store.models.base import Base, Json, Long, column, described, key, related

if TYPE_CHECKING:
    from warehouse.store.models.episodes import Episode


class Scenario(Base):
    __tablename__ = "scenarios"
    __table_args__ = described("One row per scenario, however many runs flew it.")

    scenario_id: Mapped[Long] = key("Digest of environment, seed, object and start, as numbers.")
    environment: Mapped[str] = column("city, forest or unknown.")
    seed: Mapped[Long | None] = column("The seed of the generated world.")
    object_type: Mapped[str] = column("The target, such as RED_SPORT_CAR.")
    object_x_cm: Mapped[float | None] = column("The target's x in the world.")
    object_y_cm: Mapped[float | None] = column("The target's y in the world.")
    object_z_cm: Mapped[float | None] = column("The target's z in the world.")
    start_x_m: Mapped[float | None] = column("The planned start's x, from the target.")
    start_y_m: Mapped[float | None] = column("The planned start's y, from the target.")
    start_z_m: Mapped[float | None] = column("The planned start's z, from the target.")

    episodes: Mapped[list["Episode"]] = related("Episode.episode_id")


class ScenarioParameters(Base):
    __tablename__ = "scenario_parameters"
    __table_args__ = described(
        "One row per distinct scenario_params.json. Runs can differ here on one scenario."
    )

    parameters_id: Mapped[Long] = key("Digest of all the parameters.")
    scenario_id: Mapped[Long] = column("The scenario.", refers_to="scenarios.scenario_id")
    object_name: Mapped[str | None] = column("What the agent was told to find.")
    difficulty: Mapped[str | None] = column("The harness's difficulty setting, such as FS2.")
    object_pitch_deg: Mapped[float | None] = column("First angle of object_rot.")
    object_yaw_deg: Mapped[float | None] = column("Second angle of object_rot.")
    object_roll_deg: Mapped[float | None] = column("Third angle of object_rot.")
    sun_y: Mapped[float | None] = column("The sun's rotation about y, in degrees.")
    sun_z: Mapped[float | None] = column("The sun's rotation about z, in degrees.")
    forest_live_trees_density: Mapped[float | None] = column("Density of live trees.")
    forest_dead_trees_density: Mapped[float | None] = column("Density of dead trees.")
    forest_stones: Mapped[float | None] = column("Density of stones.")
    forest_cliffs: Mapped[float | None] = column("Density of cliffs.")
    scenario_index: Mapped[Long | None] = column(
        "The parameter i. It does not identify a scenario."
    )
    throws: Mapped[Long | None] = column("The parameter throws.")
    cansee_restarts: Mapped[Long | None] = column("The parameter cansee_restarts.")
    is_dropped: Mapped[bool | None] = column("The parameter drop.")
    is_synthetic: Mapped[bool | None] = column("The parameter synthetic, which our generator sets.")
    parameters: Mapped[Json] = column("Every parameter, as in the file.", zstd=True)

    scenario: Mapped["Scenario"] = related()


class Prompt(Base):
    __tablename__ = "prompts"
    __table_args__ = described("One row per distinct prompt.")

    prompt_id: Mapped[Long] = key("Digest of the text.")
    template_id: Mapped[Long] = column("Digest of the prompt's wording, less the target's name.")
    text: Mapped[str] = column("The prompt.", zstd=True)

    episodes: Mapped[list["Episode"]] = related("Episode.episode_id")
