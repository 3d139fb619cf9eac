"""Gives a course's named groups to its own people's reports, and to nobody else's."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from app.assignments import terms
from app.catalogue.versions import Catalogue, Version
from app.models.assignments import Assignment, Task
from app.models.base import now
from app.models.courses import Member
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.named_mistakes import NamedGroup
from app.models.submissions import Submission
from grader.exercise import Exercise, KnownMistake
from grader.groups import Outcome, recognised
from grader.verdict import Run


def version_for(session: Session, catalogue: Catalogue, submission: Submission) -> Version:
    """The version to word `submission.verdict` with.

    If its group has been named, both gain that mistake. Nothing is written to the database.
    """
    version = catalogue.version(session, submission.version_id)
    whose = submission.person_id, submission.task_id
    # By the column, since a verdict that an earlier call recognised has lost its behaviour.
    group = _group(session, version.id, submission.behaviour, *whose)
    if group and submission.verdict:
        version = _knowing(session, catalogue, version, group)
        set_committed_value(submission, "verdict", recognised(submission.verdict, version.exercise))
    return version


def as_told(
    session: Session,
    catalogue: Catalogue,
    verdict: Outcome,
    version: Version,
    person_id: int,
    task_id: int | None,
) -> tuple[Outcome, Version]:
    """What this person reads: both with the mistake that their course has named, if it has."""
    if group := _group(session, version.id, verdict.behaviour, person_id, task_id):
        version = _knowing(session, catalogue, version, group)
        verdict = recognised(verdict, version.exercise)
    return verdict, version


def for_run(
    session: Session, catalogue: Catalogue, person_id: int, run: Run, version: Version
) -> tuple[Run, Version]:
    """A run is told what a submission of the same code would be."""
    if run.behaviour:
        chosen = terms.choose(
            terms.for_exercise(session, person_id, now(), version.exercise.slug), None
        )
        task_id = chosen.task.id if chosen else None
        run, version = as_told(session, catalogue, run, version, person_id, task_id)
    return recognised(run, version.exercise), version


def made_by(session: Session, person_id: int) -> Iterator[tuple[str, str, str, int, datetime]]:
    """A person's submissions in named groups: mistake, exercise, submission, version and time."""
    query = (
        select(Submission.id, Submission.version_id, Submission.created_at, ExerciseEntry.slug)
        .add_columns(Submission.behaviour, Submission.task_id)
        .join_from(Submission, ExerciseVersion)
        .join(ExerciseEntry)
        .where(Submission.person_id == person_id)
        .where(Submission.behaviour.in_(select(NamedGroup.behaviour)))
    )
    for id, version_id, at, slug, behaviour, task_id in session.execute(query).all():
        if group := _group(session, version_id, behaviour, person_id, task_id):
            yield group.mistake_id, slug, id, version_id, at


def named_as(mistake_id: str) -> ColumnElement[bool]:
    """Submissions in a group of this name, for a query that joins `ExerciseVersion`."""
    task = select(Task).join(Assignment).where(Task.id == Submission.task_id)
    seat = select(Member).filter_by(person_id=Submission.person_id, is_active=True)
    task = task.filter_by(course_id=NamedGroup.course_id).correlate(Submission, NamedGroup)
    seat = seat.filter_by(course_id=NamedGroup.course_id).correlate(Submission, NamedGroup)
    told = task.exists() | (Submission.task_id.is_(None) & seat.exists())
    group = select(NamedGroup).filter_by(
        mistake_id=mistake_id,
        behaviour=Submission.behaviour,
        exercise_id=ExerciseVersion.exercise_id,
    )
    return group.where(told).exists()


def mistake_of(group: NamedGroup, current: Exercise) -> KnownMistake:
    title, explanation = group.title, group.explanation
    if known := current.mistakes.get(group.mistake_id):
        title, explanation = title | known.title, explanation | known.explanation
    return KnownMistake(title, explanation, {}, [group.behaviour])


def _group(
    session: Session, version_id: int, behaviour: str | None, person_id: int, task_id: int | None
) -> NamedGroup | None:
    """Work for a task hears from that task's course alone; practice, from its person's courses."""
    if behaviour is None:
        return None
    if task_id:
        courses = select(Assignment.course_id).join(Task).where(Task.id == task_id)
    else:
        courses = select(Member.course_id).filter_by(person_id=person_id, is_active=True)
    return session.scalar(
        select(NamedGroup)
        .join(ExerciseVersion, ExerciseVersion.exercise_id == NamedGroup.exercise_id)
        .where(ExerciseVersion.id == version_id, NamedGroup.behaviour == behaviour)
        .where(NamedGroup.course_id.in_(courses))
        .order_by(NamedGroup.id)
    )


def _knowing(
    session: Session, catalogue: Catalogue, version: Version, group: NamedGroup
) -> Version:
    current = catalogue.by_id(session, [group.exercise_id])[group.exercise_id]
    mistakes = {**version.exercise.mistakes, group.mistake_id: mistake_of(group, current)}
    return replace(version, exercise=replace(version.exercise, mistakes=mistakes))
