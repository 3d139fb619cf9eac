"""Starting, applying and discarding a regrade. Each may raise Refusal."""

import re
from collections.abc import Sequence

from sqlalchemy import delete, insert, literal, select
from sqlalchemy.orm import Session

from app.assignments.tasks import task_ids
from app.core.access import Actor
from app.core.errors import N_, Refusal
from app.gradebook.grid import OUR_FAULT
from app.jobs import Dispatcher
from app.models.assignments import Task
from app.models.base import now
from app.models.courses import Course
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.regrades import Regrade, Result
from app.models.submissions import Submission
from app.regrades.steps import advance_regrade
from grader.manifest import SLUG_PATTERN

UNDECIDED = ("previewing", "ready")


def current_version(session: Session, course_id: int, slug: str) -> ExerciseVersion:
    """Of a bundled exercise, or of the course's own."""
    version = None
    if re.fullmatch(SLUG_PATTERN, slug):
        ours = ExerciseEntry.course_id.is_(None) | (ExerciseEntry.course_id == course_id)
        query = select(ExerciseVersion).filter_by(is_current=True).join(ExerciseEntry)
        version = session.scalar(query.where(ExerciseEntry.slug == slug, ours))
    if version is None:
        raise Refusal(404, "no-such-exercise", N_("There is no such exercise."))
    return version


def find(session: Session, course_id: int, id: int, lock: bool = False) -> Regrade:
    query = select(Regrade).filter_by(id=id, course_id=course_id)
    regrade = session.scalar(query.with_for_update(key_share=True) if lock else query)
    if regrade is None:
        raise Refusal(404, "no-such-regrade", N_("There is no such regrade."))
    return regrade


def of_course(session: Session, course_id: int) -> Sequence[Regrade]:
    """Oldest first."""
    query = select(Regrade).filter_by(course_id=course_id)
    return session.scalars(query.order_by(Regrade.id)).all()


def of_exercise(session: Session, course_id: int, exercise_id: int) -> Sequence[Regrade]:
    """Newest first, without those that were discarded."""
    query = select(Regrade).filter_by(course_id=course_id, exercise_id=exercise_id)
    query = query.where(Regrade.stage != "discarded")
    return session.scalars(query.order_by(Regrade.id.desc())).all()


def is_stale(session: Session, regrade: Regrade) -> bool:
    return not session.scalar(select(ExerciseVersion.is_current).filter_by(id=regrade.version_id))


def start(
    session: Session, dispatcher: Dispatcher, course_id: int, slug: str, only_failed: bool = False
) -> Regrade:
    """Begins a preview, in place of any that has not been applied."""
    version = current_version(session, course_id, slug)
    # Two starts take turns, so that one exercise never has two regrades under way.
    session.execute(select(Course.id).filter_by(id=course_id).with_for_update(key_share=True))
    subject = {"course_id": course_id, "exercise_id": version.exercise_id}
    others = select(Regrade).filter_by(**subject).where(Regrade.stage.in_((*UNDECIDED, "applying")))
    for other in session.scalars(others.with_for_update(key_share=True)).all():
        discard(session, other)
    regrade = Regrade(**subject, version_id=version.id)
    session.add(regrade)
    session.flush()
    tasks = task_ids(course_id).where(Task.exercise_id == version.exercise_id)
    chosen = select(literal(regrade.id), Submission.id).where(Submission.task_id.in_(tasks))
    chosen = chosen.where(OUR_FAULT) if only_failed else chosen
    session.execute(insert(Result).from_select(["regrade_id", "submission_id"], chosen))
    dispatcher.enqueue(session, advance_regrade, regrade.id)
    return regrade


def apply(session: Session, dispatcher: Dispatcher, actor: Actor, regrade: Regrade) -> None:
    """Asking twice does no harm."""
    if regrade.stage in ("applying", "applied"):
        return
    if regrade.stage != "ready":
        raise Refusal(409, "regrade-not-ready", N_("Only a finished preview can be applied."))
    if is_stale(session, regrade):
        message = N_("The exercise has changed since this preview. Start a new one.")
        raise Refusal(409, "regrade-stale", message)
    regrade.stage, regrade.applied_by, regrade.applied_at = "applying", actor.name, now()
    dispatcher.enqueue(session, advance_regrade, regrade.id)


def discard(session: Session, regrade: Regrade) -> None:
    if regrade.applied_at:
        message = N_("A regrade that has been applied, even in part, cannot be called off.")
        raise Refusal(409, "regrade-applied", message)
    regrade.stage = "discarded"
    session.execute(delete(Result).filter_by(regrade_id=regrade.id))
