"""Runs, their sources, ingests and problems."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column(
            "run_id",
            sa.Integer,
            primary_key=True,
            autoincrement=False,
            comment="The run. An id is never used again.",
        ),
        sa.Column(
            "kind", sa.String, nullable=False, comment="flights, scenario_set or evaluations."
        ),
        sa.Column(
            "name",
            sa.String,
            nullable=False,
            comment="The folder's name, after its parents' where two runs share it.",
        ),
        sa.Column(
            "base_name",
            sa.String,
            nullable=False,
            comment="The folder's name alone, or the evaluation run's id.",
        ),
        sa.Column(
            "inferred_model",
            sa.String,
            nullable=False,
            comment="The name up to its environment or suite word.",
        ),
        sa.Column(
            "inferred_agent", sa.String, comment="The agent that the episodes' files point to."
        ),
        sa.Column(
            "inferred_version", sa.String, comment="The benchmark version, if all prompts agree."
        ),
        sa.Column(
            "saw_cheats",
            sa.Boolean,
            nullable=False,
            comment="Whether the agent's state holds the simulator's cheats.",
        ),
        sa.Column(
            "is_synthetic",
            sa.Boolean,
            nullable=False,
            comment="Whether any episode was generated or a dry run.",
        ),
        sa.Column(
            "fingerprint",
            sa.BigInteger,
            comment="Digest of all flights; equal for copies of a run.",
        ),
        sa.Column("model_label", sa.String, comment="The model, as set by the user."),
        sa.Column("agent_label", sa.String, comment="The agent, as set by the user."),
        sa.Column("benchmark_version_label", sa.String, comment="The version, as set by the user."),
        sa.Column(
            "suite_label", sa.String, comment="The suite of every episode, as set by the user."
        ),
        sa.Column(
            "ablation_label", sa.Boolean, comment="Whether it is an ablation, as set by the user."
        ),
        comment="One row per run, scenario set or agent evaluation run.",
    )
    op.create_table(
        "run_tags",
        sa.Column("run_id", sa.Integer, primary_key=True, autoincrement=False, comment="The run."),
        sa.Column("key", sa.String, primary_key=True, comment="The tag's name."),
        sa.Column("value", sa.String, nullable=False, comment="The tag's value."),
        comment="One row per run and tag that the user gave it.",
    )
    op.create_table(
        "sources",
        sa.Column(
            "source_id", sa.Integer, primary_key=True, autoincrement=False, comment="The copy."
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The run."),
        sa.Column(
            "path",
            sa.String,
            nullable=False,
            comment="The run's folder, archive or payload file, with links resolved.",
        ),
        sa.Column(
            "member", sa.String, comment="The run's folder inside the archive, if it is in one."
        ),
        sa.Column(
            "series", sa.Integer, comment="Payload files that are copies of each other share this."
        ),
        sa.Column(
            "is_default_run",
            sa.Boolean,
            nullable=False,
            comment="Whether the file's payloads without a run id go here.",
        ),
        comment="One row per run and place where a copy of it was read.",
    )
    op.create_table(
        "source_files",
        sa.Column("path", sa.String, primary_key=True, comment="The file, with links resolved."),
        sa.Column(
            "stamp", sa.BigInteger, comment="Digest of its size and times; NULL to read it again."
        ),
        comment="One row per archive or payload file, to skip it while unchanged.",
    )
    op.create_table(
        "episode_folders",
        sa.Column("source_id", sa.Integer, nullable=False, comment="The copy of the run."),
        sa.Column("folder", sa.String, nullable=False, comment="The folder's name."),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The run."),
        sa.Column(
            "episode_id",
            sa.BigInteger,
            nullable=False,
            comment="The episode that the name stands for, stored or not.",
        ),
        sa.Column(
            "state",
            sa.String,
            nullable=False,
            comment="read, template (parameters alone) or unreadable.",
        ),
        sa.Column(
            "is_whole", sa.Boolean, nullable=False, comment="Whether it was finished and undamaged."
        ),
        sa.Column(
            "scenario_id", sa.BigInteger, comment="The scenario, if its parameters could be read."
        ),
        sa.Column(
            "inferred_suite", sa.String, comment="The suite of a folder that cannot be scored."
        ),
        sa.Column(
            "image_count", sa.Integer, nullable=False, comment="Frames to be had from the folder."
        ),
        sa.Column(
            "stamp", sa.BigInteger, comment="Digest of file sizes and times; NULL to read it again."
        ),
        sa.Column(
            "flight_digest",
            sa.BigInteger,
            nullable=False,
            comment="Digest of the scenario, prompt, path and replies.",
        ),
        sa.Column(
            "content_digest", sa.BigInteger, nullable=False, comment="Digest of all that was read."
        ),
        comment="One row per episode folder that was read, in each copy of a run.",
    )
    op.create_table(
        "problems",
        sa.Column(
            "origin",
            sa.String,
            nullable=False,
            comment="The run folder, archive or file whose reading found it.",
        ),
        sa.Column("source_id", sa.Integer, comment="The copy of the run."),
        sa.Column("episode_id", sa.BigInteger, comment="The episode, stored or not."),
        sa.Column("path", sa.String, nullable=False, comment="The file or folder at fault."),
        sa.Column(
            "severity",
            sa.String,
            nullable=False,
            comment="error if something is not scored or stored, else warning.",
        ),
        sa.Column("message", sa.String, nullable=False, comment="The cause and the consequence."),
        comment="One row per thing that could not be read in full. It goes once mended.",
    )
    op.create_table(
        "ingests",
        sa.Column(
            "ingest_id",
            sa.Integer,
            primary_key=True,
            autoincrement=False,
            comment="The ingest, counting from 1.",
        ),
        sa.Column("started_at", sa.DateTime, nullable=False, comment="When it started, in UTC."),
        sa.Column(
            "product_version", sa.String, nullable=False, comment="The release of flysearch-wh."
        ),
        sa.Column(
            "paths", sa.String, nullable=False, comment="The paths that it was given, one a line."
        ),
        sa.Column(
            "is_complete",
            sa.Boolean,
            nullable=False,
            comment="False if it was stopped after publishing a part.",
        ),
        sa.Column(
            "added", sa.Integer, nullable=False, comment="Episodes and results that were new."
        ),
        sa.Column(
            "updated",
            sa.Integer,
            nullable=False,
            comment="Episodes and results that were replaced.",
        ),
        sa.Column(
            "unchanged",
            sa.Integer,
            nullable=False,
            comment="Episodes and results that were already stored.",
        ),
        sa.Column(
            "removed", sa.Integer, nullable=False, comment="Episodes and results that were removed."
        ),
        sa.Column(
            "highest_run_id",
            sa.Integer,
            nullable=False,
            comment="The highest run id given out so far.",
        ),
        comment="One row per ingest that changed the warehouse.",
    )
    op.create_table(
        "installed_queries",
        sa.Column("name", sa.String, primary_key=True, comment="The view or macro."),
        sa.Column("kind", sa.String, nullable=False, comment="view, macro or macro table."),
        sa.Column(
            "checksum",
            sa.BigInteger,
            nullable=False,
            comment="Checksum of the set of queries that it came with.",
        ),
        comment="One row per view or macro that is ours. All others are left alone.",
    )


def downgrade() -> None:
    op.drop_table("installed_queries")
    op.drop_table("ingests")
    op.drop_table("problems")
    op.drop_table("episode_folders")
    op.drop_table("source_files")
    op.drop_table("sources")
    op.drop_table("run_tags")
    op.drop_table("runs")
