"""Stores when results arrived, and what each scheduled job has reported."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "arrivals",
        sa.Column(
            "arrival_id",
            sa.Integer,
            primary_key=True,
            autoincrement=False,
            comment="The arrival, counting from 1.",
        ),
        sa.Column("seen_at", sa.DateTime, nullable=False, comment="When the job started, in UTC."),
        comment="One row per run, cell and time at which a job found new trials.",
    )
    op.create_table(
        "arrived_trials",
        sa.Column(
            "trial_key",
            sa.BigInteger,
            nullable=False,
            comment="Digest of the trial, which stays when it is archived.",
        ),
        sa.Column("arrival_id", sa.Integer, nullable=False, comment="The arrival."),
        comment="One row per trial that any job has seen.",
    )
    op.create_table(
        "job_states",
        sa.Column(
            "job",
            sa.String,
            primary_key=True,
            comment="The job file's path from the warehouse's folder.",
        ),
        sa.Column(
            "memory",
            sa.String,
            nullable=False,
            comment="What it last reported, and its gates' verdicts, as JSON.",
        ),
        comment="One row per job that has written a report.",
    )


def downgrade() -> None:
    for table in ("job_states", "arrived_trials", "arrivals"):
        op.drop_table(table)
