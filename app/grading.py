"""Takes a stored submission to its stored verdict. Any dispatcher can drive this."""

import logging

from sqlalchemy import select, update

from app import named_mistakes
from app.catalogue import Catalogue
from app.database import Database
from app.models.base import now
from app.models.submissions import Submission
from app.submissions import UNFINISHED
from grader.grading import Grader
from grader.verdict import Verdict

log = logging.getLogger(__name__)

MAX_TRIES = 3
"""A fault of ours on this try is final."""
MAX_STARTS = 10
"""Tries that never came back count too, in case the submission is what stops the process."""


def grade(database: Database, catalogue: Catalogue, grader: Grader, id: str) -> Verdict | None:
    """One try. Gives a verdict if the submission now has one, and None if it needs another try.

    Safe to repeat, even in two processes at once: the first verdict stored is the one that stays.
    """
    change = (
        update(Submission)
        .where(Submission.id == id, UNFINISHED)
        .execution_options(synchronize_session=False)
    )
    with database.write() as session:
        start = change.values(state="grading", tries=Submission.tries + 1)
        job = session.execute(
            start.returning(Submission.version_id, Submission.code, Submission.tries)
        ).one_or_none()
        if job is None:
            return session.execute(select(Submission.verdict).filter_by(id=id)).scalar_one()

    if job.tries > MAX_STARTS:
        verdict = Verdict.our_fault(f"grading was started {MAX_STARTS} times and never ended")
    else:
        with database.read() as session:
            exercise = catalogue.version(session, job.version_id).exercise
        verdict = grader.grade(exercise, job.code)
    if verdict.status == "internal":
        log.error("Our fault on try %d of submission %s: %s", job.tries, id, verdict.fault)
        if job.tries < MAX_TRIES:
            return None

    outcome = {"verdict": verdict, "status": verdict.status, "score": verdict.score}
    outcome["figures_pending"] = verdict.figures_pending
    with database.write() as session:
        session.execute(change.values(state="graded", graded_at=now(), **outcome))
        named_mistakes.record(session, id)
    return verdict


def unfinished(database: Database) -> list[str]:
    """The ids of the submissions that still need a verdict, oldest first."""
    with database.read() as session:
        query = select(Submission.id).where(UNFINISHED).order_by(Submission.created_at)
        return list(session.scalars(query))
