"""The queue of grades for an LMS: what enters it, and what enters it again."""

from collections.abc import Iterable

from sqlalchemy import Select, and_, bindparam, delete, or_, select
from sqlalchemy.orm import Session, joinedload

from app.core.errors import N_, Refusal
from app.jobs import Dispatcher
from app.lti_services.scores_sending import restamp, send_scores
from app.models.assignments import Task
from app.models.base import now
from app.models.courses import Member
from app.models.grades import Grade
from app.models.lti import LtiContext, LtiLink, LtiPerson
from app.models.lti_services import LtiScore

# Building a statement takes time, and every verdict runs this one, so it is built once.
_LINK = (
    select(LtiLink)
    .filter_by(task_id=bindparam("task_id"))
    .options(joinedload(LtiLink.context, innerjoin=True))
)


def queue(session: Session, dispatcher: Dispatcher, task: Task, grades: Iterable[Grade]) -> None:
    """Call it in the transaction that changed the grades. Those that the LMS has are skipped."""
    link = session.scalar(_LINK, {"task_id": task.id})
    points = {grade.person_id: grade.points for grade in grades}
    if not (link and points and task.points > 0):
        return
    theirs = {"person_id": next(iter(points))} if len(points) == 1 else {}
    stored = select(LtiScore).filter_by(link_id=link.id, **theirs).order_by(LtiScore.id)
    scores = {score.person_id: score for score in session.scalars(stored.with_for_update())}
    changed = []
    for person_id in points.keys() & session.scalars(_learners(link.context, **theirs)):
        score = scores.get(person_id)
        if score is None and points[person_id] is not None:
            score = LtiScore(link_id=link.id, person_id=person_id)
        if score and (score.points, score.maximum) != (points[person_id], task.points):
            score.points, score.maximum = points[person_id], task.points
            restamp(score)
            changed.append(score)
    _send(session, dispatcher, link.context, changed)


def catch_up(
    session: Session, dispatcher: Dispatcher, link: LtiLink, person_id: int | None
) -> None:
    """Call it after a launch, which may show a link's column, or that a learner can be graded."""
    context = session.get_one(LtiContext, link.context_id)
    # A link that is given another exercise gets a new task. A finished score whose person has no
    # grade at that task is left over from the old one.
    graded = select(Grade.person_id).filter_by(task_id=link.task_id)
    over = delete(LtiScore).filter_by(link_id=link.id).where(LtiScore.state != "waiting")
    session.execute(over.where(LtiScore.person_id.not_in(graded)))

    worth_a_try = [and_(LtiScore.state == "failed", LtiScore.person_id == person_id)]
    if link.line_item_url:
        worth_a_try.append(LtiScore.line_item_url.is_distinct_from(link.line_item_url))
    if link.line_items_url:
        worth_a_try.append(LtiScore.line_item_url.is_(None))
    stuck = select(LtiScore).filter_by(link_id=link.id).where(LtiScore.state != "waiting")
    stuck = stuck.where(or_(*worth_a_try)).order_by(LtiScore.id).with_for_update()
    _send(session, dispatcher, context, list(session.scalars(stuck)))

    # Only learners' grades are queued, so one that they earned while they were staff never was.
    if person_id and (grade := session.get(Grade, (link.task_id, person_id))):
        queue(session, dispatcher, session.get_one(Task, link.task_id), [grade])


def resend(
    session: Session, dispatcher: Dispatcher, context: LtiContext, id: int | None = None
) -> int:
    """One grade, or all that failed, as new: it replaces what the LMS has. Raises Refusal."""
    query = select(LtiScore).filter_by(**({"id": id} if id else {"state": "failed"}))
    query = query.join(LtiLink).where(LtiLink.context_id == context.id).order_by(LtiScore.id)
    scores = list(session.scalars(query.with_for_update(of=LtiScore)))
    if id and not scores:
        raise Refusal(404, "no-such-delivery", N_("This course sends no such grade to its LMS."))
    for score in scores:
        restamp(score)
    _send(session, dispatcher, context, scores)
    return len(scores)


def context_of(session: Session, course_id: int) -> LtiContext:
    """Raises Refusal."""
    query = select(LtiContext).filter_by(course_id=course_id)
    if context := session.scalar(query.options(joinedload(LtiContext.registration))):
        return context
    raise Refusal(404, "no-lms", N_("This course is not connected to an LMS."))


def _learners(context: LtiContext, **theirs: int) -> Select[int]:
    """Those whom the platform knows and can grade."""
    seats = select(Member.person_id).filter_by(
        course_id=context.course_id, role="learner", **theirs
    )
    known = seats.join(LtiPerson, LtiPerson.person_id == Member.person_id)
    return known.filter_by(registration_id=context.registration_id, tenant=context.tenant)


def _send(
    session: Session, dispatcher: Dispatcher, context: LtiContext, scores: list[LtiScore]
) -> None:
    for score in scores:
        score.state, score.failures, score.reason = "waiting", 0, None
        score.due_at = max(score.stamp, now())
    session.add_all(scores)
    if scores:
        dispatcher.enqueue(session, send_scores, context.registration_id)
