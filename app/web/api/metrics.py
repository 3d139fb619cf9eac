"""Metrics for Prometheus, which sends an administrator's token."""

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from app.operations import metrics
from app.web.access import administrator
from app.web.dependencies import TheService

router = APIRouter(dependencies=[Depends(administrator)])


@router.get("/metrics", include_in_schema=False)
def read_metrics(service: TheService) -> Response:
    text = generate_latest(metrics.registry(service.database, service.dispatcher))
    return Response(text, media_type=CONTENT_TYPE_LATEST)
