"""The home page: the tracks, what to do next, and search."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.assignments import overview, terms
from app.catalogue.versions import by_track
from app.core.search import DIFFICULTIES, Search, fold
from app.learning import progress
from app.models.base import now
from app.web.access import Public, Viewer
from app.web.dependencies import TheService
from app.web.pages.page import ThisPage

router = APIRouter()


@router.api_route("/", methods=["GET", "HEAD"], dependencies=[Public])
def show_home(
    service: TheService,
    page: ThisPage,
    viewer: Viewer,
    words: Annotated[str, Query(alias="q")] = "",
    tag: str = "",
    difficulty: str = "",
) -> Response:
    with service.database.read() as session:
        tracks = by_track(service.catalogue.listing(session, viewer=viewer))
        person = page.person
        standing = progress.standing(session, person.id) if person else progress.Standing()
        tasks = terms.of(session, person.id, now()) if person else []
    course = [exercise for _, exercises in tracks for exercise in exercises]
    search = Search(words[:200], tag, difficulty)
    tags = {tag: page.tag_name(tag) for exercise in course for tag in exercise.manifest.tags}
    return page.render(
        "catalogue/home.html",
        due=overview.by_assignment(each for each in tasks if not each.is_closed),
        tracks=tracks,
        course=course,
        standing=standing,
        up_next=standing.next_of(course),
        search=search,
        found=[exercise for exercise in course if search.finds(exercise, page.say)],
        tags=sorted(tags.items(), key=lambda item: fold(item[1])),
        difficulties={key: page.say(name) for key, name in DIFFICULTIES.items()},
    )
