"""Guesses what each column means: by its heading, or else by what it holds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from app.core.search import fold
from app.courses.members import KEYS
from app.roster import headings, values
from app.roster.headings import Meaning, plain
from app.roster.sheet import Row

NAMES = ("name", "first_name", "last_name")
_UNIT = re.compile("fakulte|yuksekokul|enstitu|muhendisli|bolumu|faculty|engineering|science")


@dataclass(eq=False)
class _Column:
    heading: str
    cells: list[str]
    """Those that are not blank."""
    meaning: Meaning = "ignore"

    def mostly(self, fits: Callable[[str], object]) -> bool:
        return 2 * sum(bool(fits(cell)) for cell in self.cells) > len(self.cells)

    @property
    def variety(self) -> float:
        """From 0 if every row has the same, to 1 if no two do."""
        rounded = [cell for cell in self.cells if values.ROUNDED.fullmatch(values.number(cell))]
        distinct = len(set(self.cells) - set(rounded)) + len(rounded)  # They did differ once.
        return (distinct - 1) / (len(self.cells) - 1) if len(self.cells) > 1 else 1

    @property
    def counts_rows(self) -> bool:
        numbers = [int(cell) for cell in self.cells if re.fullmatch(r"[1-9][0-9]{0,2}", cell)]
        steps = sum(after == before + 1 for before, after in pairwise([0, *numbers]))
        return 1 in numbers and 2 * steps > len(self.cells)

    @property
    def is_national_id(self) -> bool:
        is_named = headings.NATIONAL_ID.search(plain(self.heading))
        return bool(is_named) or self.mostly(values.is_national_id)


def guess(titles: Sequence[str], sample: Sequence[Row]) -> list[Meaning]:
    # Remarks and totals fill few cells, and in a short list they would outvote the people.
    filled = sorted(sum(map(bool, row.cells)) for row in sample)
    usual = filled[len(filled) * 3 // 4] if filled else 0
    sample = [row for row in sample if 2 * sum(map(bool, row.cells)) >= usual]
    columns = [
        _Column(title, [cell for row in sample if (cell := values.text(row.cell(place)[:100]))])
        for place, title in enumerate(titles)
    ]
    _by_heading(columns)
    _keys_by_content(columns)
    _names_by_content(columns)
    return [column.meaning for column in columns]


def _meant(columns: list[_Column], *meanings: str) -> _Column | None:
    return next((column for column in columns if column.meaning in meanings), None)


def _free(columns: list[_Column], fits: Callable[[str], object]) -> list[_Column]:
    """Those that hold such values, under a heading that does not say what else they are."""
    return [
        column
        for column in columns
        if column.meaning == "ignore"
        and column.mostly(fits)
        and not headings.SOMETHING_ELSE.search(plain(column.heading))
    ]


def _by_heading(columns: list[_Column]) -> None:
    spelt = {plain(column.heading): column for column in columns}
    if "id" in spelt and spelt.keys() & {"sisloginid", "sisuserid"}:
        spelt["id"].meaning = "canvas_id"
    known = [(found, each) for each in columns if (found := headings.known(each.heading))]
    known.sort(key=lambda pair: (not pair[1].cells, pair[1].is_national_id, pair[0].rank))
    for (_, meaning), column in known:
        spelling = plain(column.heading)
        if spelling in headings.VAGUE:
            has_rival = spelling != "id" or len(_free(columns, values.is_id)) > 0
            if column.variety < 0.5 or (column.counts_rows and has_rival):
                continue
        if meaning == "name" and column.mostly(values.is_id):
            meaning = "student_id"  # "Öğrenci" heads either.
        if column.meaning == "ignore" and not _meant(columns, meaning):
            column.meaning = meaning
    name, first, last = (_meant(columns, meaning) for meaning in NAMES)
    if name and last and not first and not set(last.cells) <= _words(name):
        name.meaning = "first_name"  # "Name, Surname"


def _words(column: _Column) -> set[str]:
    return {word for cell in column.cells if " " in cell for word in re.split("[ ,]", cell)}


def _keys_by_content(columns: list[_Column]) -> None:
    is_named = _meant(columns, *KEYS) is not None
    addresses = [each for each in _free(columns, values.is_address) if each.variety > 0.5]
    if addresses and not _meant(columns, "email"):
        addresses[0].meaning = "email"
    ids = [each for each in _free(columns, values.is_id) if each.variety > 0.5]
    if is_named:  # Then a column of numbers is more often something else, unless it says so.
        ids = [each for each in ids if headings.SOME_NUMBER.fullmatch(plain(each.heading))]
    ids = [each for each in ids if not each.counts_rows]
    # A national id is sensitive, and no LMS knows people by it, so it is the last resort.
    best = min(ids, key=lambda each: (each.is_national_id, -round(each.variety, 1)), default=None)
    is_needless = best and best.is_national_id and _meant(columns, *KEYS)
    if best and not is_needless and not _meant(columns, "student_id"):
        best.meaning = "student_id"
    roles = [each for each in _free(columns, _is_role) if not each.heading]
    if roles and not _meant(columns, "role"):
        roles[0].meaning = "role"


def _is_role(cell: str) -> bool:
    return any(role.fullmatch(plain(cell)) for role in (headings.LEARNER_ROLE, headings.OTHER_ROLE))


def _names_by_content(columns: list[_Column]) -> None:
    if _meant(columns, *NAMES):
        return
    found = [
        column
        for column in _free(columns, values.WORDS.fullmatch)
        if column.variety > 0.3 and not column.mostly(lambda cell: _UNIT.search(plain(cell)))
    ]
    # Departments and cities repeat more often than names do.
    most = max((column.variety for column in found), default=0)
    found = [column for column in found if column.variety >= 0.6 * most]
    if not found:
        return
    one, *others = found
    is_beside = others and columns.index(others[0]) == columns.index(one) + 1
    if not is_beside or all(" " in cell for cell in one.cells):
        one.meaning = "name"
    else:
        email = _meant(columns, "email")
        first, last = sorted((one, others[0]), key=lambda each: _as_surname(each, email))
        first.meaning, last.meaning = "first_name", "last_name"


def _as_surname(column: _Column, email: _Column | None) -> tuple[bool, bool]:
    """Surnames are often in capitals, and spelt out at the end of an address: aisik@example.edu."""
    addresses = (
        " ".join(re.sub(r"\d*@.*", "@", fold(cell)) for cell in email.cells) if email else ""
    )
    ends_one = column.mostly(lambda cell: re.search(rf"\S{plain(cell)}@", addresses))
    return column.mostly(str.isupper), ends_one
