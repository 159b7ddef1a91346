"""Stores what a harness says of a trial and of a run, beyond the columns of any table."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

_COLUMNS = (
    ("table_rows", "cached_tokens", sa.BigInteger, "The input tokens that were read from a cache."),
    ("table_rows", "file", sa.String, "The trial's own file, from the folder of its results."),
    ("table_rows", "reason", sa.String, "Why it failed or has no outcome, if a harness says."),
    ("table_rows", "scores", sa.JSON, "Its score by each scorer, if a harness has several."),
    ("runs", "stated_rate", sa.Double, "The rate that its harness states."),
    ("runs", "is_running", sa.Boolean, "Whether its harness has not written all its trials."),
)


def upgrade() -> None:
    for table, name, kind, comment in _COLUMNS:
        op.add_column(table, sa.Column(name, kind, comment=comment))


def downgrade() -> None:
    for table, name, *_ in reversed(_COLUMNS):
        op.drop_column(table, name)
