"""Naming a group of unrecognised answers, rewording it, and taking the name back."""

import re
from contextlib import suppress
from itertools import count

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.authoring import drafts
from app.board import assigned, draft_files
from app.board.assigned import Assigned
from app.catalogue.versions import Catalogue
from app.core.errors import N_, Refusal
from app.models.courses import Course
from app.models.named_mistakes import NamedGroup
from app.models.submissions import Submission
from grader import markup
from grader.text import LANGUAGES, Text, normalize

BEHAVIOUR_PATTERN = r"^[0-9a-f]{16}$"
MAX_TITLE_LENGTH = 120
MAX_EXPLANATION_LENGTH = 4000
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def locked(session: Session, catalogue: Catalogue, course_id: int, slug: str) -> Assigned:
    """What the functions below take. A course's namings take turns, so ids never clash."""
    session.execute(select(Course.id).filter_by(id=course_id).with_for_update(key_share=True))
    return assigned.find(session, catalogue, course_id, slug)


def name(
    session: Session, where: Assigned, behaviour: str, title: Text, explanation: Text
) -> NamedGroup:
    """Makes the group a new mistake. Raises Refusal."""
    title, explanation = _checked(title, explanation)
    taken = {*where.mistakes, *draft_files.mistake_ids(session, where)}
    return _add(session, where, behaviour, _new_id(title, taken), title, explanation)


def add_to(session: Session, where: Assigned, behaviour: str, mistake_id: str) -> NamedGroup:
    """Makes the group one more way to make a mistake that exists. Raises Refusal."""
    known = where.joinable.get(mistake_id)
    if known is None:
        raise Refusal(422, "no-such-mistake", N_("Choose one of this exercise's mistakes."))
    return _add(session, where, behaviour, mistake_id, known.title, known.explanation)


def reword(
    session: Session, where: Assigned, mistake_id: str, title: Text, explanation: Text
) -> None:
    """Its id stays. Raises Refusal."""
    if mistake_id not in where.mistakes:
        raise Refusal(404, "no-such-mistake", N_("Choose one of this exercise's mistakes."))
    if not where.can_reword(mistake_id):
        raise _published()
    title, explanation = _checked(title, explanation)
    for group in where.groups:
        if group.mistake_id == mistake_id:
            group.title, group.explanation = title, explanation
            draft_files.keep(session, where, group, reworded=True)


def undo(session: Session, where: Assigned, behaviour: str) -> None:
    """The group is unrecognised again. Raises Refusal."""
    group = next((each for each in where.groups if each.behaviour == behaviour), None)
    if group is None:
        raise _no_such_group()
    if group not in where.undoable(group.mistake_id):
        raise _published()
    draft_files.drop(session, where, group)
    session.delete(group)


def _add(
    session: Session, where: Assigned, behaviour: str, id: str, title: Text, explanation: Text
) -> NamedGroup:
    if any(group.behaviour == behaviour for group in where.groups):
        raise Refusal(409, "already-named", N_("This group has already been named."))
    ours = select(Submission.id).where(Submission.task_id.in_(where.task_ids))
    if not session.scalar(ours.filter_by(behaviour=behaviour).limit(1)):
        raise _no_such_group()
    group = NamedGroup(
        course_id=where.course_id,
        exercise_id=where.id,
        behaviour=behaviour,
        mistake_id=id,
        title=title,
        explanation=explanation,
    )
    session.add(group)
    draft_files.keep(session, where, group)
    return group


def _new_id(title: Text, taken: set[str]) -> str:
    stem = "mistake"
    with suppress(Refusal):  # A title need not have a Latin letter.
        stem = drafts.name_from(next(iter(title.values()))[: drafts.MAX_NAME_LENGTH])
    ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(id for id in ids if id not in taken)


def _checked(titles: Text, explanations: Text) -> tuple[Text, Text]:
    title: Text = {}
    explanation: Text = {}
    for language in LANGUAGES:
        heading = " ".join(titles.get(language, "").replace("`", "").split())
        body = normalize(explanations.get(language, "")).strip()
        if heading or body:
            title[language], explanation[language] = heading, body
    if not (title and all(title.values()) and all(explanation.values())):
        message = N_("Write a title and an explanation, in one language or in both.")
        raise Refusal(422, "wording-incomplete", message)
    for language, body in explanation.items():
        _check_page(title[language], body)
    return title, explanation


def _check_page(title: str, body: str) -> None:
    """Refuses whatever would make an exercise with this page fail its proof."""
    if len(title) > MAX_TITLE_LENGTH or len(body) > MAX_EXPLANATION_LENGTH:
        message = N_("A title may have %(title)s characters, and an explanation %(body)s.")
        limits = {"title": MAX_TITLE_LENGTH, "body": MAX_EXPLANATION_LENGTH}
        raise Refusal(422, "wording-too-long", message, headers=None, **limits)
    if _NOT_TEXT.search(title + body) or markup.FIGURE.search(body):
        message = N_("An explanation cannot hold figures or control characters.")
        raise Refusal(422, "wording-not-text", message)
    for formula, _ in markup.broken_formulas(f"# {title}\n\n{body}"):
        message = N_("The formula $%(formula)s$ cannot be shown. Check its LaTeX.")
        raise Refusal(422, "broken-formula", message, formula=formula)


def _no_such_group() -> Refusal:
    return Refusal(404, "no-such-group", N_("This exercise has no such group of answers."))


def _published() -> Refusal:
    message = N_("This mistake is part of the published exercise, so change it there.")
    return Refusal(409, "mistake-published", message)
