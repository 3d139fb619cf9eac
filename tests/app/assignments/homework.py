"""An assignment under way, for tests of what changing it does."""

from datetime import timedelta

from sqlalchemy import select

from app.assignments import clock
from app.models.base import now
from app.models.exercises import ExerciseVersion
from app.models.submissions import Submission
from app.submissions import grading
from grader.verdict import Verdict
from tests.app.assignments.filling import form_in
from tests.app.classes import Class


class Homework:
    """Due in a week, with three attempts. Ada passed three days ago; Bob has done nothing."""

    def __init__(self, site, api):
        self.course, self.api = Class.at(site, time_zone="UTC"), api
        self.task = self.course.assign(due_at=now() + timedelta(days=7), attempt_limit=3)
        self.ada, self.bob = self.course.join(name="Ada"), self.course.join(name="Bob")
        self.staff = self.course.join("instructor")
        self.page = f"{self.course.pages}/assignments/{self.task.assignment_id}"
        self.record(self.ada, days_ago=3)

    def record(self, learner, status="passed", days_ago=0):
        """A submission with a made-up verdict, since grading is not what these tests are about."""
        service, at = self.course.site.service, now() - timedelta(days=days_ago)
        with service.database.write() as session:
            version = select(ExerciseVersion.id).filter_by(exercise_id=self.task.exercise_id)
            made = Submission(person_id=learner.person_id, task_id=self.task.id, created_at=at)
            made.version_id, made.code, made.state = session.scalar(version), "", "graded"
            session.add(made)
            session.flush()
            verdict = Verdict(status=status, score=status == "passed")
            grading.store(session, service.dispatcher, made, verdict)

    def form(self, ending="/edit"):
        page = f"{self.page}/edit" if ending in ("/edit", "/delete") else self.page
        return form_in(self.staff, page, ending)

    def stored(self, part=""):
        return self.api.get(f"/api/v1{self.page}{part}").json()

    def change(self, **terms):
        assert self.api.put(f"/api/v1{self.page}", json=self.stored() | terms).is_success

    def extend(self, learner, **allowance):
        return self.api.put(f"/api/v1{self.page}/extensions/{learner.member_id}", json=allowance)

    def extensions(self):
        found = self.stored("/extensions")["items"]
        return [(each["due_at"] and each["due_at"][:16], each["extra_attempts"]) for each in found]

    def marks(self):
        return [
            each["points"] for each in self.api.get(f"{self.course.api}/grades").json()["items"]
        ]


def in_days(days):
    return clock.typed(now() + timedelta(days=days), "UTC")


SOON, LATER = (in_days(days).partition("T")[0] for days in (20, 40))
"""Days that are near enough for a page not to doubt their year."""
