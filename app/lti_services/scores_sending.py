"""Sends waiting grades to their platform.

A grade's stamp is fixed when it is queued, and platforms refuse an older stamp. So a request that
is repeated, or that a dead process left on its way, cannot undo a newer grade.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from app.core.errors import N_, Refusal
from app.jobs import Context, job
from app.lti_services import line_items
from app.lti_services.calls import LmsClient, NotOurTurn, client_for, seconds_until
from app.lti_services.failures import Rejected, Unavailable, back_off, reason_for
from app.models.assignments import Assignment, Task
from app.models.base import now
from app.models.grades import Grade
from app.models.lti import LtiContext, LtiLink, LtiPerson
from app.models.lti_services import DeliveryState, LtiScore
from app.models.submissions import Submission

MAX_BACK_OFF_SECONDS = 900
SAME_SHARE = 1e-4  # Platforms round what they keep.

KEPT = N_("The grade was changed in the LMS after this one was earned, so the LMS kept its own.")
UNCONFIRMED = N_("The LMS already has this grade or a later one, and does not let ndkata read it.")
TOO_EARLY = N_("The LMS took this grade for an old one. Its clock may be ahead of ndkata's.")


class _Superseded(Rejected):
    pass


class _StampTooEarly(Unavailable):
    pass


@dataclass
class _Outgoing:
    score: LtiScore
    link: LtiLink
    sub: str
    title: str
    submitted_at: datetime | None

    @property
    def share(self) -> float | None:
        return None if self.score.points is None else self.score.points / self.score.maximum


def restamp(score: LtiScore) -> None:
    """Makes it newer than all before it, in whole seconds as Moodle counts. Lock its row first."""
    score.stamp = max(now(), score.stamp + timedelta(seconds=1)) if score.stamp else now()
    score.due_at = score.stamp  # Never sent with a time that is still to come.


def _waiting() -> Select[LtiScore]:
    return select(LtiScore).filter_by(state="waiting").join(LtiLink).join(LtiContext)


def _owed(session: Session) -> list[int]:
    return list(
        session.scalars(_waiting().with_only_columns(LtiContext.registration_id).distinct())
    )


@job("send_scores", "network", pending=_owed)
def send_scores(context: Context, registration_id: str) -> float | None:
    """One grade a run, so that a long queue does not keep a thread from other platforms."""
    with context.database.read() as session:
        outgoing = _next(session, int(registration_id))
    if outgoing is None:
        return None
    if seconds := seconds_until(outgoing.score.due_at):
        return seconds
    try:
        with client_for(context, int(registration_id)) as lms:
            with context.database.read() as session:  # Another process may have just sent it.
                current = _next(session, int(registration_id))
            if current is None or seconds_until(current.score.due_at):
                return 0
            _deliver(lms, outgoing := current)
            _record(context, outgoing, "delivered")
    except NotOurTurn as wait:
        return wait.seconds
    except Unavailable as error:
        _record(context, outgoing, "waiting", error)
    except Rejected as error:
        _record(context, outgoing, "superseded" if type(error) is _Superseded else "failed", error)
    return 0


def _next(session: Session, registration_id: int) -> _Outgoing | None:
    query = _waiting().where(LtiContext.registration_id == registration_id)
    graded = (Grade.task_id == Task.id) & (Grade.person_id == LtiScore.person_id)
    row = session.execute(
        query.add_columns(LtiLink, LtiPerson.sub, Assignment.title, Submission.created_at)
        .join(LtiPerson, LtiPerson.person_id == LtiScore.person_id)
        .join(Task, Task.id == LtiLink.task_id)
        .join(Assignment, Assignment.id == Task.assignment_id)
        .outerjoin(Grade, graded)
        .outerjoin(Submission, Submission.id == Grade.submission_id)
        .order_by(LtiScore.due_at)
        .limit(1)
    ).first()
    return _Outgoing(*row) if row else None


def _deliver(lms: LmsClient, outgoing: _Outgoing) -> None:
    score, link = outgoing.score, outgoing.link
    if not link.line_item_url:
        link.line_item_url = line_items.find_or_create(lms, link, outgoing.title, score.maximum)
        with lms.context.database.write() as session:
            unknown = update(LtiLink).filter_by(id=link.id, line_item_url=None)
            session.execute(unknown.values(line_item_url=link.line_item_url))
    if line_items.post(lms, link.line_item_url, outgoing.sub, score, outgoing.submitted_at):
        return
    try:
        held = line_items.held_share(lms, link.line_item_url, outgoing.sub)
    except Rejected as error:
        raise _Superseded(UNCONFIRMED) from error
    if _same(held, outgoing.share):
        return
    if held is None or _same(held, score.delivered_share):  # Nobody's grade is in the way but ours.
        raise _StampTooEarly(TOO_EARLY)
    raise _Superseded(KEPT)


def _same(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < SAME_SHARE


def _record(
    context: Context, outgoing: _Outgoing, state: DeliveryState, error: Refusal | None = None
) -> None:
    with context.database.write() as session:
        score = session.get(LtiScore, outgoing.score.id, with_for_update=True)
        if score is None:
            return
        if state == "delivered":
            score.delivered_share = outgoing.share
        if score.stamp != outgoing.score.stamp:  # A newer grade came meanwhile, and still waits.
            return
        score.state, score.reason = state, reason_for(error) if error else None
        score.tried_at, score.line_item_url = now(), outgoing.link.line_item_url
        if isinstance(error, _StampTooEarly):
            restamp(score)
        if state == "waiting":
            score.failures += 1
            score.due_at = now() + back_off(score.failures, MAX_BACK_OFF_SECONDS)
