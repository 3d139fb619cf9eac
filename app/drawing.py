"""Draws figures in the sandbox and stores them, so that showing one needs only the database."""

from sqlalchemy import select, update

from app.catalogue import Catalogue
from app.database import Database
from app.models.exercises import ExerciseVersion
from app.models.submissions import Submission
from grader.grading import Grader


def draw_report(database: Database, catalogue: Catalogue, grader: Grader, id: str) -> None:
    """Completes a verdict whose figures are pending. Safe to repeat, as grading is."""
    pending = (Submission.id == id, Submission.figures_pending)
    with database.read() as session:
        submission = session.scalar(select(Submission).where(*pending))
        if submission is None or submission.verdict is None:
            return
        exercise = catalogue.version(session, submission.version_id).exercise
    verdict = grader.draw(exercise, submission.code, submission.verdict)
    with database.write() as session:
        change = update(Submission).where(*pending)
        session.execute(change.values(verdict=verdict, figures_pending=False))


def draw_pages(database: Database, catalogue: Catalogue, grader: Grader, version_id: int) -> None:
    """Stores the figures that a version's pages name. Raises ExerciseError or SandboxFault."""
    with database.read() as session:
        exercise = catalogue.version(session, version_id).exercise
    figures = [figure.model_dump(mode="json") for figure in grader.page_figures(exercise)]
    with database.write() as session:
        session.execute(update(ExerciseVersion).filter_by(id=version_id).values(figures=figures))


def undrawn_reports(database: Database) -> list[str]:
    """The ids of the submissions whose figures are pending, oldest first."""
    with database.read() as session:
        query = select(Submission.id).where(Submission.figures_pending)
        return list(session.scalars(query.order_by(Submission.created_at)))


def undrawn_pages(database: Database) -> list[int]:
    """The ids of the current versions whose pages still lack their figures."""
    with database.read() as session:
        query = select(ExerciseVersion.id).where(ExerciseVersion.figures.is_(None))
        return list(session.scalars(query.where(ExerciseVersion.is_current)))
