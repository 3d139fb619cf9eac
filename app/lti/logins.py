"""The first half of a launch: a state and a nonce that work once, in the browser that asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

import httpx
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from app.core.credentials import digest, new_secret
from app.lti.refusals import Refused, printable
from app.models.base import now
from app.models.lti import LtiLogin, LtiRegistration

LIFETIME = timedelta(minutes=10)


@dataclass(frozen=True)
class Begun:
    state: str
    proof: str
    """For the browser to keep. Unlike the state, it is never in an address."""
    onward: str
    storage_target: str | None


def registration_for(session: Session, asked: Mapping[str, str]) -> LtiRegistration:
    """Raises Refusal. The client id may be left out if the issuer has only one."""
    for name in ("iss", "login_hint"):
        if not asked.get(name):
            raise Refused("incomplete", name=name)
    issuer, client_id = (printable(asked.get(name, ""), 2000) for name in ("iss", "client_id"))
    query = select(LtiRegistration).filter_by(issuer=issuer)
    found = session.scalars(query.filter_by(client_id=client_id) if client_id else query).all()
    if not found:
        raise Refused("unknown-platform", issuer=issuer, client_id=client_id)
    found = [each for each in found if each.is_active] or found[:1]
    if len(found) > 1:
        raise Refused("incomplete", name="client_id")
    return found[0]


def begin(
    session: Session,
    registration: LtiRegistration,
    asked: Mapping[str, str],
    launch_url: str,
    origin: str | None,
) -> Begun:
    """Raises Refusal."""
    if not registration.is_active:
        raise Refused("switched-off")
    session.execute(delete(LtiLogin).where(LtiLogin.expires_at < now()))
    state, proof = new_secret(), new_secret()
    login = LtiLogin(
        state_digest=digest(state),
        registration_id=registration.id,
        nonce=new_secret(),
        proof_digest=digest(proof),
        # Blackboard names it only now, and not again at the launch.
        storage_target=printable(asked.get("lti_storage_target", ""), 255) or None,
        origin=origin,
        expires_at=now() + LIFETIME,
    )
    session.add(login)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": registration.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": login.nonce,
        **{name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked},
    }
    try:
        onward = httpx.URL(registration.auth_url).copy_merge_params(query)
    except (httpx.InvalidURL, UnicodeError):
        raise Refused("incomplete", name="login_hint") from None
    return Begun(state, proof, str(onward), login.storage_target)


def find(session: Session, state: str) -> tuple[LtiLogin, LtiRegistration] | None:
    query = select(LtiLogin, LtiRegistration).join(LtiRegistration)
    query = query.where(LtiLogin.state_digest == digest(state), LtiLogin.expires_at > now())
    row = session.execute(query).first()
    return (row[0], row[1]) if row else None


def use(session: Session, login: LtiLogin, proof: str) -> None:
    """Raises Refusal. Of any number of requests at once, one gets through."""
    if not login.is_used and digest(proof) != login.proof_digest:
        raise Refused("other-browser")
    unused = update(LtiLogin).filter_by(state_digest=login.state_digest, is_used=False)
    if not session.scalar(unused.values(is_used=True).returning(LtiLogin.state_digest)):
        raise Refused("replayed")
