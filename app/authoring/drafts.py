"""Starting, finding and changing the draft of a course's exercise."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Mapping, Sequence

import tomlkit
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.authoring import folder
from app.authoring.folder import Files, mistake_of
from app.core.errors import N_, Refusal
from app.models.authoring import UNFINISHED, ExerciseDraft, Publication
from app.models.exercises import ExerciseEntry
from grader.exercise import Exercise, bundled
from grader.manifest import SLUG_PATTERN, Group
from grader.scaffold import template_files
from grader.text import Language

MAX_NAME_LENGTH = 50


def name_from(words: str) -> str:
    """`Satır Ortalaması` as `satir-ortalamasi`. Raises Refusal."""
    plain = unicodedata.normalize("NFKD", words.replace("\N{LATIN SMALL LETTER DOTLESS I}", "i"))
    plain = "".join(each for each in plain if not unicodedata.combining(each))
    name = "-".join(re.findall("[a-z0-9]+", plain.lower()))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        message = N_("Give a name of 1 to %(length)s Latin letters or digits, such as unit-rows.")
        raise Refusal(422, "bad-name", message, length=MAX_NAME_LENGTH)
    return name


def listing(
    session: Session, course_id: int, after: str = "", limit: int | None = None
) -> Sequence[ExerciseDraft]:
    query = select(ExerciseDraft).filter_by(course_id=course_id).where(ExerciseDraft.slug > after)
    return session.scalars(query.order_by(ExerciseDraft.slug).limit(limit)).all()


def find(session: Session, course_id: int, slug: str, lock: bool = False) -> ExerciseDraft:
    """Raises Refusal. Whoever changes a draft or its publications takes the `lock`."""
    draft = _find(session, course_id, slug, lock) if re.fullmatch(SLUG_PATTERN, slug) else None
    if draft is None:
        raise Refusal(404, "no-such-exercise", N_("There is no such exercise."))
    return draft


def start(
    session: Session, course_id: int, name: str, copy_of: str, languages: Collection[Language]
) -> ExerciseDraft:
    """A copy of a bundled exercise, or else the template in `languages`."""
    if copy_of and copy_of not in bundled():
        raise Refusal(404, "no-such-exercise", N_("There is no such exercise."))
    slug = f"{name_from(name or copy_of)}-{course_id}"
    if _find(session, course_id, slug):
        message = N_("This course already has an exercise of that name.")
        raise Refusal(409, "name-taken", message)
    if copy_of:
        return _add(session, course_id, slug, Exercise.from_folder(bundled()[copy_of]).files)
    # The editor folds other right answers away, so the template's would fail unseen.
    files = template_files(languages)
    shown = {name: text for name, text in files.items() if not name.startswith("solutions/")}
    return _add(session, course_id, slug, shown)


def upload(
    session: Session, course_id: int, name: str, files: Files, overwrite: bool
) -> tuple[ExerciseDraft, list[str]]:
    """Makes `files` the draft. Also gives the files of named groups that it lacked, which stay."""
    slug = f"{name_from(name)}-{course_id}"
    draft = _find(session, course_id, slug, lock=True)
    if draft is None:
        return _add(session, course_id, slug, files), []
    kept = _named_groups_lacking(draft.files, files)
    if draft.is_edited and not overwrite and draft.files != files | kept:
        message = N_(
            "The draft of %(name)s has unpublished edits. "
            "Export it first, or choose to overwrite it."
        )
        raise Refusal(409, "unpublished-edits", message, name=draft.name)
    save(draft, files | kept)
    draft.is_edited = False
    return draft, sorted(kept)


def change(draft: ExerciseDraft, revision: int, files: Mapping[str, str | None]) -> None:
    """Writes these files, and removes those that are None, unless the draft has moved on."""
    if revision != draft.revision:
        message = N_("The draft has changed since you read it. Read it again.")
        raise Refusal(409, "draft-changed", message)
    merged = draft.files | {folder.path_of(name): text for name, text in files.items()}
    save(draft, {name: text for name, text in merged.items() if text is not None})


def save(draft: ExerciseDraft, files: Files) -> None:
    files = folder.checked(files)
    if files != draft.files:
        draft.files, draft.is_edited = files, True
        draft.revision += 1


def add_files(session: Session, course_id: int, slug: str, files: Mapping[str, str]) -> None:
    """Adds a named group's files, so that the next publication keeps them: one under way too."""
    if draft := _find(session, course_id, slug, lock=True):
        draft.files = draft.files | dict(files)
        draft.revision += 1
        under_way = select(Publication).where(Publication.state.in_(UNFINISHED))
        for publication in session.scalars(under_way.filter_by(draft_id=draft.id)):
            publication.files = publication.files | dict(files)


def discard(session: Session, draft: ExerciseDraft) -> None:
    if session.scalar(select(ExerciseEntry.id).filter_by(slug=draft.slug)):
        message = N_("A published exercise cannot be deleted, since work may rest on it.")
        raise Refusal(409, "already-published", message)
    session.delete(draft)


def _find(session: Session, course_id: int, slug: str, lock: bool = False) -> ExerciseDraft | None:
    query = select(ExerciseDraft).filter_by(course_id=course_id, slug=slug)
    return session.scalar(query.with_for_update() if lock else query)


def _add(session: Session, course_id: int, slug: str, files: Mapping[str, str]) -> ExerciseDraft:
    draft = ExerciseDraft(course_id=course_id, slug=slug, files=folder.checked(files))
    session.add(draft)
    session.flush()
    return draft


def _named_groups_lacking(old: Files, new: Files) -> Files:
    explained = {mistake_of(name) for name in new if name.endswith(".md")}
    kept = {}
    for name, text in old.items():
        id = mistake_of(name)
        if f"mistakes/{id}.toml" not in old:
            continue
        is_group = name.endswith(".toml")
        if (is_group and name not in new) or (name.endswith(".md") and id not in explained):
            kept[name] = text
        elif is_group and _behaviours(text) - _behaviours(new[name]):
            both = _behaviours(text) | _behaviours(new[name])
            kept[name] = tomlkit.dumps({"behaviours": sorted(both)})
    return kept


def _behaviours(toml: str) -> set[str]:
    try:
        return set(Group.model_validate(tomllib.loads(toml)).behaviours)
    except (ValueError, RecursionError):
        return set()
