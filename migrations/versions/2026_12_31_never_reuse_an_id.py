"""Never give a deleted row's id to a new row."""

import sqlalchemy as sa
from alembic import op

revision = "c41f7be20a96"
down_revision = "b0de1c0845f3"

# The feed of changes outlives these rows, so it knows some ids that have been used already.
IN_THE_FEED = {"people": "person_id", "tasks": "task_id", "courses": "course_id"}


def upgrade() -> None:
    connection = op.get_bind()
    is_sqlite = connection.dialect.name == "sqlite"
    if is_sqlite:  # PostgreSQL's sequences never go back.
        metadata = sa.MetaData()
        metadata.reflect(connection)
        for table in metadata.sorted_tables:
            if table.autoincrement_column is not None and "id" in table.columns:
                options = {"sqlite_autoincrement": True}
                with op.batch_alter_table(table.name, recreate="always", table_kwargs=options):
                    pass
    for name, column in IN_THE_FEED.items():
        used = f"(SELECT max({column}) FROM grade_changes)"
        if is_sqlite:
            behind = f"name = '{name}' AND seq < {used}"
            op.execute(f"UPDATE sqlite_sequence SET seq = {used} WHERE {behind}")
        else:
            sequence = f"pg_get_serial_sequence('{name}', 'id')"
            last = f"coalesce(pg_sequence_last_value({sequence}), 0)"
            op.execute(f"SELECT setval({sequence}, {used}) WHERE {last} < {used}")
