"""Made-up courses, put straight into the database."""

from dataclasses import dataclass

from sqlalchemy import select

from app.models.assignments import Assignment, Task
from app.models.courses import Course, Member
from app.models.exercises import ExerciseEntry
from app.models.people import Account
from tests.app.sites import Site


@dataclass
class Class:
    site: Site
    id: int

    @classmethod
    def at(cls, site, title="Machine learning", time_zone="Europe/Istanbul"):
        with site.service.database.write() as session:
            course = Course(title=title, time_zone=time_zone)
            session.add(course)
        return cls(site, course.id)

    @property
    def pages(self):
        return f"/courses/{self.id}"

    @property
    def api(self):
        return f"/api/v1{self.pages}"

    def join(self, role="learner", **details):
        """A signed-in client with `person_id` and `member_id`. The caller closes it."""
        client = self.site.learner()
        with self.site.service.database.write() as session:
            account = select(Account.person_id).filter_by(username=client.username)
            client.person_id = session.scalar(account)
            details = {"name": client.username, "role": role, **details}
            member = Member(course_id=self.id, person_id=client.person_id, **details)
            session.add(member)
        client.member_id = member.id
        return client

    def assign(self, slug="softmax", points=10, title="Homework", **policy):
        """An assignment of one exercise. Gives its task."""
        with self.site.service.database.write() as session:
            assignment = Assignment(course_id=self.id, title=title, **policy)
            exercise_id = session.scalar(select(ExerciseEntry.id).filter_by(slug=slug))
            task = Task(assignment=assignment, exercise_id=exercise_id, points=points)
            session.add(task)
        return task
