"""Who may read an exercise's explanation and reference. No page shows them but through this."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from app import submissions
from grader.exercise import Exercise
from grader.text import Text


@dataclass(frozen=True)
class Solution:
    explanation: Text
    reference: str


def opened_to(session: Session, person_id: int, exercise: Exercise) -> Solution | None:
    if exercise.slug not in submissions.solved(session, person_id):
        return None
    return Solution(exercise.explanation, exercise.files["solution.py"])
