"""Agent evaluation results and their actions."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "eval_results",
        sa.Column(
            "result_id",
            sa.BigInteger,
            primary_key=True,
            autoincrement=False,
            comment="The result, in the order stored.",
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The evaluation run."),
        sa.Column(
            "series", sa.Integer, comment="The payload files that hold it; NULL if stored directly."
        ),
        sa.Column("session_id", sa.String, comment="The payload's session id."),
        sa.Column(
            "has_run_id", sa.Boolean, nullable=False, comment="Whether the payload named its run."
        ),
        sa.Column(
            "task_id",
            sa.BigInteger,
            nullable=False,
            comment="Digest of the set of expected actions.",
        ),
        sa.Column(
            "payload_digest",
            sa.BigInteger,
            nullable=False,
            comment="Digest of the match results and extra actions.",
        ),
        comment="One row per AgentEvalResult.",
    )
    op.create_table(
        "eval_actions",
        sa.Column(
            "action_id",
            sa.BigInteger,
            primary_key=True,
            autoincrement=False,
            comment="Digest of the action.",
        ),
        sa.Column("action_type", sa.String, nullable=False, comment="The action's type."),
        sa.Column(
            "action_name", sa.String, comment="The action's name, such as the function called."
        ),
        sa.Column(
            "action",
            sa.String,
            nullable=False,
            comment="The action as canonical JSON, with sorted keys.",
        ),
        comment="One row per distinct action.",
    )
    op.create_table(
        "eval_expected_actions",
        sa.Column("result_id", sa.BigInteger, nullable=False, comment="The result."),
        sa.Column(
            "position",
            sa.Integer,
            nullable=False,
            comment="The action's place in match_results, from 0.",
        ),
        sa.Column("action_id", sa.BigInteger, nullable=False, comment="The action."),
        sa.Column("is_matched", sa.Boolean, nullable=False, comment="Whether the agent took it."),
        comment="One row per result and action that was expected.",
    )
    op.create_table(
        "eval_extra_actions",
        sa.Column("result_id", sa.BigInteger, nullable=False, comment="The result."),
        sa.Column(
            "position",
            sa.Integer,
            nullable=False,
            comment="The action's place in extra_actions, from 0.",
        ),
        sa.Column("action_id", sa.BigInteger, nullable=False, comment="The action."),
        comment="One row per result and action taken that was not expected.",
    )


def downgrade() -> None:
    op.drop_table("eval_extra_actions")
    op.drop_table("eval_expected_actions")
    op.drop_table("eval_actions")
    op.drop_table("eval_results")
