"""The test platform's side of a launch: course page, login, authorisation and deep linking."""

import json
import time
from dataclasses import dataclass, field
from html import escape
from urllib.parse import urlencode

from tests.app.lti.platform_courses import DEEP_LINKING, LTI, NRPS, VOCABULARY, Link, unique
from tests.app.lti.platform_http import Reply, require, self_posting
from tests.app.lti.platform_keys import from_tool, signed

STORAGE_FRAME = "post_message_forwarding"
FIXED = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
STORAGE = """<!doctype html><script>
addEventListener("message", ({data, origin, source}) => {
  const {subject, message_id, key, value} = data;
  const reply = (rest) =>
    source.postMessage({subject: `${subject}.response`, message_id, ...rest}, origin);
  const kept = (window.kept ??= new Map()), name = `${origin} ${key}`;
  if (!["lti.put_data", "lti.get_data"].includes(subject))
    return reply({error: {code: "unsupported_subject"}});
  if (!message_id || !key) return reply({error: {code: "bad_request"}});
  if (subject === "lti.put_data") value ? kept.set(name, value) : kept.delete(name);
  reply({key, value: kept.get(name) ?? null});
});
</script>"""


@dataclass
class Launch:
    """One click in the LMS. The fields after `place` are what a test may alter."""

    user: object
    """None is a visitor to a public course."""
    place: object
    """A link to open, or a course to pick content for."""
    claims: dict = field(default_factory=dict)
    """Laid over the real ones. None removes a claim."""
    key: object = None
    age_seconds: int = 0
    login: dict = field(default_factory=dict)
    """Laid over the login's parameters. None removes one."""
    settings: dict = field(default_factory=dict)
    """Laid over the deep-linking settings."""
    storage: bool = True
    """Whether Canvas offers platform storage."""
    error: str | None = None
    id: str = field(default_factory=unique)
    is_used: bool = False

    @property
    def link(self):
        return self.place if isinstance(self.place, Link) else None

    @property
    def course(self):
        return self.link.course if self.link else self.place

    @property
    def login_hint(self):
        return f"{self.user.sub if self.user else 'visitor'} +&="


def _present(values):
    return {name: value for name, value in values.items() if value is not None}


def _message_hint(launch):
    return json.dumps({"cmid": 7, "launchid": launch.id})


def _storage(lms, launch):
    return {"lti_storage_target": STORAGE_FRAME} if lms.is_canvas and launch.storage else {}


def _target(lms, launch):
    return (launch.link and launch.link.url) or lms.tool.target_link_uri


def course_page(lms, request, id):
    frame = (
        f'<iframe name="tool" title="Tool" src="/start/{id}" width="100%" height="900"></iframe>'
    )
    if lms.is_canvas:
        # The tool starts once the storage frame listens.
        frame = (
            f'<iframe name="{STORAGE_FRAME}" hidden src="{lms.sso_url}/storage"'
            f""" onload="document.getElementsByName('tool')[0].src = '/start/{id}'"></iframe>"""
        ) + frame.replace(f' src="/start/{id}"', "")
    return Reply(f"<!doctype html><h1>{escape(lms.launches[id].course.title)}</h1>{frame}")


def storage_frame(lms, request):
    return Reply(STORAGE)


def start(lms, request, id):
    launch = lms.launches[id]
    fields = {
        "iss": lms.issuer,
        "client_id": lms.client_id,
        "login_hint": launch.login_hint,
        "lti_message_hint": _message_hint(launch),
        "target_link_uri": _target(lms, launch),
        "deployment_id" if lms.is_canvas else "lti_deployment_id": lms.deployment_id,
        **_storage(lms, launch),
    }
    fields = _present(fields | launch.login)
    if request.query.get("method") == "get":
        return Reply(status=302, headers={"Location": f"{lms.tool.login_url}?{urlencode(fields)}"})
    return self_posting(lms.tool.login_url, fields)


def authorise(lms, request):
    asked = request.query | request.form
    for name, value in (FIXED | {"prompt": "none", "client_id": lms.client_id}).items():
        require(asked.get(name) == value, f"{name} must be {value}")
    require(asked.get("redirect_uri") in lms.tool.redirect_uris, "Unknown redirect_uri")
    require(asked.get("state") and asked.get("nonce"), "state and nonce are required")
    hint = asked.get("lti_message_hint")
    launch = next((one for one in lms.launches.values() if _message_hint(one) == hint), None)
    require(launch, "lti_message_hint was changed")
    require(asked.get("login_hint") == launch.login_hint, "login_hint was changed")
    error = "launch_no_longer_valid" if lms.is_canvas and launch.is_used else launch.error
    launch.is_used = True
    if error:
        fields = {"error": error, "error_description": "The launch could not be completed"}
    else:
        claims = _present(_claims(lms, launch) | {"nonce": asked["nonce"]} | launch.claims)
        fields = {"id_token": signed(claims, launch.key or lms.keys[-1]), **_storage(lms, launch)}
    return self_posting(asked["redirect_uri"], fields | {"state": asked["state"]})


