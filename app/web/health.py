"""For load balancers. The server starts listening only when the sandbox is warm."""

from fastapi import APIRouter
from sqlalchemy import select

from app.models.exercises import ExerciseEntry
from app.web.access import Public
from app.web.dependencies import TheService

router = APIRouter(tags=["service"], dependencies=[Public])


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
def check_health(service: TheService) -> dict[str, str]:
    """200 when submissions can be graded."""
    with service.database.read() as session:
        session.execute(select(ExerciseEntry.id).limit(1))
    return {"status": "ok"}
