"""What we ask of browsers, and what we refuse from them."""

import re
import secrets

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.errors import N_, Refusal

# The nonce is for the style sheet that the editor writes. No script ever gets one.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SecurityHeaders:
    """Adds `POLICY` and `HEADERS` to every response that has not chosen its own."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        nonce = scope["style_nonce"] = secrets.token_urlsafe(16)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", POLICY.format(nonce=nonce))
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                # Lab computers are shared. Static files, which have an ETag, are revalidated.
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        await self._app(scope, receive, send_with_headers)


async def refuse_cross_site_posts(request: Request) -> None:
    if request.method not in ("GET", "HEAD") and _is_cross_site(request):
        raise Refusal(403, "cross-site", N_("This form was sent from another site."))


def _is_cross_site(request: Request) -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP browsers send only Origin. A client that sends neither is not a browser.
    if origin := request.headers.get("Origin"):
        return origin.partition("://")[2] != request.headers.get("Host")
    return False


def redirect(target: str, status: int = 303) -> RedirectResponse:
    """Goes to `target` if it is a path on this site, and otherwise to the home page."""
    # Browsers read a backslash as a slash, and skip tabs and line breaks.
    is_local = re.fullmatch(r"/(?!/)[!-\[\]-~]*", target)
    return RedirectResponse(target if is_local else "/", status)


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    secure = request.scope["scheme"] == "https"
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")
