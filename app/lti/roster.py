"""Brings a course's people into line with the platform's roster."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from app.core.errors import N_, Refusal
from app.courses import members
from app.jobs import GIVEN_UP, Context, Dispatcher, job
from app.lti import people, roles, teachers
from app.lti.refusals import REASONS
from app.lti_services import erasures
from app.lti_services.calls import LmsClient, NotOurTurn, client_for, extended
from app.lti_services.failures import Rejected, Unavailable, back_off, parsed, reason_for
from app.models.base import now
from app.models.courses import Member, Role
from app.models.lti import LtiContext, LtiPerson, LtiRegistration
from app.models.lti_services import LtiRosterSync

SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
BETWEEN_LAUNCHES = timedelta(hours=1)
PAGE_SIZE = 200
BATCH_SIZE = 50
MAX_TRIES = 10
MAX_BACK_OFF_SECONDS = 300

NOT_SHARED = N_(
    "The LMS does not share this course's roster. Its administrator can allow that in the tool's "
    "settings; then open an activity once."
)
EMPTY = N_("The LMS listed nobody, so nothing was changed.")


class _Entry(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    user_id: str = Field(pattern=r"^[^\x00]{1,255}$")
    roles: list[str]
    status: str | None = None


class _Page(BaseModel):
    members: list[_Entry]


def latest_sync(session: Session, context: LtiContext) -> LtiRosterSync | None:
    return session.get(LtiRosterSync, context.id)


def ask(
    session: Session, dispatcher: Dispatcher, context: LtiContext, person_id: int | None
) -> LtiRosterSync:
    """Raises Refusal."""
    if not context.memberships_url:
        raise Refusal(409, "roster-not-shared", NOT_SHARED)
    if not session.get_one(LtiRegistration, context.registration_id).is_active:
        raise Refusal(409, "lms-switched-off", REASONS["switched-off"])
    members.lock(session, context.course_id)
    sync = latest_sync(session, context) or LtiRosterSync(context_id=context.id)
    sync.state, sync.asked_at, sync.asked_by = "waiting", now(), person_id
    sync.failures, sync.reason = 0, None
    session.add(sync)
    session.flush()
    dispatcher.enqueue(session, sync_roster, context.id)
    return sync


def ask_if_stale(
    session: Session, dispatcher: Dispatcher, context: LtiContext, member: Member
) -> None:
    """Call it after a launch."""
    if member.role != "learner" and context.memberships_url:
        sync = latest_sync(session, context)
        if not sync or sync.asked_at < now() - BETWEEN_LAUNCHES:
            ask(session, dispatcher, context, member.person_id)


def is_read(context_id: int, session: Session) -> bool:
    """Or has failed, so that waiting longer is of little use."""
    sync = session.get(LtiRosterSync, context_id)
    return not sync or sync.state != "waiting" or sync.failures > 0


def _asked(session: Session) -> Sequence[int]:
    return session.scalars(select(LtiRosterSync.context_id).filter_by(state="waiting")).all()


def _give_up(session: Session, dispatcher: Dispatcher, context_id: str) -> None:
    sync = session.get(LtiRosterSync, int(context_id), with_for_update=True)
    if sync and sync.state == "waiting":
        sync.state, sync.reason = "failed", reason_for(Rejected(GIVEN_UP))


@job("sync_roster", "network", pending=_asked, give_up=_give_up)
def sync_roster(context: Context, context_id: str) -> float | None:
    with context.database.read() as session:
        sync = session.get(LtiRosterSync, int(context_id))
        if not sync or sync.state != "waiting":
            return None
        course = session.get_one(LtiContext, sync.context_id)
        # Taken before the reading, so that someone who first launches during it is not removed.
        before = dict(session.execute(_seated(course)).all())
    try:
        with client_for(context, course.registration_id) as lms:
            listed = _read(lms, course)
    except NotOurTurn as wait:
        return wait.seconds
    except (Rejected, Unavailable) as error:
        return _record_failure(context, sync, error)

    added = 0
    for start in range(0, len(listed), BATCH_SIZE):  # Submissions get to write in between.
        batch = listed[start : start + BATCH_SIZE]
        added += context.database.write_retrying(partial(_seat, course, batch))
    subs = {entry.user_id for entry, _ in listed}
    with context.database.write() as session:
        members.lock(session, course.course_id)
        gone = [member_id for sub, member_id in before.items() if sub not in subs]
        removed = _remove(session, course, gone, sync.asked_by)
        row = session.get_one(LtiRosterSync, course.id)
        row.finished_at, row.reason = now(), None
        row.listed, row.added, row.removed = len(subs), added, removed
        if row.asked_at == sync.asked_at:
            row.state = "done"
    return 0


def _seated(course: LtiContext) -> Select[str, int]:
    """The platform's people only. Those whom staff added here are not its to remove."""
    return (
        select(LtiPerson.sub, Member.id)
        .filter_by(registration_id=course.registration_id, tenant=course.tenant)
        .join(Member, Member.person_id == LtiPerson.person_id)
        .where(Member.course_id == course.course_id, Member.lms_role.is_not(None))
    )


def _read(lms: LmsClient, course: LtiContext) -> list[tuple[_Entry, Role]]:
    if not course.memberships_url:
        raise Rejected(NOT_SHARED)
    # No role filter, which Moodle's next link would lose.
    pages = lms.pages(extended(course.memberships_url, limit=PAGE_SIZE), [SCOPE], MEDIA_TYPE)
    entries = [entry for page in pages for entry in parsed(page, _Page).members]
    if not entries:
        raise Rejected(EMPTY)
    active = (entry for entry in entries if entry.status in (None, "Active"))
    return [(entry, role) for entry in active if (role := roles.in_course(entry.roles))]


def _seat(course: LtiContext, listed: list[tuple[_Entry, Role]], session: Session) -> int:
    """Gives how many have come in."""
    members.lock(session, course.course_id)
    erased, added = erasures.among(session, course, [entry.user_id for entry, _ in listed]), 0
    for entry, role in listed:
        if entry.user_id not in erased:
            member = people.seat_for(session, course, entry.user_id, entry.model_dump())
            was_active = member.is_active
            members.follow_lms(member, teachers.by_roster(course, member, role))
            added += member.is_active and not was_active
    return added


def _remove(session: Session, course: LtiContext, ids: list[int], asker: int | None) -> int:
    removed = 0
    for member in members.load(session, course.course_id, ids):
        if member.person_id != asker:
            with suppress(Refusal):  # The last instructor stays.
                members.keep_an_instructor(session, member)
                removed += member.is_active
                members.follow_lms(member, None)
        elif course.is_moodle and member.lms_role == "assistant":
            # Only a manager can teach a Moodle course without being on its roster.
            members.follow_lms(member, "instructor")
    return removed


def _record_failure(context: Context, sync: LtiRosterSync, error: Refusal) -> float | None:
    with context.database.write() as session:
        row = session.get_one(LtiRosterSync, sync.context_id, with_for_update=True)
        if row.asked_at != sync.asked_at:
            return 0
        row.failures, row.reason = row.failures + 1, reason_for(error)
        if isinstance(error, Unavailable) and row.failures < MAX_TRIES:
            return back_off(row.failures, MAX_BACK_OFF_SECONDS).total_seconds()
        row.state = "failed"
    return None
