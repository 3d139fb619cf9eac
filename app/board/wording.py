"""A named mistake's title and explanation: what they may hold, and merging two people's edits."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from app.core import stale
from app.core.consent import Notice
from app.core.errors import N_, Refusal
from grader import markup
from grader.causes import Cause
from grader.exercise import Exercise, KnownMistake
from grader.links import Course, dead_links
from grader.text import LANGUAGES, Text, normalize

MAX_TITLE_LENGTH = 120
MAX_EXPLANATION_LENGTH = 4000
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


class Wording(NamedTuple):
    title: Text
    explanation: Text

    def fields(self) -> dict[str, str]:
        """As they are stored, by the names that the form gives them."""
        fields = {}
        for code in LANGUAGES:
            fields[f"title_{code}"] = " ".join(self.title.get(code, "").replace("`", "").split())
            fields[f"explanation_{code}"] = normalize(self.explanation.get(code, "")).strip()
        return fields

    def stamps(self) -> str:
        return stale.stamps(self.fields())

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> "Wording":
        """In the languages that have any text."""
        used = [
            code for code in LANGUAGES if fields[f"title_{code}"] + fields[f"explanation_{code}"]
        ]
        return cls(*({code: fields[f"{part}_{code}"] for code in used} for part in cls._fields))


def merged(typed: Wording, stored: Wording, seen: str) -> tuple[Wording, list[Notice]]:
    """The fields that were typed in, over `stored`. `seen` has the stamps of what the form showed.

    The notices quote newer text that this would replace.
    """
    ours, theirs = typed.fields(), stored.fields()
    fields, replaced = stale.merge(seen, ours, theirs)
    for code in LANGUAGES:
        pair = f"title_{code}", f"explanation_{code}"
        if bool(fields[pair[0]]) != bool(fields[pair[1]]):  # One of the two dropped the language.
            replaced += [name for name in pair if fields[name] != ours[name]]
            fields |= {name: ours[name] for name in pair}
    message = N_(
        "Since you opened the form, this was saved, and yours would replace it: “%(text)s”"
    )
    return Wording.of(fields), [Notice(message, text=theirs[n]) for n in replaced if theirs[n]]


def checked(typed: Wording, exercise: Exercise, course: Course) -> Wording:
    """Refuses whatever would make an exercise with these pages fail its proof."""
    title, explanation = words = Wording.of(typed.fields())
    if not (title and all(title.values()) and all(explanation.values())):
        message = N_("Write a title and an explanation, in one language or in both.")
        raise Refusal(422, "wording-incomplete", message)
    for language, body in explanation.items():
        _check_page(title[language], body)
        _check_links(f"# {title[language]}\n\n{body}", exercise, course)
    return words


def _check_page(title: str, body: str) -> None:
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


def _check_links(page: str, exercise: Exercise, course: Course) -> None:
    """Also refuses a page that costs too much to show."""
    file, mistakes = "mistakes/new.en.md", {"new": KnownMistake({}, {}, {}, [])}
    for problem in dead_links(replace(exercise, files={file: page}, mistakes=mistakes), course):
        place, _, cause = problem.partition(": ")
        if place == file:
            message = N_("Nothing was saved: %(cause)s.")
            raise Refusal(422, "wording-unsound", message, cause=Cause(cause))
