"""Tells Moodle's editing teachers from its non-editing ones, who are assistants here.

A launch from an activity calls both `Instructor`. The roster and the picker go by the right to
edit the course instead, so there a non-editing teacher is a `Learner`.
"""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.lti import roles
from app.lti.claims import Launch
from app.models.courses import Member, Role
from app.models.lti import LtiContext


def is_in_doubt(launch: Launch) -> bool:
    """Whether this launch could be either kind of teacher's."""
    is_teacher = roles.in_course(launch.roles) == "instructor"
    is_proved = launch.is_picking or roles.ADMINISTRATOR in launch.roles
    return launch.is_moodle and is_teacher and not is_proved


def by_launch(session: Session, context: LtiContext, member: Member) -> Role:
    """For a launch that is in doubt. A new teacher is an assistant until the roster is read."""
    if member.lms_role in ("assistant", "instructor"):
        return member.lms_role
    if context.memberships_url:
        return "assistant"
    # No roster will ever tell, and the course needs someone who can promote the others.
    taught = select(Member.id).filter_by(course_id=member.course_id, role="instructor")
    return (
        "assistant" if session.scalar(taught.filter_by(is_active=True).limit(1)) else "instructor"
    )


def by_roster(context: LtiContext, member: Member, listed: Role) -> Role:
    """Only a launch tells a learner from staff. Moodle's roster tells staff apart."""
    if member.lms_role is None:
        return listed
    if context.is_moodle and member.lms_role != "learner":
        return "instructor" if listed == "instructor" else "assistant"
    return member.lms_role
