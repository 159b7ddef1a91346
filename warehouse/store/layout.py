"""The tables as the models describe them. `make generate` writes this file."""

from datetime import datetime

from msgspec import Struct

COLUMN_TYPES = {
    "agent_state": {
        "episode_id": "BIGINT",
        "key": "VARCHAR",
        "value": "JSON",
    },
    "arrivals": {
        "arrival_id": "INTEGER",
        "seen_at": "TIMESTAMP",
    },
    "arrived_trials": {
        "trial_key": "BIGINT",
        "arrival_id": "INTEGER",
    },
    "episode_folders": {
        "source_id": "INTEGER",
        "folder": "VARCHAR",
        "run_id": "INTEGER",
        "episode_id": "BIGINT",
        "state": "VARCHAR",
        "is_whole": "BOOLEAN",
        "scenario_id": "BIGINT",
        "inferred_suite": "VARCHAR",
        "image_count": "INTEGER",
        "stamp": "BIGINT",
        "flight_digest": "BIGINT",
        "content_digest": "BIGINT",
        "is_present": "BOOLEAN",
        "is_starting": "BOOLEAN",
    },
    "episodes": {
        "episode_id": "BIGINT",
        "run_id": "INTEGER",
        "episode": "INTEGER",
        "repeat": "INTEGER",
        "scenario_id": "BIGINT",
        "parameters_id": "BIGINT",
        "prompt_id": "BIGINT",
        "layout": "VARCHAR",
        "inferred_suite": "VARCHAR",
        "inferred_version": "VARCHAR",
        "inferred_agent": "VARCHAR",
        "saw_cheats": "BOOLEAN",
        "username": "VARCHAR",
        "termination": "VARCHAR",
        "is_abandoned": "BOOLEAN",
        "is_damaged": "BOOLEAN",
        "is_whole": "BOOLEAN",
        "box_min_x_cm": "DOUBLE",
        "box_min_y_cm": "DOUBLE",
        "box_min_z_cm": "DOUBLE",
        "box_max_x_cm": "DOUBLE",
        "box_max_y_cm": "DOUBLE",
        "box_max_z_cm": "DOUBLE",
        "end_x_m": "DOUBLE",
        "end_y_m": "DOUBLE",
        "end_z_m": "DOUBLE",
        "glimpses": "INTEGER",
        "collisions": "INTEGER",
        "corrections": "INTEGER",
        "last_corrections": "INTEGER",
        "last_action": "VARCHAR",
        "last_says_found": "BOOLEAN",
        "last_move_has_decimals": "BOOLEAN",
        "is_last_glimpse_answered": "BOOLEAN",
        "replies_file": "VARCHAR",
        "example_image_file": "VARCHAR",
        "flight_digest": "BIGINT",
        "content_digest": "BIGINT",
        "flown_glimpses": "INTEGER",
        "stray_positions": "INTEGER",
        "missing_positions": "INTEGER",
        "is_y_negated": "BOOLEAN",
    },
    "eval_actions": {
        "action_id": "BIGINT",
        "action_type": "VARCHAR",
        "action_name": "VARCHAR",
        "action": "VARCHAR",
    },
    "eval_entries": {
        "source_id": "INTEGER",
        "position": "INTEGER",
        "run_id": "INTEGER",
        "result_id": "BIGINT",
        "is_present": "BOOLEAN",
        "session_id": "VARCHAR",
        "task_name": "VARCHAR",
        "payload_digest": "BIGINT",
    },
    "eval_expected_actions": {
        "result_id": "BIGINT",
        "position": "INTEGER",
        "action_id": "BIGINT",
        "is_matched": "BOOLEAN",
    },
    "eval_extra_actions": {
        "result_id": "BIGINT",
        "position": "INTEGER",
        "action_id": "BIGINT",
    },
    "eval_results": {
        "result_id": "BIGINT",
        "run_id": "INTEGER",
        "session_id": "VARCHAR",
        "task_id": "BIGINT",
        "payload_digest": "BIGINT",
        "task_name": "VARCHAR",
        "logged_run_id": "VARCHAR",
        "is_synthetic": "BOOLEAN",
    },
    "extra_images": {
        "episode_id": "BIGINT",
        "key": "VARCHAR",
        "number": "INTEGER",
        "image_file": "VARCHAR",
    },
    "glimpses": {
        "episode_id": "BIGINT",
        "glimpse": "INTEGER",
        "x_m": "DOUBLE",
        "y_m": "DOUBLE",
        "z_m": "DOUBLE",
        "image_file": "VARCHAR",
    },
    "ingests": {
        "ingest_id": "INTEGER",
        "started_at": "TIMESTAMP",
        "product_version": "VARCHAR",
        "paths": "VARCHAR",
        "is_complete": "BOOLEAN",
        "added": "INTEGER",
        "updated": "INTEGER",
        "unchanged": "INTEGER",
        "removed": "INTEGER",
        "highest_run_id": "INTEGER",
    },
    "inspect_entries": {
        "source_id": "INTEGER",
        "position": "INTEGER",
        "run_id": "INTEGER",
        "sample_id": "BIGINT",
        "log_id": "BIGINT",
        "is_present": "BOOLEAN",
        "start_number": "INTEGER",
        "planned_epochs": "INTEGER",
    },
    "inspect_logs": {
        "log_id": "BIGINT",
        "eval_task_id": "VARCHAR",
        "task": "VARCHAR",
        "task_version": "VARCHAR",
        "task_arguments": "JSON",
        "model": "VARCHAR",
        "solver": "VARCHAR",
        "status": "VARCHAR",
        "created_at": "TIMESTAMP",
        "scorer": "VARCHAR",
        "scorer_origin": "VARCHAR",
        "scorers": "JSON",
        "success_rule": "VARCHAR",
        "reducer": "VARCHAR",
        "other_headline": "VARCHAR",
        "cluster_key": "VARCHAR",
        "tags": "JSON",
        "dataset_size": "INTEGER",
        "has_shuffled_ids": "BOOLEAN",
        "is_merged": "BOOLEAN",
        "scored_at": "TIMESTAMP",
        "edits": "INTEGER",
    },
    "inspect_samples": {
        "sample_id": "BIGINT",
        "run_id": "INTEGER",
        "log_id": "BIGINT",
        "name": "VARCHAR",
        "epoch": "INTEGER",
        "uuid": "VARCHAR",
        "input": "VARCHAR",
        "target": "VARCHAR",
        "error": "VARCHAR",
        "input_tokens": "BIGINT",
        "output_tokens": "BIGINT",
        "total_tokens": "BIGINT",
        "total_time_s": "DOUBLE",
        "working_time_s": "DOUBLE",
        "parameters": "JSON",
        "content_digest": "BIGINT",
        "question_digest": "BIGINT",
        "detail_digest": "BIGINT",
        "media_form": "VARCHAR",
        "media_digest": "BIGINT",
        "invalidation": "VARCHAR",
        "verdict": "BOOLEAN",
        "cached_tokens": "BIGINT",
        "cache_write_tokens": "BIGINT",
        "reasoning_tokens": "BIGINT",
        "cost": "DOUBLE",
        "choices": "VARCHAR",
        "own_usage": "JSON",
    },
    "inspect_scores": {
        "sample_id": "BIGINT",
        "position": "INTEGER",
        "scorer": "VARCHAR",
        "value": "VARCHAR",
        "score": "DOUBLE",
        "answer": "VARCHAR",
        "explanation": "VARCHAR",
    },
    "installed_queries": {
        "name": "VARCHAR",
        "kind": "VARCHAR",
        "checksum": "BIGINT",
    },
    "job_states": {
        "job": "VARCHAR",
        "memory": "VARCHAR",
    },
    "messages": {
        "episode_id": "BIGINT",
        "position": "INTEGER",
        "glimpse": "INTEGER",
        "role": "VARCHAR",
        "kind": "VARCHAR",
        "text": "VARCHAR",
        "action": "VARCHAR",
        "says_found": "BOOLEAN",
        "move_x_m": "DOUBLE",
        "move_y_m": "DOUBLE",
        "move_z_m": "DOUBLE",
        "correction_kind": "VARCHAR",
    },
    "note_history": {
        "source": "VARCHAR",
        "trial_id": "BIGINT",
        "key": "VARCHAR",
        "value": "VARCHAR",
        "noted_at": "TIMESTAMP",
        "fate": "VARCHAR",
        "ended_at": "TIMESTAMP",
    },
    "notes_on_trials": {
        "source": "VARCHAR",
        "trial_id": "BIGINT",
        "key": "VARCHAR",
        "value": "VARCHAR",
        "noted_at": "TIMESTAMP",
    },
    "problems": {
        "origin": "VARCHAR",
        "source_id": "INTEGER",
        "episode_id": "BIGINT",
        "path": "VARCHAR",
        "severity": "VARCHAR",
        "message": "VARCHAR",
    },
    "prompts": {
        "prompt_id": "BIGINT",
        "template_id": "BIGINT",
        "text": "VARCHAR",
    },
    "run_tags": {
        "run_id": "INTEGER",
        "key": "VARCHAR",
        "value": "VARCHAR",
    },
    "runs": {
        "run_id": "INTEGER",
        "kind": "VARCHAR",
        "name": "VARCHAR",
        "base_name": "VARCHAR",
        "inferred_model": "VARCHAR",
        "inferred_agent": "VARCHAR",
        "inferred_version": "VARCHAR",
        "saw_cheats": "BOOLEAN",
        "is_synthetic": "BOOLEAN",
        "fingerprint": "BIGINT",
        "model_label": "VARCHAR",
        "agent_label": "VARCHAR",
        "benchmark_version_label": "VARCHAR",
        "suite_label": "VARCHAR",
        "ablation_label": "BOOLEAN",
        "is_named": "BOOLEAN",
        "is_archived": "BOOLEAN",
        "is_pruned": "BOOLEAN",
        "archived_from": "INTEGER",
        "stated_model": "VARCHAR",
        "stated_tags": "VARCHAR",
        "reading": "VARCHAR",
        "uid": "VARCHAR",
        "changed_at": "TIMESTAMP",
        "changed_on": "BIGINT",
        "other_uids": "VARCHAR",
        "stated_rate": "DOUBLE",
        "is_running": "BOOLEAN",
    },
    "scenario_parameters": {
        "parameters_id": "BIGINT",
        "scenario_id": "BIGINT",
        "object_name": "VARCHAR",
        "difficulty": "VARCHAR",
        "object_pitch_deg": "DOUBLE",
        "object_yaw_deg": "DOUBLE",
        "object_roll_deg": "DOUBLE",
        "sun_y": "DOUBLE",
        "sun_z": "DOUBLE",
        "forest_live_trees_density": "DOUBLE",
        "forest_dead_trees_density": "DOUBLE",
        "forest_stones": "DOUBLE",
        "forest_cliffs": "DOUBLE",
        "scenario_index": "BIGINT",
        "throws": "BIGINT",
        "cansee_restarts": "BIGINT",
        "is_dropped": "BOOLEAN",
        "is_synthetic": "BOOLEAN",
        "parameters": "JSON",
    },
    "scenarios": {
        "scenario_id": "BIGINT",
        "environment": "VARCHAR",
        "seed": "BIGINT",
        "object_type": "VARCHAR",
        "object_x_cm": "DOUBLE",
        "object_y_cm": "DOUBLE",
        "object_z_cm": "DOUBLE",
        "start_x_m": "DOUBLE",
        "start_y_m": "DOUBLE",
        "start_z_m": "DOUBLE",
    },
    "source_files": {
        "path": "VARCHAR",
        "stamp": "BIGINT",
        "settings": "VARCHAR",
        "bookmark": "VARCHAR",
    },
    "sources": {
        "source_id": "INTEGER",
        "run_id": "INTEGER",
        "path": "VARCHAR",
        "member": "VARCHAR",
        "part": "VARCHAR",
        "stated_labels": "VARCHAR",
        "merged_as": "VARCHAR",
        "snapshot_id": "INTEGER",
        "skipped_rows": "INTEGER",
    },
    "table_rows": {
        "row_id": "BIGINT",
        "run_id": "INTEGER",
        "snapshot_id": "INTEGER",
        "line": "INTEGER",
        "model": "VARCHAR",
        "agent": "VARCHAR",
        "benchmark_version": "VARCHAR",
        "suite": "VARCHAR",
        "environment": "VARCHAR",
        "task": "VARCHAR",
        "has_task_name": "BOOLEAN",
        "episode": "INTEGER",
        "repeat": "INTEGER",
        "success": "BOOLEAN",
        "score": "DOUBLE",
        "is_judged_by_score": "BOOLEAN",
        "is_unfinished": "BOOLEAN",
        "is_ablation": "BOOLEAN",
        "is_synthetic": "BOOLEAN",
        "scenario_id": "BIGINT",
        "seed": "BIGINT",
        "object_type": "VARCHAR",
        "object_class": "VARCHAR",
        "start_altitude_m": "DOUBLE",
        "parameters": "JSON",
        "cost": "DOUBLE",
        "input_tokens": "BIGINT",
        "output_tokens": "BIGINT",
        "seconds": "DOUBLE",
        "glimpses": "INTEGER",
        "cached_tokens": "BIGINT",
        "file": "VARCHAR",
        "reason": "VARCHAR",
        "scores": "JSON",
    },
}

