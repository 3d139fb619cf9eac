"""Keeps the groups that were named on the board in step with a draft and its versions.

Naming writes a group's files into the draft. So a group that the files lack has been removed.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.authoring.folder import Files
from app.authoring.group_files import listed
from app.core.consent import Notice
from app.models.authoring import ExerciseDraft
from app.models.exercises import ExerciseEntry, ExerciseVersion
from app.models.named_mistakes import NamedGroup
from app.submissions import named_groups
from grader.exercise import Exercise
from grader.groups import behaviours_of
from grader.text import LANGUAGES, Language


def follow_draft(session: Session, draft: ExerciseDraft, before: Files) -> list[Notice]:
    """Unnames the groups that this change removes, and says what it takes from learners.

    One that the current version lists stays until the draft is published.
    """
    was, left = listed(before), listed(draft.files)
    by_mistake = defaultdict(list)
    for group in _named(session, draft):
        if group.behaviour in was:
            by_mistake[was[group.behaviour]].append(group)
    notices = []
    for id, groups in by_mistake.items():
        had, has = _languages(before, id), _languages(draft.files, id)
        if gone := [group for group in groups if group.behaviour not in left]:
            notices.append(named_groups.unnaming(session, gone, is_whole=not has))
            published = listed(_current_files(session, draft))
            for group in (group for group in gone if group.behaviour not in published):
                session.delete(group)
        if has:
            notices += named_groups.untranslating(session, groups, had - has)
    return notices


def follow_version(session: Session, draft: ExerciseDraft, exercise: Exercise) -> None:
    """From now on, the board's names are those of `exercise`, which has just been published."""
    ids = behaviours_of(exercise)
    for group in _named(session, draft):
        if id := ids.get(group.behaviour):
            known = exercise.mistakes[id]
            group.mistake_id, group.title, group.explanation = id, known.title, known.explanation
        else:
            named_groups.remove(session, group)


def _named(session: Session, draft: ExerciseDraft) -> Sequence[NamedGroup]:
    query = select(NamedGroup).filter_by(course_id=draft.course_id).order_by(NamedGroup.id)
    return session.scalars(query.join(ExerciseEntry).where(ExerciseEntry.slug == draft.slug)).all()


def _current_files(session: Session, draft: ExerciseDraft) -> Files:
    query = select(ExerciseVersion.files).filter_by(is_current=True).join(ExerciseEntry)
    return session.scalar(query.where(ExerciseEntry.slug == draft.slug)) or {}


def _languages(files: Files, id: str) -> set[Language]:
    return {code for code in LANGUAGES if f"mistakes/{id}.{code}.md" in files}
