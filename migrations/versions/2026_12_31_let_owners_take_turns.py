"""Let the owners of jobs take turns in the shared queue, on PostgreSQL alone."""

from alembic import op

revision = "4e8f2a7c1d53"
down_revision = "b7c41d09e2f5"


def upgrade() -> None:
    if op.get_bind().dialect.name != "postgresql":
        return
    op.execute("""
        CREATE INDEX ix_jobs_in_line
        ON procrastinate_jobs (queue_name, coalesce(scheduled_at, '-infinity'), id)
        WHERE status = 'todo'
    """)
    op.execute("""
        CREATE INDEX ix_jobs_by_owner ON procrastinate_jobs ((args->>'owner'))
        WHERE status = 'todo'
    """)
    op.execute("""
        UPDATE procrastinate_jobs SET queue_name = 'drawing' WHERE args->>'name' = 'draw_report'
    """)
