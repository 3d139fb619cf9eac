"""Keep what an override was out of."""

import sqlalchemy as sa
from alembic import op

revision = "373d96f44f26"
down_revision = "78be8569b6f1"


def upgrade() -> None:
    op.add_column("overrides", sa.Column("out_of", sa.Double()))
    op.execute("UPDATE overrides SET out_of = (SELECT points FROM tasks WHERE id = task_id)")
    # The task was worth more when these were given, and nobody knows how much: full marks, then.
    op.execute("UPDATE overrides SET out_of = points WHERE points > out_of")
    with op.batch_alter_table("overrides") as overrides:
        overrides.alter_column("out_of", existing_type=sa.Double(), nullable=False)
