"""Keeps the table of named mistakes equal to the stored verdicts."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.models.named_mistakes import NamedMistake
from app.models.submissions import Submission


def record(session: Session, submission_id: str) -> None:
    """Call in the transaction that stores a verdict. Safe to repeat, and after a regrade."""
    # Read back, since of two racing graders only the first one's verdict is stored.
    query = select(Submission.verdict).filter_by(id=submission_id).with_for_update()
    verdict = session.scalar(query)
    session.execute(delete(NamedMistake).filter_by(submission_id=submission_id))
    ids = {finding.id for finding in verdict.mistakes} if verdict else set()
    session.add_all(NamedMistake(submission_id=submission_id, mistake_id=id) for id in ids)
