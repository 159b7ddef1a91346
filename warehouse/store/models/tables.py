"""Tables of results, such as a CSV file."""

from typing import TYPE_CHECKING

from sqlalchemy.orm import Mapped

from warehouse.store.models.base import (
    Base,
    Json,
    Long,
    column,
    described,
    mapper_key,
    related,
)

if TYPE_CHECKING:
    from warehouse.store.models.catalog import Run


class TableRow(Base):
    __tablename__ = "table_rows"
    __table_args__ = described("One row per row of a table of results, with or without an outcome.")
    __mapper_args__ = mapper_key("row_id")

    row_id: Mapped[Long] = column("The row, in the order stored.")
    run_id: Mapped[int] = column("The run.", refers_to="runs.run_id")
    snapshot_id: Mapped[int] = column("The rows that one file held for this run at one time.")
    line: Mapped[int | None] = column("The row's line, or its number in a file without lines.")
    model: Mapped[str | None] = column("The model, if the table states it.")
    agent: Mapped[str | None] = column("The agent, if the table states it.")
    benchmark_version: Mapped[str | None] = column("The version, if the table states it.")
    suite: Mapped[str | None] = column("The suite, if the table states it.")
    environment: Mapped[str | None] = column("The environment, if the table states it.")
    task: Mapped[str] = column("The task, or else the scenario or the episode.")
    has_task_name: Mapped[bool] = column("Whether the table gave a task or a scenario id.")
    episode: Mapped[int | None] = column("The episode's number, if the table states it.")
    repeat: Mapped[int | None] = column("The repeat's number, if the table states it.")
    success: Mapped[bool | None] = column("Whether the outcome is 1; NULL if it has none.")
    score: Mapped[float | None] = column("The column score, or else the outcome as a number.")
    is_judged_by_score: Mapped[bool] = column("Whether success means only that the score is 1.")
    is_unfinished: Mapped[bool] = column("Whether the table says that the trial is unfinished.")
    is_ablation: Mapped[bool] = column("Whether the table says that it is an ablation.")
    is_synthetic: Mapped[bool] = column("Whether the table says that it is synthetic.")
    scenario_id: Mapped[Long | None] = column("The scenario that the table names, stored or not.")
    seed: Mapped[Long | None] = column("The seed, by which a scenario can be found.")
    object_type: Mapped[str | None] = column("The target, by which a scenario can be found.")
    object_class: Mapped[str | None] = column("The target's class, likewise.")
    start_altitude_m: Mapped[float | None] = column("The planned start's altitude, likewise.")
    parameters: Mapped[Json] = column("The other columns, as an object of texts.")
    cost: Mapped[float | None] = column("What the trial cost, in the currency of its source.")
    input_tokens: Mapped[Long | None] = column("The tokens that the model read.")
    output_tokens: Mapped[Long | None] = column("The tokens that the model wrote.")
    seconds: Mapped[float | None] = column("How long the trial took.")
    glimpses: Mapped[int | None] = column("The pictures that the agent was shown.")
    cached_tokens: Mapped[Long | None] = column("The input tokens that were read from a cache.")
    file: Mapped[str | None] = column("The trial's own file, from the folder of its results.")
    reason: Mapped[str | None] = column("Why it failed or has no outcome, if a harness says.")
    scores: Mapped[Json | None] = column("Its score by each scorer, if a harness has several.")

    run: Mapped["Run"] = related()
