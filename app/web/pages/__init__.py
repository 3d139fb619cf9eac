"""The pages. They are plain HTML forms, and all of them work without JavaScript."""

from fastapi import APIRouter, Depends

from app.web.pages import exercises, preferences, setup, sign_in, submissions
from app.web.security import refuse_cross_site_posts

router = APIRouter(dependencies=[Depends(refuse_cross_site_posts)], include_in_schema=False)
for feature in (exercises, submissions, sign_in, setup, preferences):
    router.include_router(feature.router)
