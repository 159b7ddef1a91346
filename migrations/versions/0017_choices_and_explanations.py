"""Stores the choices of Inspect's samples, and the explanations that their scorers gave."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column(
        "inspect_samples",
        sa.Column("choices", sa.String, comment="The choices, one on each line after its letter."),
    )
    op.add_column(
        "inspect_scores",
        sa.Column("explanation", sa.String, comment="The scorer's explanation of the value."),
    )
    # The digest leaves texts out. With another one, a sample is updated when its log is read again.
    op.execute("update inspect_samples set content_digest = xor(content_digest, 1)")


def downgrade() -> None:
    op.execute("update inspect_samples set content_digest = xor(content_digest, 1)")
    op.drop_column("inspect_scores", "explanation")
    op.drop_column("inspect_samples", "choices")
