"""This process's Prometheus counters. `app.operations.metrics` serves them."""

from typing import get_args

from prometheus_client import Counter, Histogram

from grader.verdict import Verdict

_SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)

REQUESTS = Counter("ndkata_requests", "Requests answered.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "ndkata_request_seconds", "From request to answer.", ["route"], buckets=_SECONDS
)
GRADINGS = Counter("ndkata_gradings", "Submissions graded.", ["status"])
VERDICT_SECONDS = Histogram("ndkata_verdict_seconds", "From receipt to verdict.", buckets=_SECONDS)
for _status in get_args(Verdict.model_fields["status"].annotation):
    GRADINGS.labels(_status)  # An alert sees the first fault only as a rise from zero.
