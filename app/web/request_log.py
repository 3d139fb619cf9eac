"""Logs and counts each request by its route's template, as an address can hold a secret."""

import logging
import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.core import counters

_POLLED = ("/healthz", "/livez", "/api/v1/metrics")

log = logging.getLogger(__name__)


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.monotonic(), 499  # The client left before any answer.

        async def note_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            _record(scope, status, time.monotonic() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # Nothing that a client makes up becomes a label, or labels would grow without end.
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
    route = _template(scope)
    counters.REQUESTS.labels(method, route, status).inc()
    counters.REQUEST_SECONDS.labels(route).observe(seconds)
    if status != 200 or route not in _POLLED:
        client, _ = scope.get("client") or (None, None)
        fields = {"method": method, "route": route, "status": status, "client": client}
        extra = {"fields": {**fields, "seconds": round(seconds, 4)}}
        log.info("%s %s %d in %.0f ms", method, route, status, seconds * 1000, extra=extra)


def _template(scope: Scope) -> str:
    if scope["path"].startswith("/static/"):
        return "/static"
    route = scope.get("fastapi", {}).get("effective_route_context") or scope.get("route")
    return str(getattr(route, "path", "unmatched"))
