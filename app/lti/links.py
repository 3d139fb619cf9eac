"""A resource link as an assignment with one task."""

import re
from datetime import datetime

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.assignments import editing
from app.authoring import drafts
from app.catalogue import offering
from app.courses import members
from app.grades import counting
from app.jobs import Dispatcher
from app.lti.arrivals import Arrival
from app.lti.claims import Launch
from app.lti.refusals import printable
from app.lti_services import scores
from app.models.assignments import Assignment, Extension, Task
from app.models.authoring import ExerciseDraft
from app.models.courses import Course, Member
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.lti import LtiLink
from app.submissions.drawing import draw_pages
from grader.exercise import Exercise
from grader.manifest import SLUG_PATTERN

LATE_DAYS = 365
"""The platform locks a link and applies its own late policy, so we take late work as it is."""


def name_of(slug: str) -> str:
    """A course's own exercise without its course's number."""
    return re.sub(r"-\d+$", "", slug)


def follow(
    session: Session, dispatcher: Dispatcher, arrival: Arrival, launch: Launch
) -> tuple[str, Task] | None:
    """The link's exercise and task, or None if the course does not have that exercise."""
    assert arrival.context and launch.link
    course = session.get_one(Course, arrival.context.course_id)
    slug = _exercise_in(session, dispatcher, course, arrival.member, launch.exercise)
    if slug is None:
        return None
    identity = {"context_id": arrival.context.id, "resource_link_id": launch.link.id}
    link = session.scalar(select(LtiLink).filter_by(**identity))
    same = select(Task).join(ExerciseEntry).where(ExerciseEntry.slug == slug)
    task = session.scalar(same.where(Task.id == link.task_id)) if link else None
    if link is None or task is None:  # A link that is given another exercise starts afresh.
        task = _assign(session, dispatcher, course, slug, launch)
        link = link or LtiLink(**identity)
        link.task_id, link.due_at = task.id, launch.due_at
    link.line_item_url, link.line_items_url = launch.grades.lineitem, launch.grades.lineitems
    link.scopes = launch.grades.scope
    session.add(link)
    session.flush()
    assignment = session.get_one(Assignment, task.assignment_id)
    if arrival.is_staff and launch.due_at != link.due_at:
        assignment.due_at = link.due_at = launch.due_at
        editing.refresh_all_tasks(session, dispatcher, assignment)
    elif arrival.member and not arrival.is_staff and launch.due_at:
        _extend(session, dispatcher, assignment, arrival.member.person_id, launch.due_at)
    scores.catch_up(session, dispatcher, link, arrival.person.id if arrival.person else None)
    return slug, task


def _assign(
    session: Session, dispatcher: Dispatcher, course: Course, slug: str, launch: Launch
) -> Task:
    assert launch.link
    try:
        planned = editing.PlannedTask(exercise=slug, points=launch.custom["points"])
    except (KeyError, ValidationError):
        planned = editing.PlannedTask(exercise=slug)
    title = printable(launch.link.title, 200) or slug
    plan = editing.Plan(title=title, tasks=[planned], due_at=launch.due_at, late_days=LATE_DAYS)
    return editing.tasks_of(session, editing.save(session, dispatcher, course, plan))[slug]


def _extend(
    session: Session, dispatcher: Dispatcher, assignment: Assignment, person_id: int, to: datetime
) -> None:
    """Canvas tells each learner their own date, which must not become everyone's."""
    identity = {"assignment_id": assignment.id, "person_id": person_id}
    extension = session.get(Extension, identity)
    due_at = counting.due_for(assignment, extension)
    if due_at and to > due_at:
        extension = extension or Extension(**identity)
        extension.due_at = to
        session.add(extension)
        session.flush()
        editing.refresh_all_tasks(session, dispatcher, assignment, person_id)


def _exercise_in(
    session: Session, dispatcher: Dispatcher, course: Course, member: Member | None, slug: str
) -> str | None:
    """A copied course's links still name the old course's exercises. They mean its namesakes."""
    if not re.fullmatch(SLUG_PATTERN, slug):
        return None
    offered, namesake = editing.assignable(session, course), f"{name_of(slug)}-{course.id}"
    if found := next((each for each in (slug, namesake) if each in offered), None):
        return found
    if member and member.role == "instructor" and _copy(session, dispatcher, member, slug):
        return namesake
    return None


def _copy(session: Session, dispatcher: Dispatcher, instructor: Member, slug: str) -> bool:
    """Only for someone who could export it by hand, so knowing a slug gives nothing away."""
    members.lock(session, instructor.course_id)
    taught = select(Member.course_id).filter_by(
        person_id=instructor.person_id, role="instructor", is_active=True
    )
    theirs = select(ExerciseVersion).join(ExerciseEntry).where(ExerciseVersion.is_current)
    source = session.scalar(
        theirs.where(ExerciseEntry.slug == slug, ExerciseEntry.course_id.in_(taught))
    )
    namesake = f"{name_of(slug)}-{instructor.course_id}"
    if source is None or session.scalar(select(ExerciseDraft.id).filter_by(slug=namesake)):
        return False
    draft, _ = drafts.upload(session, instructor.course_id, name_of(slug), source.files, False)
    draft.is_edited = False
    # These very files were proved when they were first published.
    exercise = Exercise.from_files(draft.slug, source.files)
    version = offering.make_current(session, exercise, instructor.course_id)
    if version.figures is None:
        dispatcher.enqueue(session, draw_pages, version.id)
    return True
