"""Reads a whole column again, since a platform does not tell us when a teacher changes a mark."""

from sqlalchemy import Select, select, update

from app.lti_services import line_items, marks
from app.lti_services.calls import LmsClient
from app.lti_services.failures import Rejected, reason_for
from app.models.base import now
from app.models.lti import LtiContext, LtiLink, LtiPerson
from app.models.lti_services import LtiScore

IS_SETTLED = LtiScore.state.in_(("delivered", "superseded")) & marks.IS_CURRENT


def wanted() -> Select[LtiLink]:
    return select(LtiLink).filter_by(wants_check=True).join(LtiContext)


def check(lms: LmsClient, link: LtiLink) -> None:
    """Tried once. No grade is sent meanwhile, since `lms` holds the platform's turn."""
    with lms.context.database.write() as session:
        session.execute(update(LtiLink).filter_by(id=link.id).values(wants_check=False))
    if not link.line_item_url:
        return
    held = line_items.held_shares(lms, link.line_item_url)
    query = select(LtiScore, LtiPerson.sub).filter_by(link_id=link.id).join(LtiLink)
    query = query.join(LtiPerson, LtiPerson.person_id == LtiScore.person_id).where(IS_SETTLED)
    with lms.context.database.write() as session:
        for score, sub in session.execute(query.order_by(LtiScore.id).with_for_update(of=LtiScore)):
            _compare(score, held.get(sub))


def _compare(score: LtiScore, held: float | None) -> None:
    if marks.same(held, score.share if score.state == "delivered" else score.held_share):
        return
    if score.state == "superseded" and not marks.is_foreign(held, score):  # It was taken back.
        marks.restamp(score)
        marks.make_wait(score)
    else:
        score.state, score.held_share, score.tried_at = "superseded", held, now()
        score.reason = reason_for(Rejected(marks.CHANGED))
