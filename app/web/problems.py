"""Every error as problem+json (RFC 9457), or as a page when a browser asked for one."""

import logging
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.core.errors import N_, Refusal
from app.web.pages.page import error_page
from app.web.problem_document import MEDIA_TYPE, Failure
from app.web.security import redirect

log = logging.getLogger(__name__)

_PLAIN_WORDS = {
    "int_parsing": N_("“%(typed)s” is not a whole number."),
    "float_parsing": N_("“%(typed)s” is not a number."),
    "greater_than_equal": N_("%(typed)s is too small here. The least is %(ge)s."),
    "less_than_equal": N_("%(typed)s is too large here. The most is %(le)s."),
}


def install(application: FastAPI) -> None:
    for kind in (Refusal, HTTPException, RequestValidationError, OperationalError, Exception):
        application.add_exception_handler(kind, _handle)


class BodyLimitProblem:
    """Starlette's body limit answers in plain text, past every handler. This rewords it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        too_large: Refusal | None = None

        async def send_unless_too_large(message: Message) -> None:
            nonlocal too_large
            is_413 = message["type"] == "http.response.start" and message["status"] == 413
            if is_413 and Headers(scope=message).get("Content-Type", "").startswith("text/plain"):
                too_large = _too_large(scope)
            if not too_large:
                await send(message)

        await self._app(scope, receive, send_unless_too_large)
        if too_large:
            await _respond(Request(scope), too_large)(scope, receive, send)


async def _handle(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal) and error.code == "declined":
        return redirect(str(error.params["back"]))
    if isinstance(error, RequestValidationError) and _wants_page(request):
        return error_page(request, _in_plain_words(error.errors()[0]))
    if isinstance(error, RequestValidationError):
        # The input is not echoed: it may be huge, or not encodable.
        fields = {_field_name(item["loc"]): item["msg"] for item in error.errors()}
        if "body" in fields and isinstance(error.body, bytes):  # It was never read as JSON.
            fields["body"] = "Send JSON, with the header 'Content-Type: application/json'"
        message = N_("The request is not valid. %(fields)s")
        summary = "; ".join(f"{name}: {fault}" for name, fault in fields.items())
        return _respond(request, Refusal(422, "invalid-request", message, fields=summary), fields)
    if isinstance(error, OperationalError):
        log.error("The database failed: %s", error.orig)
    return _respond(request, _as_refusal(request, error))


def _as_refusal(request: Request, error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException(status_code=404):
            return Refusal(404, "not-found", N_("There is nothing at this address."))
        case HTTPException(status_code=405):
            message = N_("This address does not take that method.")
            return Refusal(405, "method-not-allowed", message, headers=error.headers)
        case HTTPException(status_code=413):
            return _too_large(request.scope)
        case HTTPException():
            return Refusal(error.status_code, "unreadable", N_("The request could not be read."))
        case OperationalError():
            message = N_("The database is not available just now. Try again shortly.")
            return Refusal(503, "database-unavailable", message, headers={"Retry-After": "5"})
        case _:
            message = N_("Something went wrong on our side.")
            # uvicorn logs the exception and drops the connection, so the client must not reuse it.
            return Refusal(500, "our-fault", message, headers={"Connection": "close"})


def _too_large(scope: Scope) -> Refusal:
    message = N_("This is larger than the %(limit)s MiB that can be sent here.")
    return Refusal(413, "body-too-large", message, limit=scope[MAX_BODY_SIZE_SCOPE_KEY] >> 20)


def _in_plain_words(fault: dict[str, Any]) -> Refusal:
    """pydantic's own are in English alone, and name a field as no label does."""
    message = _PLAIN_WORDS.get(fault["type"])
    if not (message and isinstance(fault["input"], str)):
        message = N_("Something in the form or the address is not valid. Go back and try again.")
        return Refusal(422, "invalid-request", message)
    bounds = fault.get("ctx", {})
    return Refusal(422, "invalid-request", message, typed=fault["input"][:40], **bounds)


def _wants_page(request: Request) -> bool:
    accepts_html = "text/html" in request.headers.get("Accept", "")
    return accepts_html and not request.scope["path"].startswith("/api/")


def _field_name(location: Sequence[object]) -> str:
    return ".".join(map(str, location)).encode(errors="replace").decode()


def _respond(request: Request, refusal: Refusal, fields: dict[str, str] | None = None) -> Response:
    if _wants_page(request):
        return error_page(request, refusal)
    failure = Failure(
        title=HTTPStatus(refusal.status).phrase,
        status=refusal.status,
        code=refusal.code,
        detail=str(refusal),
        errors=fields or {},
    )
    body = failure.model_dump_json(exclude_defaults=True)
    return Response(body, refusal.status, refusal.headers, MEDIA_TYPE)
