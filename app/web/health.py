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


@router.head("/livez", include_in_schema=False)
@router.get("/livez")
def check_life(service: TheService) -> dict[str, str]:
    """200 when this process reaches its database, and so can serve pages and take submissions."""
    with service.database.read() as session:
        status.check_database(session)
    return {"status": "ok"}


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
def check_health(service: TheService, request: Request) -> dict[str, str]:
    """200 when submissions can be graded too, and 503 while nothing can grade them."""
    if not can_grade(request, service.dispatcher.load().workers):
        message = N_("Nothing can grade just now. Submissions are kept until something can.")
        raise Refusal(503, "cannot-grade", message, headers={"Retry-After": "5"})
    return check_life(service)
