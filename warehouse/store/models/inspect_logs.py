"""The logs of Inspect AI, without their transcripts."""

from datetime import datetime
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

_LOG = "inspect_logs.log_id"


class InspectLog(Base):
    __tablename__ = "inspect_logs"
    __table_args__ = described("One row per Inspect log, however many files hold it.")

    log_id: Mapped[Long] = key("Digest of the other columns.")
    eval_task_id: Mapped[str] = column("Inspect's task_id, which a log shares with its retries.")
    task: Mapped[str] = column("Inspect's task, which is the suite of its samples.")
    task_version: Mapped[str] = column("The task's version, which is the benchmark version.")
    task_arguments: Mapped[Json] = column("The arguments that the task was given.")
    model: Mapped[str] = column("The model.")
    solver: Mapped[str | None] = column("The solver, if it is not the task's own. It is the agent.")
    status: Mapped[str] = column("success, started, cancelled or error; damaged if read in part.")
    created_at: Mapped[datetime] = column("When the log was begun, in UTC.")
    scorer: Mapped[str | None] = column("The scorer of its headline, or that of --scorer.")
    scorer_origin: Mapped[str | None] = column(
        "option if --scorer chose the scorer, declared if the task did, and else first."
    )
    scorers: Mapped[Json] = column("The list of all its scorers, and of their members.")
    success_rule: Mapped[str | None] = column("The condition of --success-when.")
    reducer: Mapped[str | None] = column("How its headline reduces epochs, if not by the mean.")
    other_headline: Mapped[str | None] = column("Its headline and the mean, if those differ.")
    cluster_key: Mapped[str | None] = column("The metadata key that its metrics cluster by.")
    tags: Mapped[Json] = column("Its options, tags and metadata, as an object of texts.")
    dataset_size: Mapped[int | None] = column("The samples of the dataset, before any limit.")
    has_shuffled_ids: Mapped[bool] = column("Whether its samples were numbered after a shuffle.")
    is_merged: Mapped[bool] = column("Whether it was merged from the logs of shards.")
    scored_at: Mapped[datetime | None] = column("When its first sample was last scored, in UTC.")
    edits: Mapped[int] = column("Edits of its scores and tags, and invalid samples.")


class InspectSample(Base):
    __tablename__ = "inspect_samples"
    __table_args__ = described("One row per sample and epoch of an Inspect run, scored or not.")

    sample_id: Mapped[Long] = key("The sample in this epoch, in the order stored.")
    run_id: Mapped[int] = column("The run.", refers_to="runs.run_id")
    log_id: Mapped[Long] = column("The latest log that has it.", refers_to=_LOG)
    name: Mapped[str] = column("The sample's id in the log.")
    epoch: Mapped[int] = column("The epoch, from 1.")
    uuid: Mapped[str | None] = column("Inspect's id of this attempt.")
    input: Mapped[str] = column("The input's text, cut after 4,000 characters.")
    target: Mapped[str] = column("The target, or several with one on each line.")
    error: Mapped[str | None] = column("The error that ended the sample.")
    input_tokens: Mapped[Long | None] = column("Input tokens, over all models that were called.")
    output_tokens: Mapped[Long | None] = column("Output tokens, over all models that were called.")
    total_tokens: Mapped[Long | None] = column("All tokens, over all models that were called.")
    total_time_s: Mapped[float | None] = column("How long the sample took.")
    working_time_s: Mapped[float | None] = column("That time, less retries and waiting.")
    parameters: Mapped[Json] = column("The sample's metadata, less values of more than 1 KiB.")
    content_digest: Mapped[Long] = column("Digest of all that was read, less the texts.")
    question_digest: Mapped[Long | None] = column(
        "Digest of the whole input, choices and target; NULL until its log is read again."
    )
    detail_digest: Mapped[Long | None] = column(
        "Digest of the dataset's metadata, if another sample of the log has the same text."
    )
    media_form: Mapped[str | None] = column(
        "How the log holds its pictures or other media: attachment, data, link or removed."
    )
    media_digest: Mapped[Long | None] = column("Digest of those media, as the log holds them.")
    invalidation: Mapped[str | None] = column("Why it was marked invalid; empty for no reason.")
    verdict: Mapped[bool | None] = column("Whether it meets the condition of --success-when.")
    cached_tokens: Mapped[Long | None] = column("Input tokens that were read from a cache.")
    cache_write_tokens: Mapped[Long | None] = column("Input tokens that were written to a cache.")
    reasoning_tokens: Mapped[Long | None] = column("Tokens that the models spent on reasoning.")
    cost: Mapped[float | None] = column("The cost that Inspect worked out, in dollars.")
    choices: Mapped[str | None] = column("The choices, one on each line after its letter.")
    own_usage: Mapped[Json | None] = column(
        "The tokens and cost without those of graders; NULL if it is the same."
    )

    run: Mapped["Run"] = related()
    log: Mapped["InspectLog"] = related()
    scores: Mapped[list["InspectScore"]] = related("InspectScore.position")


class InspectScore(Base):
    __tablename__ = "inspect_scores"
    __table_args__ = described("One row per Inspect sample and scorer.")
    __mapper_args__ = mapper_key("sample_id", "position")

    sample_id: Mapped[Long] = column("The sample.", refers_to="inspect_samples.sample_id")
    position: Mapped[int] = column("The scorer's place among those of the sample, from 0.")
    scorer: Mapped[str] = column("The scorer, or SCORER.KEY for a member of a list or mapping.")
    value: Mapped[str] = column("The value as logged, in JSON.")
    score: Mapped[float | None] = column("The value as a number; NULL if it is not one number.")
    answer: Mapped[str | None] = column("The answer that the scorer found.")
    explanation: Mapped[str | None] = column("The scorer's explanation of the value.")

    sample: Mapped["InspectSample"] = related()


class InspectEntry(Base):
    __tablename__ = "inspect_entries"
    __table_args__ = described("One row per Inspect sample, in each file that holds it.")
    __mapper_args__ = mapper_key("source_id", "sample_id")

    source_id: Mapped[int] = column("The file.", refers_to="sources.source_id")
    position: Mapped[int] = column("The sample's place in the log, by epoch and then by name.")
    run_id: Mapped[int] = column("The run.", refers_to="runs.run_id")
    sample_id: Mapped[Long] = column("The sample.")
    log_id: Mapped[Long] = column("The log that the file held.", refers_to=_LOG)
    is_present: Mapped[bool] = column("Whether the file still held it when last read.")
    start_number: Mapped[int | None] = column(
        "The sample's place in the dataset, from 0, if the log lists the ids."
    )
    planned_epochs: Mapped[int | None] = column("How many epochs the log was to run, if it says.")
