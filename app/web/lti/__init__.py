"""The addresses that a platform sends browsers to. Unlike pages, they take cross-site posts."""

from fastapi import APIRouter

from app.web.access import Public
from app.web.routers import routers_in

router = APIRouter(prefix="/lti", dependencies=[Public], include_in_schema=False)
for feature in routers_in(__name__):
    router.include_router(feature)
