"""Why a launch can be refused, in words that say what to do, and the log of recent ones."""

from collections.abc import Sequence

from sqlalchemy import Row, delete, select
from sqlalchemy.orm import Session

from app.core.errors import N_, Refusal
from app.models.lti import LtiRefusal, LtiRegistration

KEPT = 30
"""For each registration, so that noise from strangers pushes out only other noise."""

REASONS = {
    "incomplete": N_(
        "The request lacks “%(name)s”. Start from a link in the LMS, and check that the tool is "
        "set up there as LTI 1.3 with the addresses on ndkata's LMS page."
    ),
    "unknown-platform": N_(
        "No LMS is registered with issuer “%(issuer)s” and client id “%(client_id)s”. "
        "An administrator can add it, or correct these two, on ndkata's LMS page."
    ),
    "switched-off": N_("An administrator has switched this LMS off on ndkata's LMS page."),
    "platform-error": N_(
        "The LMS answered “%(error)s” and did not launch. Sign in to it and open the link again. "
        "If the browser blocks its cookies, set the link to open in a new window."
    ),
    "unknown-state": N_(
        "This launch did not start here, or took over ten minutes. Open the link in the LMS again."
    ),
    "replayed": N_(
        "This launch was used before, perhaps by going back or reloading. "
        "Open the link in the LMS again."
    ),
    "other-browser": N_(
        "This launch began in another browser, or its cookie was blocked. Open the link again, or "
        "set it to open in a new window. The login and launch addresses must have the same host."
    ),
    "bad-token": N_("The LMS's token is not a JWT signed with RS256. Set the tool up as LTI 1.3."),
    "no-keys": N_(
        "The LMS's keys could not be read from %(url)s. Check the key set URL. %(cause)s"
    ),
    "unknown-key": N_(
        "The launch is signed with key “%(kid)s”, which %(url)s does not list. "
        "Check the key set URL."
    ),
    "bad-signature": N_(
        "The launch's signature does not match the keys at %(url)s. "
        "Check that this key set URL belongs to this LMS."
    ),
    "wrong-issuer": N_(
        "The launch comes from issuer “%(got)s”, not “%(wanted)s”. Correct the registration."
    ),
    "wrong-audience": N_(
        "The launch is for client id “%(got)s”, not “%(wanted)s”. Correct the registration."
    ),
    "expired": N_(
        "The launch expired %(seconds)s s ago. Open the link again. "
        "If this keeps happening, check the clocks of both servers."
    ),
    "too-early": N_("The launch is dated %(seconds)s s ahead. Check the clocks of both servers."),
    "wrong-nonce": N_("The token belongs to another launch. Open the link in the LMS again."),
    "bad-claim": N_(
        "The launch's claim “%(name)s” is missing or not valid. Check the tool's set-up in the LMS."
    ),
    "unknown-deployment": N_(
        "Deployment id “%(got)s” is not listed for this LMS. "
        "An administrator can add it to the registration."
    ),
    "wrong-target": N_(
        "The link leads to %(got)s, but this site is %(wanted)s. "
        "Correct the tool's URL in the LMS, or NDKATA_PUBLIC_URL."
    ),
    "removed": N_("You were removed from this course. Its instructor can bring you back."),
    "may-not-pick": N_("Only a course's staff can pick exercises. Check the role in the LMS."),
    "links-not-accepted": N_(
        "This place in the LMS does not take links to a tool. "
        "Add ndkata as an activity or an assignment."
    ),
}


class Refused(Refusal):
    def __init__(self, reason: str, **params: object) -> None:
        texts = {name: printable(str(value), 300) for name, value in params.items()}
        super().__init__(400, f"lti-{reason}", REASONS[reason], headers=None, **texts)


def printable(text: str, length: int) -> str:
    return "".join(filter(str.isprintable, " ".join(text[: 4 * length].split())))[:length].strip()


def record(session: Session, registration_id: int | None, refusal: Refusal) -> None:
    params = {name: str(value) for name, value in refusal.params.items()}
    said = {"code": refusal.code, "message": refusal.message, "params": params}
    session.add(LtiRefusal(registration_id=registration_id, **said))
    theirs = select(LtiRefusal.id).filter_by(registration_id=registration_id)
    old = session.scalars(theirs.order_by(LtiRefusal.id.desc()).offset(KEPT)).all()
    session.execute(delete(LtiRefusal).where(LtiRefusal.id.in_(old)))


def recent(session: Session) -> Sequence[Row[LtiRefusal, str]]:
    """Newest first, each with its registration's name, if it has one."""
    query = select(LtiRefusal, LtiRegistration.name).outerjoin(LtiRegistration)
    return session.execute(query.order_by(LtiRefusal.id.desc()).limit(2 * KEPT)).all()
