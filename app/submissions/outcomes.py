"""Waits for what becomes of a submission."""

import time

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from app.jobs import Service
from app.models.submissions import Submission
from app.submissions import finding, reports
from app.submissions.drawing import draw_report
from app.submissions.grading import grade


async def outcome_of(
    service: Service,
    id: str,
    owner: ColumnElement[bool],
    wait_seconds: float,
    with_figures: bool = False,
    is_new: bool = False,
) -> tuple[Submission, reports.Feedback]:
    """A submission of `owner`'s as soon as it is graded, or as it is after `wait_seconds`."""
    deadline = time.monotonic() + wait_seconds
    found: list[tuple[Submission, reports.Feedback]] = []

    def load(session: Session) -> Submission:
        submission = finding.find(session, id, owner)
        found.append((submission, reports.for_submission(session, service.catalogue, submission)))
        return submission

    await service.dispatcher.wait(grade, id, lambda s: load(s).verdict, wait_seconds, is_new)
    if with_figures:
        left = deadline - time.monotonic()
        await service.dispatcher.wait(draw_report, id, lambda s: not load(s).figures_pending, left)
    return found[-1]
