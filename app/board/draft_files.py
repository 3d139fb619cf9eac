"""Copies named groups into the draft of a course's own exercise, for export and later versions."""

import json
import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.authoring import drafts
from app.authoring.folder import mistake_of
from app.board.assigned import Assigned
from app.models.authoring import ExerciseDraft
from app.models.named_mistakes import NamedGroup
from grader.text import LANGUAGES, pick


def mistake_ids(session: Session, where: Assigned) -> set[str]:
    draft = _draft(session, where)
    return set(filter(None, map(mistake_of, draft.files))) if draft else set()


def keep(session: Session, where: Assigned, group: NamedGroup, reworded: bool = False) -> None:
    if (draft := _draft(session, where)) is None:
        return
    stem = f"mistakes/{group.mistake_id}"
    files = {f"{stem}.toml": _toml(_behaviours(draft, stem) | {group.behaviour})}
    # The proof wants a page in every language that the exercise has, and in no other.
    for language in LANGUAGES:
        page = f"{stem}.{language}.md"
        if f"statement.{language}.md" in draft.files and (reworded or page not in draft.files):
            title, explanation = pick(group.title, language), pick(group.explanation, language)
            files[page] = f"# {title}\n\n{explanation}\n"
    drafts.add_files(session, where.course_id, draft.slug, files)


def drop(session: Session, where: Assigned, group: NamedGroup) -> None:
    if (draft := _draft(session, where)) is None:
        return
    stem = f"mistakes/{group.mistake_id}"
    left = _behaviours(draft, stem) - {group.behaviour}
    files = {f"{stem}.toml": _toml(left) if left else None}
    its = [name for name in draft.files if mistake_of(name) == group.mistake_id]
    is_ours_alone = group.mistake_id not in where.exercise.mistakes
    if is_ours_alone and not left and not any(name.endswith(".py") for name in its):
        files |= dict.fromkeys(its)
    drafts.change(draft, draft.revision, files)


def _draft(session: Session, where: Assigned) -> ExerciseDraft | None:
    query = select(ExerciseDraft).filter_by(course_id=where.course_id, slug=where.exercise.slug)
    return session.scalar(query.with_for_update())


def _behaviours(draft: ExerciseDraft, stem: str) -> set[str]:
    # Not parsed, since a draft's file may be in the middle of an edit.
    text = re.sub("#.*", "", draft.files.get(f"{stem}.toml", ""))
    return set(re.findall(r"\b[0-9a-f]{16}\b", text))


def _toml(behaviours: set[str]) -> str:
    return f"behaviours = {json.dumps(sorted(behaviours))}\n"
