"""Whether grading keeps up."""

from fastapi import APIRouter, Depends, Request, Response

from app.operations import status
from app.web.access import administrator
from app.web.dependencies import TheService
from app.web.health import can_grade
from app.web.pages.page import ThisPage

router = APIRouter(dependencies=[Depends(administrator)])


@router.get("/admin/status")
def show_status(service: TheService, page: ThisPage, request: Request) -> Response:
    load = service.dispatcher.load()
    with service.database.read() as session:
        backlog, faults = status.backlog(session), status.recent_faults(session, service.catalogue)
    working = can_grade(request, load.workers)
    return page.render(
        "operations/status.html", load=load, working=working, backlog=backlog, faults=faults
    )
