"""Runs, where they were read from, and what went wrong."""

from datetime import datetime
from typing import TYPE_CHECKING

from sqlalchemy.orm import Mapped

from warehouse.store.models.base import Base, Long, column, described, key, mapper_key, related

if TYPE_CHECKING:
    from warehouse.store.models.episodes import Episode
    from warehouse.store.models.evaluations import EvalResult


class Run(Base):
    __tablename__ = "runs"
    __table_args__ = described("One row per run, scenario set or agent evaluation run.")

    run_id: Mapped[int] = key("The run. An id is never used again.")
    kind: Mapped[str] = column("flights, scenario_set, evaluations, inspect or table.")
    name: Mapped[str] = column("The folder's name, after its parents' where two runs share it.")
    base_name: Mapped[str] = column("The folder's name alone, or the evaluation run's id.")
    inferred_model: Mapped[str] = column("The name up to its environment or suite word.")
    inferred_agent: Mapped[str | None] = column("The agent that the episodes' files point to.")
    inferred_version: Mapped[str | None] = column("The benchmark version, if all prompts agree.")
    saw_cheats: Mapped[bool] = column("Whether the agent's state holds the simulator's cheats.")
    is_synthetic: Mapped[bool] = column("Whether any episode was generated or a dry run.")
    fingerprint: Mapped[Long | None] = column("Digest of all flights; equal for copies of a run.")
    model_label: Mapped[str | None] = column("The model, as set by the user.")
    agent_label: Mapped[str | None] = column("The agent, as set by the user.")
    benchmark_version_label: Mapped[str | None] = column("The version, as set by the user.")
    suite_label: Mapped[str | None] = column("The suite of every episode, as set by the user.")
    ablation_label: Mapped[bool | None] = column("Whether it is an ablation, as set by the user.")
    is_named: Mapped[bool | None] = column("Whether the user or the payloads chose its name.")
    is_archived: Mapped[bool | None] = column("Whether it is kept out of all results.")
    is_pruned: Mapped[bool | None] = column("Whether it is archived only until its logs return.")
    archived_from: Mapped[int | None] = column("For RUN@N, the run that its results came from.")
    stated_model: Mapped[str | None] = column("The model, if the run's own files state it.")
    stated_tags: Mapped[str | None] = column(
        "The options and tags that the run's own files state, as an object of texts."
    )
    reading: Mapped[str | None] = column(
        "The options that its last file was read with, and how to know that file again."
    )
    uid: Mapped[str] = column(
        "The run's id in every warehouse that it reaches. RUN@N has that of RUN."
    )
    changed_at: Mapped[datetime] = column(
        "When an ingest of logs last changed its results, in UTC."
    )
    changed_on: Mapped[Long | None] = column("Digest of the name of that ingest's machine.")
    other_uids: Mapped[str | None] = column(
        "The uids of the runs that turned out to be this one, with spaces between."
    )
    stated_rate: Mapped[float | None] = column("The rate that its harness states.")
    is_running: Mapped[bool | None] = column("Whether its harness has not written all its trials.")

    episodes: Mapped[list["Episode"]] = related("[Episode.episode, Episode.repeat]")
    eval_results: Mapped[list["EvalResult"]] = related("EvalResult.result_id")
    tags: Mapped[list["RunTag"]] = related("RunTag.key")
    sources: Mapped[list["Source"]] = related("Source.source_id")


class RunTag(Base):
    __tablename__ = "run_tags"
    __table_args__ = described("One row per run and tag that the user gave it.")

    run_id: Mapped[int] = key("The run.", refers_to="runs.run_id")
    key: Mapped[str] = key("The tag's name.")
    value: Mapped[str] = column("The tag's value.")

    run: Mapped["Run"] = related()


class Source(Base):
    __tablename__ = "sources"
    __table_args__ = described("One row per run and place where a copy of it was read.")

    source_id: Mapped[int] = key("The copy.")
    run_id: Mapped[int] = column("The run.", refers_to="runs.run_id")
    path: Mapped[str] = column("The run's folder, archive or payload file, with links resolved.")
    member: Mapped[str | None] = column("The run's folder inside the archive, if it is in one.")
    part: Mapped[str | None] = column("What tells the run from the others in its file.")
    stated_labels: Mapped[str | None] = column("The labels that the file states, such as model.")
    merged_as: Mapped[str | None] = column(
        "For a run of another warehouse, whether it is live or archived there."
    )
    snapshot_id: Mapped[int | None] = column("For a table, the rows that it holds.")
    skipped_rows: Mapped[int | None] = column(
        "For a table, how many rows before them came with other labels."
    )

    run: Mapped["Run"] = related()
    episode_folders: Mapped[list["EpisodeFolder"]] = related("EpisodeFolder.episode_id")
    problems: Mapped[list["Problem"]] = related("Problem.path")


