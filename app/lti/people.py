"""A platform's `sub` as a person here, and their seat. Nobody is ever matched by e-mail."""

import re
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.core.credentials import digest
from app.core.text import tidy
from app.courses import members
from app.lti_services import erasures
from app.models.courses import Member
from app.models.lti import LtiContext, LtiPerson
from app.models.people import Person

_DETAILS = {
    "name": "name",
    "given_name": "first_name",
    "family_name": "last_name",
    "email": "email",
}


def person_for(session: Session, context: LtiContext, sub: str) -> Person:
    """Finds or creates. Two at once can clash, so use `Database.write_retrying`."""
    identity = {"registration_id": context.registration_id, "tenant": context.tenant, "sub": sub}
    if person_id := session.scalar(select(LtiPerson.person_id).filter_by(**identity)):
        return session.get_one(Person, person_id)
    erasures.forget(session, context, sub)
    # Tells anonymous people apart in the gradebook, in any language.
    person = Person(name=f"LMS {digest(sub)[:6]}")
    session.add(person)
    session.flush()
    session.add(LtiPerson(person_id=person.id, **identity))
    session.flush()
    return person


def seat_for(
    session: Session, context: LtiContext, sub: str, claims: Mapping[str, object]
) -> Member:
    """Their seat. A new one is empty until `members.follow_lms` gives it a role.

    `claims` is a launch or a roster's entry, which spell names alike. What it omits is kept.
    """
    person = person_for(session, context, sub)
    member = members.seat_of(session, context.course_id, person.id)
    member = member or Member(course_id=context.course_id, person_id=person.id, is_active=False)
    given = {
        detail: text
        for claim, detail in _DETAILS.items()
        if isinstance(value := claims.get(claim), str)
        and (text := tidy(value)[: members.MAX_DETAIL_LENGTH])
    }
    for detail, text in given.items():
        setattr(member, detail, text)
    parts = " ".join(given[part] for part in ("first_name", "last_name") if part in given)
    person.name = member.name = given.get("name") or parts or member.name or person.name
    session.add(member)
    session.flush()
    _learn_canvas_id(session, member, claims.get("custom"))
    return member


def _learn_canvas_id(session: Session, member: Member, custom: object) -> None:
    """Other platforms send the variable's name back. An id names one member at most."""
    id = str(custom.get("canvas_user_id")) if isinstance(custom, dict) else ""
    if not member.canvas_id and re.fullmatch("[0-9]{1,20}", id):
        holder = select(Member.id).filter_by(course_id=member.course_id, canvas_id=id)
        member.canvas_id = "" if session.scalar(holder) else id
