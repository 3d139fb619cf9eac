"""The rules that a route declares, the same for pages and for the API."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, Path, Request

from app import access
from app.access import Actor, InCourse, Standing
from app.errors import N_, Refusal
from app.web.dependencies import TheService


async def identified(request: Request) -> Actor:
    """Someone signed in, or a token. A visitor is sent to sign in, and then back."""
    actor: Actor | None = request.state.actor  # Set for every route, by its router.
    if actor:
        return actor
    back = request.url.path + f"?{request.url.query}" * bool(request.url.query)
    location = f"/sign-in?{urlencode({'next': back if request.method == 'GET' else '/'})}"
    raise Refusal(303, "signed-out", N_("Sign in"), headers={"Location": location})


TheActor = Annotated[Actor, Depends(identified)]


async def administrator(actor: TheActor) -> Actor:
    if not actor.is_administrator:
        raise Refusal(403, "not-administrator", N_("This page is for administrators."))
    return actor


@dataclass(frozen=True)
class AtLeast:
    """For routes with a `course_id` in their path."""

    least: Standing

    def __call__(self, service: TheService, actor: TheActor, course_id: int) -> InCourse:
        with service.database.read() as session:
            return access.enter(session, actor, course_id, self.least)


Administrator = Annotated[Actor, Depends(administrator)]
AsLearner = Annotated[InCourse, Depends(AtLeast("learner"))]
AsAssistant = Annotated[InCourse, Depends(AtLeast("assistant"))]
AsInstructor = Annotated[InCourse, Depends(AtLeast("instructor"))]
RowId = Annotated[int, Path(ge=1, le=access.MAX_ID)]
"""An id in a path, of a size that every database takes."""
