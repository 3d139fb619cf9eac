"""Keep staff's changes and teachers' marks from being undone by an LMS, or in it."""

import sqlalchemy as sa
from alembic import op

revision = "7df0b9a5d9c7"
down_revision = "c2d85e7a40b6"


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False)


def upgrade() -> None:
    op.create_table(
        "lti_erasures",
        sa.Column("registration_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(length=64), nullable=False),
        sa.ForeignKeyConstraint(
            ["registration_id"],
            ["lti_registrations.id"],
            name=op.f("fk_lti_erasures_registration_id"),
        ),
        sa.PrimaryKeyConstraint("registration_id", "digest", name=op.f("pk_lti_erasures")),
    )
    op.create_table(
        "lti_due_times",
        sa.Column("link_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["link_id"], ["lti_links.id"], name=op.f("fk_lti_due_times_link_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["person_id"], ["people.id"], name=op.f("fk_lti_due_times_person_id")
        ),
        sa.PrimaryKeyConstraint("link_id", "person_id", name=op.f("pk_lti_due_times")),
    )
    op.create_index(op.f("ix_lti_due_times_person_id"), "lti_due_times", ["person_id"])

    op.add_column("lti_contexts", _flag("is_moodle"))

    op.add_column("lti_links", sa.Column("staff_due_at", sa.DateTime(timezone=True)))
    op.add_column("lti_links", _flag("awaits_due"))
    op.add_column(
        "lti_links", sa.Column("former_task_ids", sa.JSON(), server_default="[]", nullable=False)
    )
    op.add_column("lti_links", sa.Column("check_asked_at", sa.DateTime(timezone=True)))
    op.add_column("lti_links", _flag("wants_check"))
    op.execute("UPDATE lti_links SET staff_due_at = due_at")

    op.add_column("lti_scores", sa.Column("offered_share", sa.Double()))
    op.add_column("lti_scores", sa.Column("held_share", sa.Double()))
    op.add_column(
        "lti_scores",
        sa.Column("replaces", sa.String(length=8), server_default="nothing", nullable=False),
    )
    op.add_column("lti_scores", sa.Column("submission_id", sa.Text()))
    op.add_column("lti_scores", sa.Column("reported_submission_id", sa.Text()))

    op.add_column("members", sa.Column("lms_role", sa.String(length=16)))
    op.add_column("members", sa.Column("role_limit", sa.String(length=16)))
    op.add_column("members", _flag("is_barred"))
    op.execute("""
        UPDATE members SET lms_role = role
        WHERE is_active
        AND person_id IN (SELECT person_id FROM lti_people)
        AND course_id IN (SELECT course_id FROM lti_contexts)
    """)
