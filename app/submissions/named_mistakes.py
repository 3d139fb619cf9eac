"""Keeps the table of named mistakes equal to the stored verdicts."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from app.models.named_mistakes import NamedMistake
from app.models.submissions import Submission
from grader.verdict import Verdict


def record(session: Session, submission: Submission, verdict: Verdict) -> None:
    """Call just before `submission` is given `verdict`, after a regrade too."""
    if submission.verdict:
        session.execute(delete(NamedMistake).filter_by(submission_id=submission.id))
    session.add_all(
        NamedMistake(
            submission_id=submission.id,
            mistake_id=id,
            task_id=submission.task_id,
            person_id=submission.person_id,
            made_at=submission.created_at,
        )
        for id in {finding.id for finding in verdict.mistakes}
    )