class SourceFile(Base):
    __tablename__ = "source_files"
    __table_args__ = described("One row per archive or payload file, to skip it while unchanged.")

    path: Mapped[str] = key("The file, with links resolved.")
    stamp: Mapped[Long | None] = column("Digest of its size and times; NULL to read it again.")
    settings: Mapped[str | None] = column("The options that it was read with, as JSON.")
    bookmark: Mapped[str | None] = column("Where to go on reading if it has only grown, as JSON.")


class EpisodeFolder(Base):
    __tablename__ = "episode_folders"
    __table_args__ = described("One row per episode folder that was read, in each copy of a run.")
    __mapper_args__ = mapper_key("source_id", "episode_id")

    source_id: Mapped[int] = column("The copy of the run.", refers_to="sources.source_id")
    folder: Mapped[str] = column("The folder's name.")
    run_id: Mapped[int] = column("The run.", refers_to="runs.run_id")
    episode_id: Mapped[Long] = column("The episode that the name stands for, stored or not.")
    state: Mapped[str] = column("read, template (parameters alone) or unreadable.")
    is_whole: Mapped[bool] = column("Whether it was finished and undamaged.")
    scenario_id: Mapped[Long | None] = column(
        "The scenario, if its parameters could be read.", refers_to="scenarios.scenario_id"
    )
    inferred_suite: Mapped[str | None] = column("The suite of a folder that cannot be scored.")
    image_count: Mapped[int] = column("Frames to be had from the folder.")
    stamp: Mapped[Long | None] = column("Digest of file sizes and times; NULL to read it again.")
    flight_digest: Mapped[Long] = column("Digest of the scenario, prompt, path and replies.")
    content_digest: Mapped[Long] = column("Digest of all that was read.")
    is_present: Mapped[bool | None] = column("Whether the folder was still there at the last look.")
    is_starting: Mapped[bool | None] = column("Whether it has neither a first glimpse nor an end.")

    source: Mapped["Source"] = related()


class Problem(Base):
    __tablename__ = "problems"
    __table_args__ = described(
        "One row per thing that could not be read in full. It goes once mended."
    )
    __mapper_args__ = mapper_key("origin", "path", "message")

    origin: Mapped[str] = column("The run folder, archive or file whose reading found it.")
    source_id: Mapped[int | None] = column("The copy of the run.", refers_to="sources.source_id")
    episode_id: Mapped[Long | None] = column("The episode or evaluation result, stored or not.")
    path: Mapped[str] = column("The file or folder at fault.")
    severity: Mapped[str] = column("error if something is not scored or stored, else warning.")
    message: Mapped[str] = column("The cause and the consequence.")

    source: Mapped["Source | None"] = related()


class Ingest(Base):
    __tablename__ = "ingests"
    __table_args__ = described("One row per ingest that changed the warehouse.")

    ingest_id: Mapped[int] = key("The ingest, counting from 1.")
    started_at: Mapped[datetime] = column("When it started, in UTC.")
    product_version: Mapped[str] = column("The release of flysearch-wh.")
    paths: Mapped[str] = column("The paths that it was given, one a line.")
    is_complete: Mapped[bool] = column("False if it was stopped after publishing a part.")
    added: Mapped[int] = column("Episodes and results that were new.")
    updated: Mapped[int] = column("Episodes and results that were replaced.")
    unchanged: Mapped[int] = column("Episodes and results that were already stored.")
    removed: Mapped[int] = column("Episodes and results that were removed.")
    highest_run_id: Mapped[int] = column("The highest run id given out so far.")


class InstalledQuery(Base):
    __tablename__ = "installed_queries"
    __table_args__ = described("One row per view or macro that is ours. All others are left alone.")

    name: Mapped[str] = key("The view or macro.")
    kind: Mapped[str] = column("view, macro or macro table.")
    checksum: Mapped[Long] = column("Checksum of the set of queries that it came with.")
