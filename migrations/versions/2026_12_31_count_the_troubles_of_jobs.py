"""Count the troubles of jobs."""

import sqlalchemy as sa
from alembic import op

revision = "b0de1c0845f3"
down_revision = "7df0b9a5d9c7"


def upgrade() -> None:
    op.create_table(
        "job_troubles",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("started_by", sa.String(length=32), nullable=True),
        sa.Column("deaths", sa.Integer(), nullable=False),
        sa.Column("errors", sa.Integer(), nullable=False),
        sa.Column("stopped_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("name", "key", name=op.f("pk_job_troubles")),
    )
    op.create_table(
        "trial_writes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("filler", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_trial_writes")),
    )
