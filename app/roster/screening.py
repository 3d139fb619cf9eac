"""Tells learners from a list's other rows, by their words and by what the rest of it is like."""

import re
from collections import Counter
from collections.abc import Sequence

from app.core.consent import Notice
from app.core.errors import N_, Refusal
from app.core.search import fold
from app.courses import members
from app.roster import headings, values
from app.roster.headings import plain
from app.roster.layout import Layout
from app.roster.sheet import Row

Details = dict[str, str]

_LABEL = re.compile(r"[^\W\d_][\s.)]*:")
_SUMMARY = re.compile(
    r"\b(toplami?|sayisi|adedi?|mevcu[td]u?|ortalama(si)?|sapma|tarihi?|sayfa|imza|kontenjan"
    r"|totals?|count|average|median|page \d+|printed|generated|students|records|enrolled)\b"
)
_TOTAL = re.compile(r"((grand|genel|sub|ara) ?)?(totals?|toplam|sum|average|ortalama):?")
_DATE = re.compile(r"\d+([./-]\d+){2}")
_GARBLED = re.compile(r"[?\ufffd]|[ÃÄÅ][^\x00-\x7f]|[ÝÞ]|\w[ýþð]")


class Screen:
    def __init__(self, layout: Layout, people: Sequence[tuple[Row, Details]]) -> None:
        self._layout = layout
        # With no column of names, any cell may pass for a label, and perhaps does in every row.
        people = [each for each in people if not _has_label(*each)] or people
        given = Counter(name for _, details in people for name in details)
        self._usual = {name for name, count in given.items() if 2 * count >= len(people)}
        self._roles = Counter(plain(details["role"]) for _, details in people if "role" in details)
        ids = {
            row.line: details["student_id"] for row, details in people if "student_id" in details
        }
        shapes = {line: values.shape(id) for line, id in ids.items()}
        self._shapes = Counter(shapes.values())
        self._shape = max(self._shapes, key=self._shapes.__getitem__, default="")
        self._last_line = max((n for n in shapes if shapes[n] == self._shape), default=0)
        self._example = ids.get(self._last_line, "")

    def check(self, row: Row, details: Details) -> None:
        """Raises Refusal for a row that is to be left out."""
        if self._is_remark(row, details):
            raise Refusal(422, "no-id", N_("This looks like a total or a remark, not a person."))
        if self._spills(row):
            message = N_(
                "This row has more cells than the header. Give each column a heading, and put a "
                "value that holds a comma in quotation marks."
            )
            raise Refusal(422, "extra-cells", message)
        if not self._is_learner(plain(role := details.get("role", ""))):
            message = N_("“%(role)s” is not a learner's role. Invite staff on the People page.")
            raise Refusal(422, "not-a-learner", message, role=role[:60])
        status = details.get("status")
        if status and headings.HAS_LEFT.search(plain(self._layout.heading_of("status") + status)):
            message = N_("The file says that this person is not in the class: “%(said)s”.")
            said = f"{self._layout.heading_of('status')}: {status}".removeprefix(": ")
            raise Refusal(422, "not-enrolled", message, said=said[:100])
        members.check(details)
        if not any(key in details for key in members.KEYS):
            raise Refusal(422, "no-id", N_("This row has no student id, login or e-mail address."))
        for key in members.KEYS:
            if values.ROUNDED.fullmatch(details.get(key, "")):
                message = N_("Excel has rounded this id to %(value)s. Format its column as text.")
                raise Refusal(422, "rounded-id", message, value=details[key])

    def doubt(self, details: Details) -> Notice | None:
        """What is odd about a row that passed `check`."""
        id, name = details.get("student_id"), details.get("name", "")
        if id and self._is_rare(values.shape(id)):
            message = N_("The student id is unlike the others, such as %(example)s.")
            return Notice(message, example=self._example)
        if not id and "student_id" in self._usual:
            return Notice(N_("It has no student id, though the others do."))
        if not name and "name" in self._usual:
            return Notice(N_("It has no name, though the others do."))
        if _GARBLED.search(name):
            return Notice(N_("Letters in the name seem lost. Save the original as XLSX."))
        if re.search(r"[\d@:]", name) or _SUMMARY.search(fold(name)):
            return Notice(N_("The name does not look like a person's."))
        return None

    def _spills(self, row: Row) -> bool:
        """An unquoted comma moves the later cells along, past the last column that is meant."""
        titles, last = self._layout.headings, len(row.cells) - 1
        is_meant = any(titles[last:]) or set(self._layout.columns[last:]) - {"ignore"}
        return not is_meant and any(titles[1:])

    def _is_rare(self, shape: str) -> bool:
        """A class may have several kinds of id, as when some are graduate students."""
        count, total = self._shapes[shape], self._shapes.total()
        has_pattern = 2 * self._shapes[self._shape] > total
        return has_pattern and shape != self._shape and (count < 3 or 20 * count < total)

    def _is_learner(self, role: str) -> bool:
        if headings.OTHER_ROLE.search(role):
            return False
        if not role or headings.LEARNER_ROLE.search(role):
            return True
        # In words or codes that we do not know, the learners are the largest group.
        return self._roles[role] == max(self._roles.values(), default=0)

    def _is_remark(self, row: Row, details: Details) -> bool:
        id, name = details.get("student_id", ""), details.get("name", "")
        fits = bool(id) and values.shape(id) == self._shape
        if fits and values.is_id(id) and (name or "name" not in self._usual):
            # A spreadsheet's row of totals may have added up the ids too.
            words = fold(name or next(filter(None, row.cells)))
            is_total = _TOTAL.fullmatch(words) and not _has_account(details)
            return bool(is_total or _LABEL.search(name))
        if _has_label(row, details):
            return True
        if fits or not id or _has_account(details) or values.ROUNDED.fullmatch(id):
            return False
        digits, usual_digits = values.shape(id).count("9"), self._shape.count("9")
        if usual_digits < 3:  # The ids are words, such as usernames.
            return " " in id and not name
        if not digits or " " in id or _DATE.fullmatch(id):
            return True
        # A number that is too short for an id, with no name or below the list, counts something.
        is_bare = not name and "name" in self._usual
        is_below = row.line > self._last_line and usual_digits >= 5
        return digits <= min(3, usual_digits - 1) and (is_bare or is_below)


def _has_account(details: Details) -> bool:
    has_login = "name" in details and re.fullmatch(r"\S*[^\W\d]\S*", details.get("login", "")[:100])
    return bool(has_login) or values.is_address(details.get("email", ""))


def _has_label(row: Row, details: Details) -> bool:
    """As in "Öğrenci Sayısı: 130". A label may be in a column that is not imported."""
    first = next(filter(None, row.cells))
    text = " | ".join(details.get(key, "")[:100] for key in ("name", "student_id", "login"))
    if _has_account(details):
        return first.endswith(":") or bool(_LABEL.search(text))
    if "name" not in details:
        text += " | " + " | ".join(cell[:100] for cell in row.cells if not values.is_address(cell))
    elif not values.is_id(details.get("student_id", "")):
        text += f" | {first[:100]}"
    return bool(_LABEL.search(text) or _SUMMARY.search(fold(text)))
