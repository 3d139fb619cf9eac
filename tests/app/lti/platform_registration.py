"""The test platform's dynamic registration and key set."""

from html import escape
from urllib.parse import urlsplit

from tests.app.lti.platform_courses import SCOPES, Tool
from tests.app.lti.platform_http import Reply, require

TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
MESSAGES = ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")


def key_set(lms, request):
    described = {"alg": "RS256", "use": "sig"}
    return Reply({"keys": [key.as_dict(private=False) | described for key in lms.keys]})


def administration_page(lms, request):
    return Reply(
        f"""<!doctype html><h1>Registering</h1><script>
        addEventListener("message", ({{data}}) => {{
          if (data.subject === "org.imsglobal.lti.close")
            document.querySelector("h1").textContent = "Closed";
        }});
        </script><iframe name="tool" title="Tool" src="{escape(request.query["tool"])}"
        width="100%" height="700"></iframe>"""
    )


def configuration(lms, request):
    if lms.is_canvas:
        require(request.bearer in lms.registration_tokens, "The token is needed here too", 401)
    return Reply(
        {
            "issuer": lms.issuer,
            "authorization_endpoint": lms.authorisation_url,
            "token_endpoint": lms.token_url,
            "jwks_uri": lms.jwks_url,
            "registration_endpoint": f"{lms.url}/registrations",
            "token_endpoint_auth_methods_supported": ["private_key_jwt"],
            "token_endpoint_auth_signing_alg_values_supported": ["RS256"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "scopes_supported": ["openid", *sorted(SCOPES)],
            "response_types_supported": ["id_token"],
            "subject_types_supported": ["public"],
            "claims_supported": ["sub", "iss", "name", "given_name", "family_name", "email"],
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {
                "product_family_code": lms.kind,
                "version": "1",
                "messages_supported": [{"type": message} for message in MESSAGES],
            },
        }
        | lms.configuration
    )


def register(lms, request):
    require(request.bearer in lms.registration_tokens, "Unknown or used token", 401)
    require(request.headers.get_content_type() == "application/json", "Not JSON", 415)
    body = request.json
    tool = body.get(TOOL, {})
    require(body.get("application_type") == "web", "application_type must be web")
    grants = set(body.get("grant_types", ()))
    require(grants >= {"implicit", "client_credentials"}, "grant_types lacks one")
    require(body.get("response_types") == ["id_token"], "response_types must be id_token")
    require(body.get("token_endpoint_auth_method") == "private_key_jwt", "Wrong auth method")
    for name in ("initiate_login_uri", "redirect_uris", "client_name", "jwks_uri", "scope"):
        require(body.get(name), f"No {name}")
    for name in ("domain", "target_link_uri", "claims", "messages"):
        require(tool.get(name), f"No {name} in the tool's configuration")
    target = urlsplit(tool["target_link_uri"])
    require(tool["domain"] in (target.netloc, target.hostname), "domain is not the target's")
    require(all(one.get("type") in MESSAGES for one in tool["messages"]), "Unknown message type")
    shares_names = "name" in tool["claims"]
    if lms.is_canvas:
        require(any(one.get("placements") for one in tool["messages"]), "No placements")
        privacy = tool.get("https://canvas.instructure.com/lti/privacy_level", "anonymous")
        shares_names = privacy in ("public", "name_only")
    lms.registration_tokens.remove(request.bearer)
    lms.tool = Tool(
        body["initiate_login_uri"],
        body["redirect_uris"],
        body["jwks_uri"],
        tool["target_link_uri"],
        SCOPES & set(body["scope"].split()),
        shares_names,
        tool.get("custom_parameters", {}),
        description=body,
    )
    deployment = {} if lms.is_canvas else {"deployment_id": lms.deployment_id}
    return Reply(body | {"client_id": lms.client_id, TOOL: tool | deployment})


ROUTES = {
    "GET /jwks": key_set,
    "GET /administration": administration_page,
    "GET /openid-configuration": configuration,
    "POST /registrations": register,
}
