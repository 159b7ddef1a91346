"""Read-only models of the views that most questions start from.

The views are defined in `queries/`. They have a base class of their own, so that migrations and
ingest, which go by `Base.metadata`, see stored tables only.
"""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from warehouse.store.models.base import COLUMN_TYPES, Long, describe_row
from warehouse.store.models.catalog import Run
from warehouse.store.models.episodes import Episode


class ViewBase(DeclarativeBase):
    type_annotation_map = COLUMN_TYPES
    __repr__ = describe_row


class Trial(ViewBase):
    """One attempt by one model at one task, from any source. `success` is None if unscored."""

    __tablename__ = "trials"

    source: Mapped[str] = mapped_column(primary_key=True)
    run: Mapped[str]
    episode: Mapped[int | None]
    repeat: Mapped[int | None]
    model: Mapped[str]
    agent: Mapped[str]
    benchmark_version: Mapped[str]
    suite: Mapped[str | None]
    environment: Mapped[str | None]
    task: Mapped[str | None]
    success: Mapped[bool | None]
    score: Mapped[float | None]
    is_unfinished: Mapped[bool | None]
    is_ablation: Mapped[bool]
    is_synthetic: Mapped[bool]
    run_id: Mapped[int] = mapped_column(ForeignKey(Run.run_id))
    trial_id: Mapped[Long] = mapped_column(primary_key=True)
    task_id: Mapped[Long | None] = mapped_column()
    cost: Mapped[float | None]
    input_tokens: Mapped[Long | None] = mapped_column()
    output_tokens: Mapped[Long | None] = mapped_column()
    seconds: Mapped[float | None]
    glimpses: Mapped[int | None]


class EpisodeOutcome(ViewBase):
    """The verdict on one scored episode, as FlySearch publishes it (official criterion, 10 m)."""

    __tablename__ = "episode_outcomes"

    run: Mapped[str]
    episode: Mapped[int]
    repeat: Mapped[int]
    model: Mapped[str]
    agent: Mapped[str]
    benchmark_version: Mapped[str]
    suite: Mapped[str]
    environment: Mapped[str]
    scenario_id: Mapped[Long] = mapped_column()
    seed: Mapped[Long | None] = mapped_column()
    object_type: Mapped[str]
    object_class: Mapped[str]
    start_altitude_m: Mapped[float | None]
    height_bin: Mapped[str]
    glimpses: Mapped[int]
    collisions: Mapped[int | None]
    corrections: Mapped[int | None]
    success: Mapped[bool]
    success_strict: Mapped[bool]
    success_unclaimed: Mapped[bool]
    outcome: Mapped[str]
    is_outcome_inferred: Mapped[bool]
    is_unfinished: Mapped[bool]
    ending: Mapped[str]
    is_in_view: Mapped[bool]
    is_low_enough: Mapped[bool]
    is_claimed: Mapped[bool]
    end_x_m: Mapped[float]
    end_y_m: Mapped[float]
    end_z_m: Mapped[float]
    object_top_m: Mapped[float]
    is_ablation: Mapped[bool]
    is_synthetic: Mapped[bool]
    layout: Mapped[str]
    prompt_id: Mapped[Long | None] = mapped_column()
    run_id: Mapped[int] = mapped_column(ForeignKey(Run.run_id))
    episode_id: Mapped[Long] = mapped_column(ForeignKey(Episode.episode_id), primary_key=True)
    ending_detail: Mapped[str | None]
    has_stray_positions: Mapped[bool | None]
    has_missing_positions: Mapped[bool | None]
