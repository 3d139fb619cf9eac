"""The pages. They are plain HTML forms, and all of them work without JavaScript."""

from fastapi import APIRouter, Depends

from app.web.pages.page import this_page
from app.web.pages.repeats import carry_out_once
from app.web.routers import routers_in
from app.web.security import refuse_cross_site_posts

router = APIRouter(
    dependencies=[Depends(refuse_cross_site_posts), Depends(this_page), Depends(carry_out_once)],
    include_in_schema=False,
)
for feature in routers_in(__name__):
    router.include_router(feature)
