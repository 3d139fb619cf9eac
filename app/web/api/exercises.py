"""Reading exercises: only what a learner may see before a pass."""

from fastapi import APIRouter, Depends
from pydantic import Field

from app.submissions import token_reach
from app.web.access import TheActor, identified
from app.web.api.conventions import (
    LIMIT,
    Caller,
    CallersLanguage,
    Cursor,
    Limit,
    Listing,
)
from app.web.api.examples import Shape
from app.web.api.id_pages import page_of
from app.web.dependencies import TheService
from grader.exercise import Exercise
from grader.text import Language, pick

router = APIRouter(prefix="/exercises", tags=["exercises"], dependencies=[Depends(identified)])


class ExerciseSummary(Shape):
    slug: str
    version: str
    title: str = Field(examples=["Softmax"])
    summary: str
    difficulty: str
    tags: list[str]


class ExerciseDetail(ExerciseSummary):
    statement: str = Field(description="Markdown with maths, as the hints are.")
    hints: list[str]
    functions: list[str]
    starter: str


@router.get("")
def list_exercises(
    service: TheService,
    actor: TheActor,
    language: CallersLanguage,
    cursor: Cursor = "",
    limit: Limit = LIMIT,
) -> Listing[ExerciseSummary]:
    """The exercises on offer, ordered by slug. A course's own are listed under that course."""
    with service.database.read() as session:
        return page_of(
            lambda size: service.catalogue.listing(session, cursor, size, actor),
            limit,
            lambda exercise: exercise.slug,
            lambda exercise: _summary(exercise, language),
        )


@router.get("/{slug}")
def get_exercise(
    service: TheService, caller: Caller, language: CallersLanguage, slug: str
) -> ExerciseDetail:
    """An exercise's statement, hints and starter code."""
    with service.database.read() as session:
        exercise = token_reach.exercise(session, service.catalogue, caller, slug).exercise
    return ExerciseDetail(
        **dict(_summary(exercise, language)),
        statement=pick(exercise.statement, language),
        hints=[pick(hint, language) for hint in exercise.manifest.hints],
        functions=exercise.manifest.functions,
        starter=exercise.starter,
    )


def _summary(exercise: Exercise, language: Language) -> ExerciseSummary:
    return ExerciseSummary(
        slug=exercise.slug,
        version=exercise.version,
        title=pick(exercise.manifest.title, language),
        summary=pick(exercise.manifest.summary, language),
        difficulty=exercise.manifest.difficulty,
        tags=exercise.manifest.tags,
    )
