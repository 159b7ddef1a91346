"""Stores the order and the epochs that Inspect has planned, and which flights have just begun."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_COMMENTS = {
    "start_number": "The sample's place in the dataset, from 0, if the log lists the ids.",
    "planned_epochs": "How many epochs the log was to run, if it says.",
}


def upgrade() -> None:
    for name, comment in _COMMENTS.items():
        op.add_column("inspect_entries", sa.Column(name, sa.Integer, comment=comment))
    comment = "Whether it has neither a first glimpse nor an end."
    op.add_column("episode_folders", sa.Column("is_starting", sa.Boolean, comment=comment))


def downgrade() -> None:
    op.drop_column("episode_folders", "is_starting")
    for name in _COMMENTS:
        op.drop_column("inspect_entries", name)