KEYS = {
    "agent_state": ["episode_id", "key"],
    "arrivals": ["arrival_id"],
    "arrived_trials": ["trial_key"],
    "episode_folders": ["source_id", "episode_id"],
    "episodes": ["episode_id"],
    "eval_actions": ["action_id"],
    "eval_entries": ["source_id", "result_id"],
    "eval_expected_actions": ["result_id", "position"],
    "eval_extra_actions": ["result_id", "position"],
    "eval_results": ["result_id"],
    "extra_images": ["episode_id", "image_file"],
    "glimpses": ["episode_id", "glimpse"],
    "ingests": ["ingest_id"],
    "inspect_entries": ["source_id", "sample_id"],
    "inspect_logs": ["log_id"],
    "inspect_samples": ["sample_id"],
    "inspect_scores": ["sample_id", "position"],
    "installed_queries": ["name"],
    "job_states": ["job"],
    "messages": ["episode_id", "position"],
    "note_history": ["source", "trial_id", "key", "value", "ended_at"],
    "notes_on_trials": ["source", "trial_id", "key"],
    "problems": ["origin", "path", "message"],
    "prompts": ["prompt_id"],
    "run_tags": ["run_id", "key"],
    "runs": ["run_id"],
    "scenario_parameters": ["parameters_id"],
    "scenarios": ["scenario_id"],
    "source_files": ["path"],
    "sources": ["source_id"],
    "table_rows": ["row_id"],
}

