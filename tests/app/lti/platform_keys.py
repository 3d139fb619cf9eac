"""The test platform's keys, and how it checks what a tool has signed."""

import secrets
import time
from functools import cache

import httpx
from joserfc import jws, jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from tests.app.lti.platform_http import Refused, require


@cache
def _material(number):
    """Making a key is slow, so platforms share them under different ids."""
    return RSAKey.generate_key(2048).raw_value


def new_key(number, kid=None):
    # Not by `import_key`, which would check the primes each time.
    return RSAKey(_material(number), _material(number), {"kid": kid or secrets.token_hex(8)})


def signed(claims, key):
    return jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)


def from_tool(lms, token):
    """The claims of a token that the installed tool signed a moment ago."""
    require(lms.tool, "No tool is installed")
    try:
        kid = jws.extract_compact(token.encode()).headers().get("kid")
        require(kid, "The token's header has no kid")
        if kid not in lms.tool.keys:
            _fetch_keys(lms.tool)
        require(kid in lms.tool.keys, "The tool does not publish this key")
        claims = jwt.decode(token, lms.tool.keys[kid], algorithms=["RS256"]).claims
    except (JoseError, ValueError) as error:
        raise Refused(400, f"Bad token: {error!r}") from None
    require(claims.get("iss") == lms.client_id, "iss is not the client id")
    require(all(isinstance(claims.get(name), int) for name in ("iat", "exp")), "No iat or exp")
    # The strictest of the real windows: Canvas's for the past, and Open edX's for the future.
    require(time.time() - 300 <= claims["iat"] <= time.time(), "iat is too old, or in the future")
    require(time.time() < claims["exp"] <= time.time() + 301, "exp is past, or too far away")
    return claims


def _fetch_keys(tool):
    keys = httpx.get(tool.jwks_url, trust_env=False, verify=False, timeout=60).json()["keys"]
    for key in keys:
        described = key.get("kid") and (key.get("alg"), key.get("use")) == ("RS256", "sig")
        require(described, "A key lacks kid, alg or use")
        require("d" not in key, "The tool publishes a private key")
    tool.keys = {key["kid"]: RSAKey.import_key(key) for key in keys}
