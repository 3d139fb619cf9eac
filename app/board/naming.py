"""Naming a group of unrecognised answers, rewording it, and taking the name back."""

from contextlib import suppress
from itertools import count

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.authoring import drafts, publishing
from app.board import assigned, draft_files, wording
from app.board.assigned import Assigned
from app.board.wording import Wording
from app.catalogue.versions import Catalogue
from app.core.consent import Consent, Notice, without_asking
from app.core.errors import N_, Refusal
from app.models.courses import Course
from app.models.exercises import ExerciseVersion
from app.models.named_mistakes import NamedGroup
from app.models.submissions import Submission
from app.submissions import named_groups
from grader.text import Text

BEHAVIOUR_PATTERN = r"^[0-9a-f]{16}$"


def locked(session: Session, catalogue: Catalogue, course_id: int, slug: str) -> Assigned:
    """What the functions below take. A course's namings take turns, so ids never clash."""
    session.execute(select(Course.id).filter_by(id=course_id).with_for_update(key_share=True))
    # The editor and publishing change groups too, while they hold the draft.
    drafts.look_up(session, course_id, slug, lock=True)
    return assigned.find(session, catalogue, course_id, slug)


def name(
    session: Session, catalogue: Catalogue, where: Assigned, behaviour: str, typed: Wording
) -> NamedGroup:
    """Makes the group a new mistake. Raises Refusal."""
    words = _checked(session, catalogue, where, typed)
    taken = {*where.mistakes, *draft_files.mistake_ids(session, where)}
    return _add(session, where, behaviour, _new_id(words.title, taken), words)


def add_to(session: Session, where: Assigned, behaviour: str, mistake_id: str) -> NamedGroup:
    """Makes the group one more way to make a mistake that exists. Raises Refusal."""
    known = where.joinable.get(mistake_id)
    if known is None:
        raise Refusal(422, "no-such-mistake", N_("Choose one of this exercise's mistakes."))
    return _add(session, where, behaviour, mistake_id, Wording(known.title, known.explanation))


def reword(
    session: Session,
    catalogue: Catalogue,
    where: Assigned,
    mistake_id: str,
    typed: Wording,
    seen: str = "",
    consent: Consent = without_asking,
) -> None:
    """Its id stays. `seen` is the `stamps` of the wording that a form showed. Raises Refusal."""
    if mistake_id not in where.mistakes:
        raise Refusal(404, "no-such-mistake", N_("Choose one of this exercise's mistakes."))
    if not where.can_reword(mistake_id):
        raise _published()
    groups = [group for group in where.groups if group.mistake_id == mistake_id]
    stored = Wording(groups[0].title, groups[0].explanation)
    words, notices = wording.merged(typed, stored, seen)
    words = _checked(session, catalogue, where, words)
    message = N_("This was written in the editor, and yours would replace it: “%(text)s”")
    for page in draft_files.reword(session, where, groups[0], *words):
        notices.append(Notice(message, text=page.removeprefix("# ").strip()))
    notices += named_groups.untranslating(session, groups, stored.title.keys() - words.title.keys())
    consent(notices)
    for group in groups:
        group.title, group.explanation = words


def undo(
    session: Session, where: Assigned, behaviour: str, consent: Consent = without_asking
) -> None:
    """The group is unrecognised again. Raises Refusal."""
    group = next((each for each in where.groups if each.behaviour == behaviour), None)
    if group is None:
        raise _no_such_group()
    undoable = where.undoable(group.mistake_id)
    if group not in undoable:
        raise _published()
    is_whole = where.can_reword(group.mistake_id) and undoable == [group]
    consent([named_groups.unnaming(session, [group], is_whole)])
    draft_files.drop(session, where, group)
    session.delete(group)


def _add(session: Session, where: Assigned, behaviour: str, id: str, words: Wording) -> NamedGroup:
    if any(group.behaviour == behaviour for group in where.groups):
        message = N_("This group has already been named. To use your words, reword that mistake.")
        raise Refusal(409, "already-named", message)
    ours = select(Submission.verdict, ExerciseVersion.digest).join(ExerciseVersion)
    ours = ours.where(Submission.task_id.in_(where.task_ids), Submission.behaviour == behaviour)
    first = session.execute(ours.order_by(ExerciseVersion.id).limit(1)).first()
    if first is None:
        raise _no_such_group()
    group = NamedGroup(
        course_id=where.course_id,
        exercise_id=where.id,
        behaviour=behaviour,
        version=first.verdict.behaviour_version or first.digest,
        mistake_id=id,
        **words._asdict(),
    )
    session.add(group)
    draft_files.keep(session, where, group)
    return group


def _checked(session: Session, catalogue: Catalogue, where: Assigned, typed: Wording) -> Wording:
    course = publishing.linkable(session, catalogue, where.course_id)
    return wording.checked(typed, where.exercise, course)


def _new_id(title: Text, taken: set[str]) -> str:
    stem = "mistake"
    with suppress(Refusal):  # A title need not have a Latin letter.
        stem = drafts.name_from(next(iter(title.values()))[: drafts.MAX_NAME_LENGTH])
    ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(id for id in ids if id not in taken)


def _no_such_group() -> Refusal:
    return Refusal(404, "no-such-group", N_("This exercise has no such group of answers."))


def _published() -> Refusal:
    message = N_("This mistake is part of the published exercise, so change it there.")
    return Refusal(409, "mistake-published", message)
