"""What the editor's template shows: the draft, with anything unsaved laid over it."""

import re
from dataclasses import dataclass

from app.authoring import editing, fields
from app.authoring.editing import Edit
from app.authoring.folder import Files, mistake_of
from grader.text import LANGUAGES, Language


@dataclass(frozen=True)
class Field:
    key: str
    id: str
    value: str
    seen: str
    theirs: str | None
    """What someone else saved here meanwhile."""


class DraftForm:
    """It remembers the fields that were asked for, so that the page can end with all the rest."""

    def __init__(self, files: Files, edit: Edit) -> None:
        self.files, self.edit = files, edit
        self.languages = editing.languages(files)
        self._stored = fields.read(files)
        self._clashes = edit.clashes(self._stored)
        self._shown: set[str] = set()

    def field(self, key: str) -> Field:
        self._shown.add(key)
        stored = self._stored.get(key, "")
        kind, _, place = key.partition(":")
        id = anchor(place if kind in ("file", "text") else key)
        value = self.edit.typed.get(key, stored)
        return Field(key, id, value, editing.fingerprint(stored), self._clashes.get(key))

    @property
    def has_settings(self) -> bool:
        return "setting:functions" in self._stored

    @property
    def hint_count(self) -> int:
        return len({key.partition(".")[0] for key in self._stored if key.startswith("hint:")})

    def mistakes(self) -> dict[str, list[str]]:
        """The files of each, by id."""
        found: dict[str, list[str]] = {}
        for name in sorted(self.files):
            if id := mistake_of(name):
                found.setdefault(id, []).append(name)
        return found

    def title_of(self, id: str, preferred: str) -> str:
        keys = (f"title:mistakes/{id}.{code}.md" for code in (preferred, *self.languages))
        return next(filter(None, map(self._stored.get, keys)), id)

    def languages_of(self, id: str) -> list[Language]:
        """A group may have been named in a language that the exercise does not have."""
        more = (code for code in LANGUAGES if f"mistakes/{id}.{code}.md" in self.files)
        return list(dict.fromkeys([*self.languages, *more]))

    def is_touched(self, part: str) -> bool:
        """Whether something unsaved is in the fields or files whose names hold `part`."""
        return any(part in key for key in self.edit.typed)

    def other_files(self) -> list[str]:
        shown = {key.partition(":")[2] for key in self._shown}
        return sorted({*self.files, fields.MANIFEST} - shown)

    def removed_fields(self) -> list[str]:
        """Fields that were typed in, and whose place someone else has removed."""
        return [key for key in self.edit.typed if key not in self._shown]


def anchor(place: str) -> str:
    return "at-" + re.sub(
        r"[^a-z0-9.]", lambda odd: {"/": "_", "-": "-"}.get(odd[0], f"_{ord(odd[0])}"), place
    )
