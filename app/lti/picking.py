"""Deep linking: an instructor picks exercises, and the platform makes a link for each."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.catalogue.versions import Catalogue
from app.core.credentials import digest, new_secret
from app.core.errors import N_, Refusal
from app.lti import roles
from app.lti.arrivals import Arrival
from app.lti.claims import DEEP_LINKING, LTI, VARIABLES, VERSION, Launch, PickerSettings
from app.lti.refusals import Refused
from app.lti_services import keys
from app.models.base import now
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.lti import LtiPicking, LtiRegistration
from grader.exercise import Exercise
from grader.text import Language, pick

LIFETIME = timedelta(hours=2)
MAX_POINTS = 10_000


def begin(session: Session, arrival: Arrival, launch: Launch) -> str:
    """Returns the picker's secret. Raises Refusal."""
    assert launch.picker
    if not roles.may_pick(launch.roles):
        raise Refused("may-not-pick")
    if "ltiResourceLink" not in launch.picker.accept_types:
        raise Refused("links-not-accepted")
    session.execute(delete(LtiPicking).where(LtiPicking.expires_at < now()))
    secret = new_secret()
    picking = LtiPicking(
        digest=digest(secret),
        registration_id=arrival.registration.id,
        course_id=arrival.member.course_id if arrival.member else None,
        deployment_id=launch.deployment_id,
        settings=launch.picker.model_dump_json(),
        expires_at=now() + LIFETIME,
    )
    session.add(picking)
    return secret


def find(session: Session, secret: str) -> tuple[LtiPicking, LtiRegistration]:
    """Raises Refusal."""
    query = select(LtiPicking, LtiRegistration).join(LtiRegistration)
    query = query.where(LtiPicking.digest == digest(secret), LtiPicking.expires_at > now())
    if row := session.execute(query.where(LtiRegistration.is_active)).first():
        return row[0], row[1]
    raise Refusal(403, "picker-closed", N_("This list has expired. Open it from the LMS again."))


def settings_of(picking: LtiPicking) -> PickerSettings:
    return PickerSettings.model_validate_json(picking.settings)


def on_offer(
    session: Session, catalogue: Catalogue, picking: LtiPicking
) -> tuple[list[Exercise], list[Exercise]]:
    """The course's own exercises, which only its staff see, and the bundled ones."""

    def of(course_id: int | None) -> list[Exercise]:
        query = select(ExerciseEntry.id).filter_by(course_id=course_id).join(ExerciseVersion)
        ids = session.scalars(query.where(ExerciseVersion.is_current))
        return sorted(catalogue.by_id(session, ids).values(), key=lambda each: each.slug)

    return of(picking.course_id) if picking.course_id else [], of(None)


def items(
    offered: Sequence[Exercise],
    settings: PickerSettings,
    slugs: Sequence[str],
    points: str,
    launch_url: str,
    language: Language,
) -> list[dict[str, object]]:
    """Raises Refusal."""
    by_slug, slugs = {each.slug: each for each in offered}, list(dict.fromkeys(slugs))
    is_too_many = len(slugs) > 1 and not settings.accept_multiple
    if not slugs or is_too_many or not by_slug.keys() >= set(slugs):
        raise Refusal(422, "pick-one", N_("Pick an exercise from the list."))
    # Whole, since Open edX takes no other maximum.
    if not (points.isdecimal() and len(points) < 9 and 0 < int(points) <= MAX_POINTS):
        message = N_("Points are a whole number from 1 to %(max)s.")
        raise Refusal(422, "bad-points", message, max=MAX_POINTS)
    return [_item(by_slug[slug], int(points), launch_url, language) for slug in slugs]


def answer(session: Session, picking: LtiPicking, chosen: list[dict[str, object]]) -> str:
    """The signed message for the platform."""
    registration = session.get_one(LtiRegistration, picking.registration_id)
    claims = {
        "iss": registration.client_id,
        "sub": registration.client_id,
        "aud": registration.issuer,
        "nonce": new_secret(),
        f"{LTI}deployment_id": picking.deployment_id,
        f"{LTI}version": VERSION,
        f"{LTI}message_type": "LtiDeepLinkingResponse",
        f"{DEEP_LINKING}content_items": chosen,
        f"{DEEP_LINKING}data": settings_of(picking).data,
    }
    return keys.sign(session, {name: value for name, value in claims.items() if value is not None})


def _item(exercise: Exercise, points: int, url: str, language: Language) -> dict[str, object]:
    title = pick(exercise.manifest.title, language)
    return {
        "type": "ltiResourceLink",
        "title": title,
        "url": url,
        # A course copy keeps these, though every id changes.
        "custom": {"exercise": exercise.slug, "points": str(points), **VARIABLES},
        "lineItem": {"scoreMaximum": points, "label": title},
    }
