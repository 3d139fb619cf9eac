"""The REST API. It takes bearer tokens and never cookies, so no other site can ride on it."""

from fastapi import APIRouter, Depends
from fastapi.routing import APIRoute

from app.web.api.conventions import authenticate
from app.web.api.parameters import only_known_parameters
from app.web.api.scoping import scope_of
from app.web.problem_document import MEDIA_TYPE, Failure
from app.web.routers import routers_in

_FAILURE = {
    "description": "A problem document.",
    "content": {MEDIA_TYPE: {"schema": Failure.model_json_schema()}},
}
_BUSY = _FAILURE | {
    "description": "Past a limit. Send the same request again later.",
    "headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}},
}

router = APIRouter(
    prefix="/api/v1",
    dependencies=[Depends(authenticate), Depends(only_known_parameters)],
    responses={429: _BUSY, "4XX": _FAILURE, "5XX": _FAILURE},
)
for feature in routers_in(__name__):
    for route in feature.routes:
        assert isinstance(route, APIRoute), "a nested router's scopes could not be read"
        route.openapi_extra = {**(route.openapi_extra or {}), "x-scope": scope_of(route)}
    router.include_router(feature)