def _claims(lms, launch):
    course, link, user = launch.course, launch.link, launch.user
    issued_at = int(time.time()) - launch.age_seconds
    custom = lms.tool.custom | (link.custom if link else {})
    known = {"$Context.id.history": ",".join(course.ancestors)}
    known |= link.due_variables(user) if link and lms.is_canvas else {}
    if lms.is_canvas and user:
        known["$Canvas.user.id"] = str(user.number)
    roles = user.roles(lms, bool(link)) if user else [VOCABULARY + "system/person#None"]
    if lms.is_canvas and user:  # Someone who teaches any course there has this in all of them.
        roles = [*roles, VOCABULARY + "institution/person#Instructor"]
    claims = {
        "iss": lms.issuer,
        "aud": lms.client_id,
        "azp": lms.client_id if lms.is_canvas else None,
        "sub": user and user.sub,
        "iat": issued_at,
        "exp": issued_at + (3600 if lms.is_canvas else 60),
        **(user.details if user and lms.tool.shares_names else {}),
        LTI + "version": "1.3.0",
        LTI + "deployment_id": lms.deployment_id,
        LTI + "target_link_uri": _target(lms, launch),
        LTI + "roles": roles,
        LTI + "context": {"id": course.id, "title": course.title, "label": "ML101"},
        LTI + "tool_platform": {"guid": lms.client_id, "product_family_code": lms.kind},
        LTI + "launch_presentation": {"document_target": "iframe", "locale": "en"},
        LTI + "custom": {name: known.get(value, value) for name, value in custom.items()},
    }
    if scopes := sorted(lms.tool.scopes - {NRPS}):
        endpoint = {"scope": scopes, "lineitems": lms.service_url(course, "lineitems")}
        if link and len(link.columns) == 1:
            endpoint["lineitem"] = lms.column_url(course, link.columns[0])
        claims["https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"] = endpoint
    if NRPS in lms.tool.scopes:
        claims["https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"] = {
            "context_memberships_url": lms.service_url(course, "memberships"),
            "service_versions": ["2.0"],
        }
    if link:
        return claims | {
            LTI + "message_type": "LtiResourceLinkRequest",
            LTI + "resource_link": {"id": link.id, "title": link.title},
        }
    return claims | {
        LTI + "message_type": "LtiDeepLinkingRequest",
        DEEP_LINKING + "deep_linking_settings": _settings(lms, launch),
    }


def _settings(lms, launch):
    settings = {
        "deep_link_return_url": f"{lms.url}/picked?launch={launch.id}&sesskey=a%2Bb",
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["iframe", "window"],
        "accept_multiple": not lms.is_canvas,
        "data": f"opaque-{launch.id}" if lms.is_canvas else None,
    }
    return _present(settings | launch.settings)


def picked(lms, request):
    launch = lms.launches.get(request.query.get("launch"))
    require(launch and request.query.get("sesskey") == "a+b", "The return address lost its query")
    require("JWT" in request.form, "No field named JWT")
    claims, settings = from_tool(lms, request.form["JWT"]), _settings(lms, launch)
    require(claims.get("aud") in (lms.issuer, [lms.issuer]), "aud is not the issuer")
    lms.use_once(claims.get("nonce"), "nonce")
    for name, value in {
        LTI + "deployment_id": lms.deployment_id,
        LTI + "version": "1.3.0",
        LTI + "message_type": "LtiDeepLinkingResponse",
        DEEP_LINKING + "data": settings.get("data"),
    }.items():
        require(claims.get(name) == value, f"{name} must be {value}")
    items = claims.get(DEEP_LINKING + "content_items")
    require(isinstance(items, list), "No content_items")
    require(len(items) <= 1 or settings.get("accept_multiple"), "Only one item is accepted")
    base = lms.tool.target_link_uri
    for item in items:
        require(item.get("type") in settings["accept_types"], "That type is not accepted")
        require(item.get("url", base).startswith(base), "The item is not under the tool's address")
        for name, value in item.get("custom", {}).items():
            plain = name == name.lower() and isinstance(value, str) and "\n" not in value
            require(plain, f"The custom parameter {name} would not survive")
        require(item.get("lineItem", {"scoreMaximum": 1}).get("scoreMaximum", 0) > 0, "No maximum")
    for item in items:
        column = item.get("lineItem", {})
        launch.course.link(
            item.get("custom"),
            item.get("title", ""),
            column.get("scoreMaximum"),
            item.get("url"),
            resource_id=column.get("resourceId"),
            tag=column.get("tag"),
        )
    return Reply(f"<!doctype html><h1>Added {len(items)}</h1>")


ROUTES = {
    r"GET /course/(\w+)": course_page,
    r"GET /start/(\w+)": start,
    r"GET /storage": storage_frame,
    r"(?:GET|POST) /authorise": authorise,
    r"POST /picked": picked,
}
