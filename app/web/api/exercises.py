"""Reading exercises: only what a learner may see before a pass."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.web.access import TheActor
from app.web.api.conventions import MAX_LIMIT, CallersLanguage, Cursor, Limit, Listing
from app.web.dependencies import TheService
from grader.exercise import Exercise
from grader.text import Language, pick

router = APIRouter(prefix="/exercises", tags=["exercises"])


class ExerciseSummary(BaseModel):
    slug: str
    version: str
    title: str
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
    limit: Limit = 100,
) -> Listing[ExerciseSummary]:
    """The exercises on offer, ordered by slug. A course's own are listed under that course."""
    limit = min(limit, MAX_LIMIT)
    with service.database.read() as session:
        found = service.catalogue.listing(session, after=cursor, limit=limit + 1, viewer=actor)
    items = [_summary(exercise, language) for exercise in found[:limit]]
    return Listing(items=items, next=items[-1].slug if len(found) > limit else None)


@router.get("/{slug}")
def get_exercise(
    service: TheService, actor: TheActor, language: CallersLanguage, slug: str
) -> ExerciseDetail:
    """An exercise's statement, hints and starter code."""
    with service.database.read() as session:
        exercise = service.catalogue.current(session, slug, actor).exercise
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
