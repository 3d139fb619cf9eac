"""Add the shared queue, on PostgreSQL alone."""

from alembic import op
from procrastinate.schema import SchemaManager

revision = "b7c41d09e2f5"
down_revision = "6a1a16038992"


def upgrade() -> None:
    # Procrastinate's minor version is pinned. Moving to another needs a revision with its changes.
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        connection.connection.cursor().execute(SchemaManager.get_schema())
