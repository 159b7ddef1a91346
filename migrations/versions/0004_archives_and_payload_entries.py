"""Archived runs, names that stay, and a record of which file holds which payload."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_NEW_COLUMNS: list[tuple[str, str, type[sa.types.TypeEngine], str]] = [  # type: ignore[type-arg]
    ("runs", "is_named", sa.Boolean, "Whether the user or the payloads chose its name."),
    ("runs", "is_archived", sa.Boolean, "Whether it is kept out of all results."),
    ("runs", "is_pruned", sa.Boolean, "Whether it is archived only until its logs return."),
    ("runs", "archived_from", sa.Integer, "For RUN@N, the run that its results came from."),
    ("sources", "part", sa.String, "The run's own name in a file that names its runs."),
    ("source_files", "settings", sa.String, "The options that it was read with, as JSON."),
    (
        "source_files",
        "bookmark",
        sa.String,
        "Where to go on reading if it has only grown, as JSON.",
    ),
    (
        "episode_folders",
        "is_present",
        sa.Boolean,
        "Whether the folder was still there at the last look.",
    ),
    ("eval_results", "task_name", sa.String, "The task, if the payload names it."),
    ("eval_results", "logged_run_id", sa.String, "The payload's own run_id."),
    ("eval_results", "is_synthetic", sa.Boolean, "Whether the payload says that it is synthetic."),
]
_UNUSED = "No longer set. The table eval_entries took its place."
_NEW_COMMENTS = [
    ("problems", "episode_id", "The episode or evaluation result, stored or not."),
    ("sources", "series", _UNUSED),
    ("eval_results", "series", _UNUSED),
    ("eval_results", "task_id", "Digest of the task's name, or else of the expected actions."),
]

# An evaluation run was named by someone unless it has the name of a file that filled it.
_FILL_NEW_COLUMNS = [
    """update runs set is_archived = false, is_pruned = false, is_named = kind = 'evaluations'
    and not exists (
        from sources where sources.run_id = runs.run_id and is_default_run
        and parse_filename(path, true, 'forward_slash') = runs.name
    )""",
    """update sources set part = runs.name from runs
    where sources.run_id = runs.run_id and series is not null and not is_default_run""",
    "update episode_folders set is_present = true",
    """update eval_results set logged_run_id = runs.name from runs
    where eval_results.run_id = runs.run_id and has_run_id""",
    """insert into eval_entries (source_id, position, run_id, result_id, is_present)
    select
        source_id, row_number() over (partition by source_id order by result_id) - 1,
        eval_results.run_id, result_id, true
    from eval_results inner join sources using (series) order by source_id, result_id""",
]


def upgrade() -> None:
    for table, name, kind, comment in _NEW_COLUMNS:
        op.add_column(table, sa.Column(name, kind, comment=comment))
    for table, name, comment in _NEW_COMMENTS:
        op.alter_column(table, name, comment=comment)
    op.create_table(
        "eval_entries",
        sa.Column("source_id", sa.Integer, nullable=False, comment="The file."),
        sa.Column(
            "position",
            sa.Integer,
            nullable=False,
            comment="The payload's place in the file.",
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The evaluation run."),
        sa.Column(
            "result_id",
            sa.BigInteger,
            nullable=False,
            comment="The result. One that cannot be scored has no other row.",
        ),
        sa.Column(
            "is_present",
            sa.Boolean,
            nullable=False,
            comment="Whether the file still held it when last read.",
        ),
        sa.Column(
            "session_id", sa.String, comment="The session id of a payload that cannot be scored."
        ),
        sa.Column("task_name", sa.String, comment="The task that such a payload names."),
        sa.Column(
            "payload_digest",
            sa.BigInteger,
            comment="Digest of such a payload; NULL for the others.",
        ),
        comment="One row per payload that was read, in each file that holds it.",
    )
    for statement in _FILL_NEW_COLUMNS:
        op.execute(statement)


def downgrade() -> None:
    op.drop_table("eval_entries")
    for table, name, _, _ in reversed(_NEW_COLUMNS):
        op.drop_column(table, name)