# A table and its column, and the table and column that it refers to.
RELATIONS = [
    ("agent_state", "episode_id", "episodes", "episode_id"),
    ("arrived_trials", "arrival_id", "arrivals", "arrival_id"),
    ("episode_folders", "source_id", "sources", "source_id"),
    ("episode_folders", "run_id", "runs", "run_id"),
    ("episode_folders", "scenario_id", "scenarios", "scenario_id"),
    ("episodes", "run_id", "runs", "run_id"),
    ("episodes", "scenario_id", "scenarios", "scenario_id"),
    ("episodes", "parameters_id", "scenario_parameters", "parameters_id"),
    ("episodes", "prompt_id", "prompts", "prompt_id"),
    ("eval_entries", "source_id", "sources", "source_id"),
    ("eval_entries", "run_id", "runs", "run_id"),
    ("eval_expected_actions", "result_id", "eval_results", "result_id"),
    ("eval_expected_actions", "action_id", "eval_actions", "action_id"),
    ("eval_extra_actions", "result_id", "eval_results", "result_id"),
    ("eval_extra_actions", "action_id", "eval_actions", "action_id"),
    ("eval_results", "run_id", "runs", "run_id"),
    ("extra_images", "episode_id", "episodes", "episode_id"),
    ("glimpses", "episode_id", "episodes", "episode_id"),
    ("inspect_entries", "source_id", "sources", "source_id"),
    ("inspect_entries", "run_id", "runs", "run_id"),
    ("inspect_entries", "log_id", "inspect_logs", "log_id"),
    ("inspect_samples", "run_id", "runs", "run_id"),
    ("inspect_samples", "log_id", "inspect_logs", "log_id"),
    ("inspect_scores", "sample_id", "inspect_samples", "sample_id"),
    ("messages", "episode_id", "episodes", "episode_id"),
    ("problems", "source_id", "sources", "source_id"),
    ("run_tags", "run_id", "runs", "run_id"),
    ("scenario_parameters", "scenario_id", "scenarios", "scenario_id"),
    ("sources", "run_id", "runs", "run_id"),
    ("table_rows", "run_id", "runs", "run_id"),
]


