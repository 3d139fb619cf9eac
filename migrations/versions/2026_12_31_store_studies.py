"""Store the studies of exercises."""

import sqlalchemy as sa
from alembic import op

revision = "9a3d6c0f5b21"
down_revision = "4e8f2a7c1d53"


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_studies")),
    )
