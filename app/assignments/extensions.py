"""More time, or more attempts, for one learner."""

from collections.abc import Sequence

from pydantic import BaseModel, Field
from sqlalchemy import Row, delete, select
from sqlalchemy.orm import Session

from app.assignments import clock, editing
from app.core.errors import N_, Refusal
from app.jobs import Dispatcher
from app.models.assignments import Assignment, Extension
from app.models.courses import Course, Member


class Allowance(BaseModel, extra="forbid"):
    due_at: clock.Moment | None = Field(
        None, description=editing.TIME, examples=["2030-03-08T23:59:00"]
    )
    extra_attempts: int = Field(0, ge=0, le=1000, description="For each exercise.")


def find(session: Session, assignment_id: int, person_id: int) -> Extension | None:
    return session.get(Extension, (assignment_id, person_id))


def granted(
    session: Session, assignment: Assignment, after_member_id: int = 0, size: int | None = None
) -> Sequence[Row[Member, Extension]]:
    query = select(Member, Extension).join(Extension, Extension.person_id == Member.person_id)
    ours = Member.course_id == assignment.course_id, Extension.assignment_id == assignment.id
    query = query.where(*ours, Member.id > after_member_id)
    return session.execute(query.order_by(Member.id).limit(size)).all()


def grant(
    session: Session,
    dispatcher: Dispatcher,
    course: Course,
    assignment_id: int,
    member_id: int,
    allowance: Allowance,
) -> tuple[Member, Extension]:
    """Replaces any that the learner had. Raises Refusal."""
    assignment = editing.find(session, course, assignment_id, lock=True)
    member = _member(session, course, member_id)
    due_at = clock.instant(allowance.due_at, course.time_zone)
    if member.role != "learner":
        raise Refusal(422, "not-a-learner", N_("Only a learner can have an extension."))
    if not (due_at or allowance.extra_attempts):
        raise Refusal(422, "empty-extension", N_("Give a later due time, extra attempts, or both."))
    if due_at and not (assignment.due_at and due_at > assignment.due_at):
        message = N_("An extension must end after the assignment's own due time.")
        raise Refusal(422, "extension-too-early", message)
    extension = Extension(assignment_id=assignment.id, person_id=member.person_id)
    extension.due_at, extension.extra_attempts = due_at, allowance.extra_attempts
    extension = session.merge(extension)
    editing.refresh_all_tasks(session, dispatcher, assignment, member.person_id)
    return member, extension


def withdraw(
    session: Session, dispatcher: Dispatcher, course: Course, assignment_id: int, member_id: int
) -> None:
    """Raises Refusal."""
    assignment = editing.find(session, course, assignment_id, lock=True)
    person_id = _member(session, course, member_id).person_id
    session.execute(delete(Extension).filter_by(assignment_id=assignment.id, person_id=person_id))
    editing.refresh_all_tasks(session, dispatcher, assignment, person_id)


def _member(session: Session, course: Course, id: int) -> Member:
    member = session.scalar(select(Member).filter_by(id=id, course_id=course.id))
    if member is None:
        raise Refusal(404, "no-such-member", N_("There is no such learner in this course."))
    return member