class RunRow(Struct, kw_only=True):
    """One row per run, scenario set or agent evaluation run."""

    run_id: int
    kind: str
    name: str
    base_name: str
    inferred_model: str
    inferred_agent: str | None = None
    inferred_version: str | None = None
    saw_cheats: bool
    is_synthetic: bool
    fingerprint: int | None = None
    model_label: str | None = None
    agent_label: str | None = None
    benchmark_version_label: str | None = None
    suite_label: str | None = None
    ablation_label: bool | None = None
    is_named: bool | None = None
    is_archived: bool | None = None
    is_pruned: bool | None = None
    archived_from: int | None = None
    stated_model: str | None = None
    stated_tags: str | None = None
    reading: str | None = None
    uid: str
    changed_at: datetime
    changed_on: int | None = None
    other_uids: str | None = None
    stated_rate: float | None = None
    is_running: bool | None = None


class RunTagRow(Struct, kw_only=True):
    """One row per run and tag that the user gave it."""

    run_id: int
    key: str
    value: str


class SourceRow(Struct, kw_only=True):
    """One row per run and place where a copy of it was read."""

    source_id: int
    run_id: int
    path: str
    member: str | None = None
    part: str | None = None
    stated_labels: str | None = None
    merged_as: str | None = None
    snapshot_id: int | None = None
    skipped_rows: int | None = None


class SourceFileRow(Struct, kw_only=True):
    """One row per archive or payload file, to skip it while unchanged."""

    path: str
    stamp: int | None = None
    settings: str | None = None
    bookmark: str | None = None


class ProblemRow(Struct, kw_only=True):
    """One row per thing that could not be read in full. It goes once mended."""

    origin: str
    source_id: int | None = None
    episode_id: int | None = None
    path: str
    severity: str
    message: str


class IngestRow(Struct, kw_only=True):
    """One row per ingest that changed the warehouse."""

    ingest_id: int
    started_at: datetime
    product_version: str
    paths: str
    is_complete: bool
    added: int
    updated: int
    unchanged: int
    removed: int
    highest_run_id: int
