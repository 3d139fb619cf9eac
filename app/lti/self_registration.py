"""Dynamic registration: a platform that holds an administrator's invitation registers itself."""

import re
from datetime import timedelta
from typing import Any, TypeVar

from pydantic import Field, ValidationError
from sqlalchemy import delete
from sqlalchemy.orm import Session

from app.core import outbound
from app.core.credentials import digest, new_secret
from app.core.errors import N_, Refusal
from app.jobs import Service
from app.lti import registrations
from app.lti.claims import VARIABLES, Ident, Part, Product, Url
from app.lti.refusals import Refused, printable
from app.models.base import now
from app.models.lti import LtiInvitation, LtiRegistration

LIFETIME = timedelta(days=7)
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
SCOPES = (
    "https://purl.imsglobal.org/spec/lti-ags/scope/score",
    "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem",
    "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly",
    "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly",
    "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly",
)

P = TypeVar("P", bound=Part)


class _Configuration(Part):
    issuer: Ident
    authorization_endpoint: Url
    token_endpoint: Url
    jwks_uri: Url
    registration_endpoint: Url
    authorization_server: str = ""
    scopes_supported: list[str] = list(SCOPES)
    product: Product = Field(
        Product(), alias="https://purl.imsglobal.org/spec/lti-platform-configuration"
    )


class _Deployment(Part):
    deployment_id: str = ""


class _Reply(Part):
    client_id: Ident
    tool: _Deployment = Field(_Deployment(), alias=TOOL)


def invite(session: Session) -> str:
    """The path of a new invitation."""
    session.execute(delete(LtiInvitation).where(LtiInvitation.expires_at < now()))
    secret = new_secret()
    session.add(LtiInvitation(digest=digest(secret), expires_at=now() + LIFETIME))
    return f"/lti/register?t={secret}"


def accept(service: Service, secret: str, url: str, token: str, site: str) -> LtiRegistration:
    """Nothing is fetched without an invitation, and a failure gives it back. Raises Refusal."""
    standing = delete(LtiInvitation).filter_by(digest=digest(secret))
    standing = standing.where(LtiInvitation.expires_at > now())
    with service.database.write() as session:
        expires_at = session.scalar(standing.returning(LtiInvitation.expires_at))
    if expires_at is None:
        message = N_("This address was used or has expired. Make a new one on ndkata's LMS page.")
        raise Refusal(403, "no-such-invitation", message)
    try:
        details = _introduce(service, url, token, site)
        return service.database.write_retrying(
            lambda session: registrations.save(session, service.settings, details)
        )
    except Exception:
        with service.database.write() as session:
            session.add(LtiInvitation(digest=digest(secret), expires_at=expires_at))
        raise


def _introduce(service: Service, url: str, token: str, site: str) -> registrations.Details:
    if not url:
        message = N_("Paste this address into your LMS, where it asks for a registration URL.")
        raise Refusal(400, "not-from-a-platform", message)
    if not re.fullmatch(r"[!-~]*", token):
        raise Refused("incomplete", name="registration_token")
    headers = {"Accept": "application/json"}
    if token:  # Canvas wants it on both requests.
        headers["Authorization"] = f"Bearer {token}"
    platform = _ask(service, _Configuration, "GET", url, headers=headers)
    endpoint, description = platform.registration_endpoint, _description(platform, site)
    reply = _ask(service, _Reply, "POST", endpoint, headers=headers, json=description)
    product = printable(platform.product.product_family_code, 50).title()
    # Canvas puts a bare host name here, which its token endpoint does not need.
    audience = platform.authorization_server if "://" in platform.authorization_server else ""
    return registrations.Details(
        name=f"{product} {outbound.parse(url).host}",
        issuer=platform.issuer,
        client_id=reply.client_id,
        auth_url=platform.authorization_endpoint,
        jwks_url=platform.jwks_uri,
        token_url=platform.token_endpoint,
        token_audience=audience,
        deployments=reply.tool.deployment_id,
    )


def _ask(service: Service, kind: type[P], method: str, url: str, **options: Any) -> P:
    registrations.checked_url(service.settings, url)
    answer = outbound.request(service.settings, method, url, max_bytes=2**18, **options)
    host = answer.url.host
    if not answer.is_success:
        message = N_("%(host)s answered with status %(number)s. Start again from the LMS.")
        raise Refusal(502, "platform-refused", message, host=host, number=answer.status_code)
    try:
        return kind.model_validate_json(answer.content)
    except ValidationError:
        message = N_("%(host)s did not answer as an LTI 1.3 platform does. Register it by hand.")
        raise Refusal(502, "not-a-platform", message, host=host) from None


def _description(platform: _Configuration, site: str) -> dict[str, object]:
    launch_url = f"{site}/lti/launch"
    picker: dict[str, object] = {
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": launch_url,
        "label": "ndkata",
    }
    tool: dict[str, object] = {
        "domain": site.partition("://")[2],
        "target_link_uri": launch_url,
        "claims": ["iss", "sub", "name", "given_name", "family_name"],
        "custom_parameters": VARIABLES,
        "messages": [picker],
    }
    if platform.product.product_family_code == "canvas":
        picker["placements"] = ["assignment_selection", "link_selection"]
        tool["https://canvas.instructure.com/lti/privacy_level"] = "name_only"
    return {
        "application_type": "web",
        "grant_types": ["implicit", "client_credentials"],
        "response_types": ["id_token"],
        "initiate_login_uri": f"{site}/lti/login",
        "redirect_uris": [launch_url],
        "client_name": "ndkata",
        "jwks_uri": f"{site}/lti/jwks",
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join(scope for scope in SCOPES if scope in platform.scopes_supported),
        TOOL: tool,
    }
