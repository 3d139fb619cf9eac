"""The REST API. It takes bearer tokens and never cookies, so no other site can ride on it."""

from fastapi import APIRouter, Depends

from app.web.api.conventions import authenticate
from app.web.problems import MEDIA_TYPE, Failure
from app.web.routers import routers_in

_FAILURE = {
    "description": "A problem document.",
    "content": {MEDIA_TYPE: {"schema": Failure.model_json_schema()}},
}

router = APIRouter(
    prefix="/api/v1",
    dependencies=[Depends(authenticate)],
    responses={"4XX": _FAILURE, "5XX": _FAILURE},
)
for feature in routers_in(__name__):
    router.include_router(feature)
