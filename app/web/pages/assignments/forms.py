"""From what was typed to a plan or an extension, with errors in the reader's language."""

from typing import Annotated, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import ImmutableMultiDict

from app.assignments import clock
from app.assignments.editing import Plan
from app.core.errors import N_, Refusal
from app.models.assignments import Assignment, Task

Model = TypeVar("Model", bound=BaseModel)
Typed = ImmutableMultiDict[str, str]

_TIMES = ("opens_at", "due_at")
_TIME = N_("Give a time as a date with hours and minutes, such as 2030-03-01 23:59.")
_MESSAGES = {
    "title": N_("Give the assignment a title of up to 200 characters."),
    "tasks": N_("Tick between 1 and 100 exercises."),
    "points": N_("An exercise is worth between 0.01 and 10,000 points."),
    "opens_at": _TIME,
    "due_at": _TIME,
    "late_days": N_("Late days are a whole number from 0 to 365."),
    "late_penalty": N_("The late penalty is a percentage from 0 to 100."),
    "attempt_limit": N_("The attempt limit is a whole number from 1 to 1,000, or empty."),
    "extra_attempts": N_("Extra attempts are a whole number from 0 to 1,000."),
    "member_id": N_("Choose a learner."),
}


async def _typed(request: Request) -> Typed:
    sent = (await request.form()).multi_items()
    return Typed([(name, value.strip()) for name, value in sent if isinstance(value, str)])


TheForm = Annotated[Typed, Depends(_typed)]


def read(model: type[Model], form: Typed, **overrides: object) -> Model:
    """An empty field takes its default. Raises Refusal."""
    filled = {name: text for name, text in form.items() if text}
    try:
        return model.model_validate(filled | overrides, extra="ignore")
    except ValidationError as error:
        other = N_("Something in the form or the address is not valid. Go back and try again.")
        message = _MESSAGES.get(str(error.errors()[0]["loc"][-1]), other)
        raise Refusal(422, "invalid-form", message) from None


def read_plan(form: Typed, zone: str, before: Assignment | None) -> Plan:
    tasks = [
        {"exercise": slug, "points": form.get(f"points-{slug}", "").replace(",", ".")}
        for slug in form.getlist("exercise")
    ]
    try:
        penalty = float(form.get("late_penalty", "").replace(",", ".") or 0) / 100
    except ValueError:
        raise Refusal(422, "invalid-form", _MESSAGES["late_penalty"]) from None
    # A time left alone stays exact, though the field can show neither seconds nor an offset.
    untouched = {
        name: getattr(before, name)
        for name in _TIMES
        if before and form.get(name) == clock.typed(getattr(before, name), zone)
    }
    return read(Plan, form, tasks=tasks, late_penalty=penalty, **untouched)


def filled_in(assignment: Assignment, tasks: dict[str, Task], zone: str) -> Typed:
    plain = ("title", "late_days", "attempt_limit", "counts", "solutions_open")
    return Typed(
        [(name, str(getattr(assignment, name) or "")) for name in plain]
        + [(name, clock.typed(getattr(assignment, name), zone)) for name in _TIMES]
        + [("late_penalty", f"{assignment.late_penalty * 100:.10g}")]
        + [("exercise", slug) for slug in tasks]
        + [(f"points-{slug}", f"{task.points:.10g}") for slug, task in tasks.items()]
    )
