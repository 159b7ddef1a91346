"""The notes that users put on trials."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "notes_on_trials",
        sa.Column("source", sa.String, nullable=False, comment="The trial's source, as in trials."),
        sa.Column("trial_id", sa.BigInteger, nullable=False, comment="The trial, as in trials."),
        sa.Column("key", sa.String, nullable=False, comment="The note's name, such as cause."),
        sa.Column("value", sa.String, nullable=False, comment="The note's text, never empty."),
        comment="One row per trial and note that the user gave it, archived trials included.",
    )


def downgrade() -> None:
    op.drop_table("notes_on_trials")
