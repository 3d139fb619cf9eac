"""One try at putting a grade in its column: read, write, and read again.

The first reading finds a teacher's mark, which Canvas would overwrite. The second is needed since
Moodle answers 200 for a grade that it keeps as the teacher left it.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import update

from app.core.errors import N_
from app.lti_services import line_items, marks
from app.lti_services.calls import LmsClient
from app.lti_services.failures import Faltered, Rejected
from app.models.lti import LtiLink
from app.models.lti_services import LtiScore

READING_TRIES = 3
LOCKED_TRIES = 20

KEPT = N_("The grade was changed in the LMS after this one was earned, so the LMS kept its own.")
UNCONFIRMED = N_("The LMS already has this grade or a later one, and does not let ndkata read it.")
TOO_EARLY = N_("The LMS took this grade for an old one. Its clock may be ahead of ndkata's.")
OVERRIDDEN = N_(
    "The LMS took this grade, but shows another. In Moodle, untick “Overridden” for this grade in "
    "the gradebook."
)
LOCKED = N_(
    "The LMS could not store this grade (%(answer)s). Moodle answers so when the grade or its "
    "column is locked: unlock it there, then resend."
)


class Superseded(Rejected):
    def __init__(self, message: str, held: float | None = None) -> None:
        super().__init__(message)
        self.held = held


class StampTooEarly(Faltered):
    pass


@dataclass
class Outgoing:
    score: LtiScore
    link: LtiLink
    sub: str
    title: str
    submitted_at: datetime | None
    is_override: bool | None
    is_reported: bool = False
    """Whether this try found, or saw to it, that the LMS knows of the submission."""


@dataclass(frozen=True)
class _Reading:
    share: float | None


def deliver(lms: LmsClient, outgoing: Outgoing) -> None:
    """Raises as `LmsClient` does, or Superseded."""
    score, url = outgoing.score, _column(lms, outgoing)
    if before := _read(lms, url, outgoing):
        if marks.stands(before.share, score):
            raise Superseded(marks.CHANGED, before.share)
        outgoing.is_reported = _has_arrived_unheard(before.share, score)
    try:
        is_taken = _post(lms, url, outgoing)
    except Faltered as error:
        if before and marks.same(before.share, score.share):
            return
        # The platform has just answered a reading, so waiting for ever would not help.
        gives_up = before and score.failures + 1 >= LOCKED_TRIES
        raise (Rejected if gives_up else Faltered)(LOCKED, **error.params) from error
    _confirm(score, is_taken, _read(lms, url, outgoing))


def _column(lms: LmsClient, outgoing: Outgoing) -> str:
    link, maximum = outgoing.link, outgoing.score.maximum
    if not link.line_item_url:
        link.line_item_url = line_items.find_or_create(lms, link, outgoing.title, maximum)
        with lms.context.database.write() as session:
            unknown = update(LtiLink).filter_by(id=link.id, line_item_url=None)
            session.execute(unknown.values(line_item_url=link.line_item_url))
    return link.line_item_url


def _read(lms: LmsClient, url: str, outgoing: Outgoing) -> _Reading | None:
    """None if the platform will not be read, which must not keep it from getting grades."""
    if not line_items.is_readable(outgoing.link):
        return None
    try:
        return _Reading(line_items.held_shares(lms, url, user_id=outgoing.sub).get(outgoing.sub))
    except (Rejected, Faltered) as error:
        if isinstance(error, Faltered) and outgoing.score.failures + 1 < READING_TRIES:
            raise
        return None


def _has_arrived_unheard(held: float | None, score: LtiScore) -> bool:
    """Whether an earlier try got through, though its answer was lost."""
    is_there = marks.same(held, score.share) and marks.same(held, score.offered_share)
    return is_there and not marks.same(held, score.delivered_share)


def _post(lms: LmsClient, url: str, outgoing: Outgoing) -> bool:
    score = outgoing.score
    with lms.context.database.write() as session:
        session.execute(update(LtiScore).filter_by(id=score.id).values(offered_share=score.share))
    is_news = score.submission_id not in (None, score.reported_submission_id)
    sent = lms, url, outgoing.sub, score, outgoing.submitted_at
    try:
        is_taken = line_items.post(*sent, is_new=is_news and not outgoing.is_reported)
    except line_items.NoAttemptsLeft:
        if not outgoing.is_override:
            raise
        is_taken = line_items.post(*sent, is_new=False)
    outgoing.is_reported |= is_taken
    return is_taken


def _confirm(score: LtiScore, is_taken: bool, held: _Reading | None) -> None:
    if held is None:
        if not is_taken:
            raise Superseded(UNCONFIRMED)
    elif marks.same(held.share, score.share):
        return
    elif marks.is_foreign(held.share, score):
        raise Superseded(OVERRIDDEN if is_taken else KEPT, held.share)
    elif not is_taken:  # Nobody's grade is in the way but ours.
        raise StampTooEarly(TOO_EARLY)
    elif score.failures:
        raise Superseded(OVERRIDDEN, held.share)
    else:  # A platform may take a moment to show what it has taken.
        raise Faltered(OVERRIDDEN)
