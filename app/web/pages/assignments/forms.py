"""From what was typed to a plan or an extension, with errors in the reader's language."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import ImmutableMultiDict

from app.assignments import clock
from app.assignments.editing import Plan, PlannedTask
from app.core.errors import N_, Refusal
from app.models.assignments import Assignment, Task

Model = TypeVar("Model", bound=BaseModel)
Typed = ImmutableMultiDict[str, str]

LABELS = {
    "title": N_("Title"),
    "opens_at": N_("Opening time"),
    "due_at": N_("Due time"),
    "late_days": N_("Late days"),
    "late_penalty": N_("Late penalty"),
    "attempt_limit": N_("Attempt limit"),
    "counts": N_("Which attempt counts"),
    "solutions_open": N_("When solutions open"),
}
CHOICES = {
    "counts": {"best": N_("The best attempt counts"), "last": N_("The last attempt counts")},
    "solutions_open": {
        "after_close": N_("Once it has closed for everyone"),
        "on_pass": N_("As soon as a learner passes"),
        "never": N_("Never"),
    },
}
POINTS = "points-"
"""With an exercise's slug after it, the name of its field."""

_TIMES = ("opens_at", "due_at")
_MESSAGES = {
    "title": N_("Give the assignment a title of up to 200 characters."),
    "tasks": N_("Tick between 1 and 100 exercises."),
    "opens_at": N_(
        "Give the opening time as a date with hours and minutes, such as 2030-03-01 09:00."
    ),
    "due_at": N_("Give the due time as a date with hours and minutes, such as 2030-03-01 23:59."),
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


def read_plan(form: Typed, zone: str, before: Assignment | None, titles: Mapping[str, str]) -> Plan:
    """`titles` are the exercises', by slug. Raises Refusal."""
    tasks = [_task(form, slug, titles.get(slug, slug)) for slug in form.getlist("exercise")]
    try:
        penalty = float(form.get("late_penalty", "").replace(",", ".") or 0) / 100
    except ValueError:
        raise Refusal(422, "invalid-form", _MESSAGES["late_penalty"]) from None
    # What is left alone stays exact, though a field shows no seconds, offset or eleventh digit.
    untouched = {
        name: getattr(before, name)
        for name in (*_TIMES, "late_penalty")
        if before and form.get(name) == filled_in(before, {}, zone)[name]
    }
    return read(Plan, form, **{"tasks": tasks, "late_penalty": penalty, **untouched})


def _task(form: Typed, slug: str, title: str) -> PlannedTask:
    points = form.get(POINTS + slug, "").replace(",", ".")
    try:
        return PlannedTask.model_validate({"exercise": slug, "points": points})
    except ValidationError:
        message = N_("Give “%(title)s” between 0.01 and 10,000 points, or untick it.")
        raise Refusal(422, "invalid-form", message, title=title) from None


def filled_in(assignment: Assignment, tasks: dict[str, Task], zone: str) -> Typed:
    plain = ("title", "late_days", "attempt_limit", "counts", "solutions_open")
    return Typed(
        [(name, str(getattr(assignment, name) or "")) for name in plain]
        + [(name, clock.typed(getattr(assignment, name), zone)) for name in _TIMES]
        + [("late_penalty", f"{assignment.late_penalty * 100:.10g}")]
        + [("exercise", slug) for slug in tasks]
        + [(POINTS + slug, f"{task.points:.10g}") for slug, task in tasks.items()]
    )
