"""The grid as the files that spreadsheets, Moodle and Canvas take."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal

from app.core import spreadsheets
from app.core.errors import N_
from app.core.spreadsheets import Cell
from app.gradebook.grid import Grid, Learner, Row
from grader.text import Language, pick

CsvFormat = Literal["plain", "turkish-excel", "moodle", "canvas"]
Format = Literal[CsvFormat, "xlsx"]
Table = Iterator[list[Cell]]

_HEADINGS = (N_("Name"), N_("E-mail"), N_("Student ID"), N_("Section"))


def export(grid: Grid, format: Format, language: Language, say: Callable[[str], str]) -> bytes:
    titles = list(_titles(grid, language))
    match format:
        case "moodle":
            return spreadsheets.csv_bytes(_moodle(grid, titles))
        case "canvas":
            return spreadsheets.csv_bytes(_canvas(grid, titles))
        case "xlsx":
            return spreadsheets.xlsx_bytes(_plain(grid, titles, say))
        case "turkish-excel":
            return spreadsheets.csv_bytes(_plain(grid, titles, say), spreadsheets.TURKISH_EXCEL)
        case "plain":
            return spreadsheets.csv_bytes(_plain(grid, titles, say))


def _titles(grid: Grid, language: Language) -> Iterator[str]:
    """No two are alike, or an import would put one column's grades over another's."""
    seen: Counter[str] = Counter()
    for task, exercise in grid.columns:
        title = f"{task.assignment.title}: {pick(exercise.manifest.title, language)}"
        seen[title] += 1
        yield title if seen[title] == 1 else f"{title} #{seen[title]}"


def _points(row: Row) -> list[Cell]:
    return [cell.points for cell in row.cells]


def _plain(grid: Grid, titles: list[str], say: Callable[[str], str]) -> Table:
    yield [*map(say, _HEADINGS), *titles, say(N_("Total"))]
    for row in grid.rows:
        who = row.learner
        yield [who.name, who.email, who.student_id, who.section, *_points(row), row.total]


def _moodle(grid: Grid, titles: list[str]) -> Table:
    yield ["First name", "Last name", "ID number", "Email address", "Username", *titles, "Total"]
    for row in grid.rows:
        who = row.learner
        yield [*_names(who), who.student_id, who.email, who.login, *_points(row), row.total]


def _canvas(grid: Grid, titles: list[str]) -> Table:
    """It has no total, which Canvas would take for one more assignment."""
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles]
    yield ["    Points Possible", "", "", "", "", *(column.task.points for column in grid.columns)]
    for row in grid.rows:
        who = row.learner
        name = ", ".join(filter(None, reversed(_names(who))))
        login = who.login or who.email
        yield [name, who.canvas_id, who.student_id, login, who.section, *_points(row)]


def _names(learner: Learner) -> tuple[str, str]:
    if learner.last_name:
        return learner.first_name, learner.last_name
    first, _, last = learner.name.rpartition(" ")
    return first, last
