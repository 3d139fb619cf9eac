"""Graded work in a made-up course, and what the gradebook shows of it."""

import csv
import io
import re

from sqlalchemy import select

from app.catalogue.offering import make_current
from app.models.base import now
from app.models.exercises import ExerciseVersion
from app.models.submissions import Submission
from app.submissions.grading import grade
from grader.exercise import Exercise
from tests.app.sites import eventually

CHECKS = """
from grader.kit import check, compare

{checks}
"""
ONE_CHECK = """
@check("Doubles {n}", weight=0.1)
def doubles_{n}(solution):
    compare(solution.double, {n})
"""
DOUBLE = "def double(x):\n    return 2 * x\n"
TRIPLE = DOUBLE.replace("2", "3")
NOTHING = "def double(x):\n    return -1\n"


def publish(course, factor=2):
    """The course's own exercise, with ten checks worth 0.1 each. A factor of 3 is a wrong test."""
    checks = "".join(ONE_CHECK.format(n=n) for n in range(1, 11))
    files = {
        "exercise.toml": 'title.en = "Double"\nfunctions = ["double"]\n',
        "statement.en.md": "Double it.",
        "starter.py": NOTHING,
        "solution.py": DOUBLE.replace("2", str(factor)),
        "checks.py": CHECKS.format(checks=checks),
    }
    exercise = Exercise.from_files(f"double-{course.id}", files)
    with course.site.service.database.write() as session:
        make_current(session, exercise, course.id)
    return exercise.slug


def hand_in(course, task, learner, code, at=None, wait=True):
    """Really graded, but received at any time that the test likes. Gives its id."""
    service = course.site.service
    with service.database.write() as session:
        current = select(ExerciseVersion.id).filter_by(exercise_id=task.exercise_id)
        submission = Submission(
            person_id=learner.person_id,
            task_id=task.id,
            version_id=session.scalar(current.filter_by(is_current=True)),
            code=code,
            created_at=at or now(),
        )
        session.add(submission)
        session.flush()
        service.dispatcher.enqueue(session, grade, submission.id)
    eventually(lambda: not wait or submission.id not in course.site.pending(grade))
    return submission.id


def on_screen(html):
    """Each row's points and total, as they are written."""
    rows = html.partition("<tbody>")[2].split("<tr>")[1:]
    cells = (re.findall(r"<td.*?</td>", row, re.S) for row in rows)
    return [["".join(re.findall(r">([^<]*)</data>", cell)) for cell in row] for row in cells]


def in_file(response, delimiter=","):
    text = response.content.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
