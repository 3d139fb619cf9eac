"""Prometheus metrics. Counters are this process's own; gauges are the whole installation's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    start_http_server,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy.exc import OperationalError

from app import status
from app.database import Database
from app.errors import OperatorError
from app.jobs import Dispatcher
from app.models.base import now
from app.models.submissions import Submission
from grader.verdict import Verdict

_SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)

GRADINGS = Counter("ndkata_gradings", "Submissions graded.", ["status"])
VERDICT_SECONDS = Histogram("ndkata_verdict_seconds", "From receipt to verdict.", buckets=_SECONDS)
REQUESTS = Counter("ndkata_requests", "Requests answered.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "ndkata_request_seconds", "From request to answer.", ["route"], buckets=_SECONDS
)
for _status in get_args(Verdict.model_fields["status"].annotation):
    GRADINGS.labels(_status)  # An alert sees the first fault only as a rise from zero.


def count_grading(submission: Submission) -> None:
    GRADINGS.labels(submission.status).inc()
    VERDICT_SECONDS.observe(max((now() - submission.created_at).total_seconds(), 0))


def registry(database: Database, dispatcher: Dispatcher) -> CollectorRegistry:
    everything = CollectorRegistry()
    everything.register(_Everything(database, dispatcher))
    return everything


@contextmanager
def on_own_port(
    database: Database, dispatcher: Dispatcher, host: str, port: int | None
) -> Iterator[None]:
    """Answers anyone who can reach the port, if one is given."""
    if port is None:
        yield
        return
    try:
        server, _ = start_http_server(port, host, registry(database, dispatcher))
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "not a host name")
        raise OperatorError(f"Cannot serve metrics on {host}:{port} ({cause}).") from error
    with server:
        try:
            yield
        finally:
            server.shutdown()


class _Everything(Collector):
    def __init__(self, database: Database, dispatcher: Dispatcher) -> None:
        self._database = database
        self._dispatcher = dispatcher

    def collect(self) -> Iterator[Metric]:
        yield from REGISTRY.collect()
        try:
            gauges = list(self._gauges())
        except OperationalError:
            gauges = []
        yield from gauges
        yield GaugeMetricFamily("ndkata_database_up", "Whether it answers.", int(bool(gauges)))

    def _gauges(self) -> Iterator[Metric]:
        load = self._dispatcher.load()
        with self._database.read() as session:
            backlog = status.backlog(session)
        for name, meaning, by_lane in (
            ("ndkata_queue_depth", "Jobs that are due and not started.", load.waiting),
            ("ndkata_jobs_running", "Jobs under way.", load.running),
        ):
            gauge = GaugeMetricFamily(name, meaning, labels=["lane"])
            for lane, jobs in by_lane.items():
                gauge.add_metric([lane], jobs)
            yield gauge
        yield GaugeMetricFamily("ndkata_workers", "Processes that take jobs.", load.workers)
        yield GaugeMetricFamily(
            "ndkata_oldest_waiting_seconds",
            "The age of the oldest submission with no verdict.",
            backlog.oldest_seconds,
        )
