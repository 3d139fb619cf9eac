"""For load balancers and supervisors."""

from fastapi import APIRouter, Request

from app.core.errors import N_, Refusal
from app.operations import status
from app.web.access import Public
from app.web.dependencies import TheService

router = APIRouter(tags=["service"], dependencies=[Public])


def can_grade(request: Request, workers: int) -> bool:
    probe = getattr(request.state, "probe", None)
    return workers > 0 and (probe is None or probe.works())


def can_store(request: Request) -> bool:
    return bool(request.state.room.is_left())


@router.head("/livez", include_in_schema=False)
@router.get("/livez")
def check_life(service: TheService) -> dict[str, str]:
    """200 when this process reaches its database, and so can serve pages."""
    with service.database.read() as session:
        status.check_database(session)
    return {"status": "ok"}


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
def check_health(service: TheService, request: Request) -> dict[str, str]:
    """200 when submissions can be stored and graded too, and 503 while they cannot."""
    answer = check_life(service)
    if not can_store(request):
        message = N_("Nothing can be saved just now. The database's disk may be full.")
        raise Refusal(503, "cannot-store", message, headers={"Retry-After": "5"})
    if not can_grade(request, service.dispatcher.load().workers):
        message = N_("Nothing can grade just now. Submissions are kept until something can.")
        raise Refusal(503, "cannot-grade", message, headers={"Retry-After": "5"})
    return answer
