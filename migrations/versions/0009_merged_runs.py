"""Marks the runs that were merged from another warehouse."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    comment = "For a run of another warehouse, whether it is live or archived there."
    op.add_column("sources", sa.Column("merged_as", sa.String, comment=comment))


def downgrade() -> None:
    op.drop_column("sources", "merged_as")
