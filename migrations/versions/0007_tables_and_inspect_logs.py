"""Tables of results, the logs of Inspect AI, and the labels that a file states."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "inspect_logs",
        sa.Column(
            "log_id",
            sa.BigInteger,
            autoincrement=False,
            nullable=False,
            comment="Digest of the other columns.",
        ),
        sa.Column(
            "eval_task_id",
            sa.String,
            nullable=False,
            comment="Inspect's task_id, which a log shares with its retries.",
        ),
        sa.Column(
            "task",
            sa.String,
            nullable=False,
            comment="Inspect's task, which is the suite of its samples.",
        ),
        sa.Column(
            "task_version",
            sa.String,
            nullable=False,
            comment="The task's version, which is the benchmark version.",
        ),
        sa.Column(
            "task_arguments",
            sa.JSON(none_as_null=True),
            nullable=False,
            comment="The arguments that the task was given.",
        ),
        sa.Column("model", sa.String, nullable=False, comment="The model."),
        sa.Column(
            "solver", sa.String, comment="The solver, if it is not the task's own. It is the agent."
        ),
        sa.Column(
            "status",
            sa.String,
            nullable=False,
            comment="success, started, cancelled or error; damaged if read in part.",
        ),
        sa.Column(
            "created_at", sa.DateTime, nullable=False, comment="When the log was begun, in UTC."
        ),
        sa.Column("scorer", sa.String, comment="The scorer that decides success."),
        sa.PrimaryKeyConstraint("log_id"),
        comment="One row per Inspect log, however many files hold it.",
    )
    op.create_table(
        "inspect_samples",
        sa.Column(
            "sample_id",
            sa.BigInteger,
            autoincrement=False,
            nullable=False,
            comment="The sample in this epoch, in the order stored.",
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The run."),
        sa.Column("log_id", sa.BigInteger, nullable=False, comment="The latest log that has it."),
        sa.Column("name", sa.String, nullable=False, comment="The sample's id in the log."),
        sa.Column("epoch", sa.Integer, nullable=False, comment="The epoch, from 1."),
        sa.Column("uuid", sa.String, comment="Inspect's id of this attempt."),
        sa.Column(
            "input",
            sa.String,
            nullable=False,
            comment="The input's text, cut after 4,000 characters.",
        ),
        sa.Column(
            "target",
            sa.String,
            nullable=False,
            comment="The target, or several with one on each line.",
        ),
        sa.Column("error", sa.String, comment="The error that ended the sample."),
        sa.Column(
            "input_tokens", sa.BigInteger, comment="Input tokens, over all models that were called."
        ),
        sa.Column(
            "output_tokens",
            sa.BigInteger,
            comment="Output tokens, over all models that were called.",
        ),
        sa.Column(
            "total_tokens", sa.BigInteger, comment="All tokens, over all models that were called."
        ),
        sa.Column("total_time_s", sa.Double, comment="How long the sample took."),
        sa.Column("working_time_s", sa.Double, comment="That time, less retries and waiting."),
        sa.Column(
            "parameters",
            sa.JSON(none_as_null=True),
            nullable=False,
            comment="The sample's metadata, less values of more than 1 KiB.",
        ),
        sa.Column(
            "content_digest",
            sa.BigInteger,
            nullable=False,
            comment="Digest of all that was read, less the texts.",
        ),
        sa.PrimaryKeyConstraint("sample_id"),
        comment="One row per sample and epoch of an Inspect run, scored or not.",
    )
    op.create_table(
        "table_rows",
        sa.Column(
            "row_id",
            sa.BigInteger,
            autoincrement=False,
            nullable=False,
            comment="The row, in the order stored.",
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The run."),
        sa.Column(
            "row_key",
            sa.BigInteger,
            nullable=False,
            comment="Digest of the task and the repeat, unique within a run.",
        ),
        sa.Column(
            "row_digest", sa.BigInteger, nullable=False, comment="Digest of all that was read."
        ),
        sa.Column("model", sa.String, comment="The model, if the table states it."),
        sa.Column("agent", sa.String, comment="The agent, if the table states it."),
        sa.Column("benchmark_version", sa.String, comment="The version, if the table states it."),
        sa.Column("suite", sa.String, comment="The suite, if the table states it."),
        sa.Column("environment", sa.String, comment="The environment, if the table states it."),
        sa.Column(
            "task",
            sa.String,
            nullable=False,
            comment="The task, or else the scenario or the episode.",
        ),
        sa.Column(
            "has_task_name",
            sa.Boolean,
            nullable=False,
            comment="Whether the table gave a task or a scenario id.",
        ),
        sa.Column("episode", sa.Integer, comment="The episode's number, if the table states it."),
        sa.Column("repeat", sa.Integer, comment="The repeat's number, if the table states it."),
        sa.Column("success", sa.Boolean, comment="Whether the outcome is 1; NULL if it has none."),
        sa.Column("score", sa.Double, comment="The column score, or else the outcome as a number."),
        sa.Column(
            "is_unfinished",
            sa.Boolean,
            nullable=False,
            comment="Whether the table says that the trial is unfinished.",
        ),
        sa.Column(
            "is_ablation",
            sa.Boolean,
            nullable=False,
            comment="Whether the table says that it is an ablation.",
        ),
        sa.Column(
            "is_synthetic",
            sa.Boolean,
            nullable=False,
            comment="Whether the table says that it is synthetic.",
        ),
        sa.Column(
            "scenario_id",
            sa.BigInteger,
            comment="The scenario that the table names, stored or not.",
        ),
        sa.Column("seed", sa.BigInteger, comment="The seed, by which a scenario can be found."),
        sa.Column(
            "object_type", sa.String, comment="The target, by which a scenario can be found."
        ),
        sa.Column("object_class", sa.String, comment="The target's class, likewise."),
        sa.Column("start_altitude_m", sa.Double, comment="The planned start's altitude, likewise."),
        sa.Column(
            "parameters",
            sa.JSON(none_as_null=True),
            nullable=False,
            comment="The other columns, as an object of texts.",
        ),
        sa.PrimaryKeyConstraint("row_id"),
        comment="One row per row of a table of results, with or without an outcome.",
    )
    op.create_table(
        "inspect_entries",
        sa.Column("source_id", sa.Integer, nullable=False, comment="The file."),
        sa.Column(
            "position",
            sa.Integer,
            nullable=False,
            comment="The sample's place in the log, by epoch and then by name.",
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The run."),
        sa.Column("sample_id", sa.BigInteger, nullable=False, comment="The sample."),
        sa.Column("log_id", sa.BigInteger, nullable=False, comment="The log that the file held."),
        sa.Column(
            "is_present",
            sa.Boolean,
            nullable=False,
            comment="Whether the file still held it when last read.",
        ),
        comment="One row per Inspect sample, in each file that holds it.",
    )
    op.create_table(
        "inspect_scores",
        sa.Column("sample_id", sa.BigInteger, nullable=False, comment="The sample."),
        sa.Column(
            "position",
            sa.Integer,
            nullable=False,
            comment="The scorer's place among those of the sample, from 0.",
        ),
        sa.Column(
            "scorer",
            sa.String,
            nullable=False,
            comment="The scorer, or SCORER.KEY for a member of a list or mapping.",
        ),
        sa.Column("value", sa.String, nullable=False, comment="The value as logged, in JSON."),
        sa.Column(
            "score", sa.Double, comment="The value as a number; NULL if it is not one number."
        ),
        sa.Column("answer", sa.String, comment="The answer that the scorer found."),
        comment="One row per Inspect sample and scorer.",
    )
    op.create_table(
        "table_entries",
        sa.Column("source_id", sa.Integer, nullable=False, comment="The file."),
        sa.Column(
            "line",
            sa.Integer,
            nullable=False,
            comment="The row's line, or its number in a file without lines.",
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The run."),
        sa.Column("row_id", sa.BigInteger, nullable=False, comment="The row."),
        sa.Column(
            "is_present",
            sa.Boolean,
            nullable=False,
            comment="Whether the file still held it when last read.",
        ),
        comment="One row per row of a table of results, in each file that holds it.",
    )
    op.add_column(
        "runs",
        sa.Column("stated_model", sa.String, comment="The model, if the run's own files state it."),
    )
    op.alter_column("runs", "kind", comment="flights, scenario_set, evaluations, inspect or table.")
    op.add_column(
        "sources",
        sa.Column(
            "stated_labels", sa.String, comment="The labels that the file states, such as model."
        ),
    )
    op.alter_column("sources", "part", comment="What tells the run from the others in its file.")


def downgrade() -> None:
    op.alter_column("sources", "part", comment="The run's own name in a file that names its runs.")
    op.drop_column("sources", "stated_labels")
    op.alter_column("runs", "kind", comment="flights, scenario_set or evaluations.")
    op.drop_column("runs", "stated_model")
    op.drop_table("table_entries")
    op.drop_table("inspect_scores")
    op.drop_table("inspect_entries")
    op.drop_table("table_rows")
    op.drop_table("inspect_samples")
    op.drop_table("inspect_logs")
