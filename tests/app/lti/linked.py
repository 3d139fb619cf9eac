"""A course of the test platform's with one link, seen from both sides."""

from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

from sqlalchemy import select, update

from app.accounts import tokens
from app.lti import registrations
from app.models.assignments import Task
from app.models.courses import Member
from app.models.lti import LtiContext, LtiLink, LtiPerson, LtiRegistration
from tests.app import marking
from tests.app.classes import Class
from tests.app.sites import Client, eventually


def register(database, settings, lms):
    details = registrations.Details(
        name=lms.kind.title(),
        issuer=lms.issuer,
        client_id=lms.client_id,
        auth_url=lms.authorisation_url,
        jwks_url=lms.jwks_url,
        token_url=lms.token_url,
        deployments=lms.deployment_id,
        origins=lms.url,
    )
    with database.write() as session:
        return registrations.save(session, settings, details).id


@dataclass
class Linked:
    database: object
    api: Client
    lms: object
    link: object
    registration_id: int

    @property
    def course(self):
        return self.link.course

    @property
    def id(self):
        return self.find(select(LtiContext.course_id).filter_by(context_id=self.course.id))

    @property
    def path(self):
        return f"/api/v1/courses/{self.id}"

    @property
    def task_id(self):
        return self.find(select(LtiLink.task_id).filter_by(resource_link_id=self.link.id))

    def find(self, query):
        with self.database.read() as session:
            return session.scalars(query).one()

    def person_id(self, user):
        return self.find(select(LtiPerson.person_id).filter_by(sub=user.sub))

    def launch(self, user, client=None, **changes):
        with Client(str(self.api.base_url)) as own:
            answer = self.lms.launch(client or own, user, self.link, **changes)
        assert answer.status_code < 400, answer.text
        return answer

    def joined(self, role="learner", name="Ada Lovelace"):
        self.launch(user := self.course.enrol(role, name))
        return user

    def give(self, user, points):
        """An override, which is the quickest way to a grade. None lifts it."""
        path = f"{self.path}/grades/{self.task_id}/{self.person_id(user)}/overrides"
        self.api.post(path, json={"points": points, "comment": "On paper"}).raise_for_status()

    def deliveries(self):
        return self.api.get(f"{self.path}/lms/deliveries").raise_for_status().json()["items"]

    def settled(self):
        eventually(lambda: all(each["state"] != "waiting" for each in self.deliveries()))
        return self.deliveries()

    def states(self):
        return [each["state"] for each in self.settled()]

    def hand_in(self, site, user, code, at=None):
        with self.database.read() as session:
            task = session.get_one(Task, self.task_id)
        learner = SimpleNamespace(person_id=self.person_id(user))
        marking.hand_in(Class(site, self.id), task, learner, code, at)

    def change_assignment(self, **changes):
        [assignment] = self.api.get(f"{self.path}/assignments").json()["items"]
        path = f"{self.path}/assignments/{assignment['id']}"
        self.api.put(path, json=assignment | changes).raise_for_status()
        return path

    def seat(self, user):
        return self.find(
            select(Member).filter_by(course_id=self.id, person_id=self.person_id(user))
        )

    def resend(self, **body):
        return self.api.post(f"{self.path}/lms/resend", json=body)

    def roster_sync(self):
        return self.api.get(f"{self.path}/lms").raise_for_status().json()["roster_sync"]

    def sync(self):
        assert self.api.post(f"{self.path}/lms/roster-sync").status_code == 202
        return self.synced()

    def synced(self):
        eventually(lambda: self.roster_sync()["state"] != "waiting")
        return self.roster_sync()

    def switch(self, on):
        with self.database.write() as session:
            ours = update(LtiRegistration).filter_by(id=self.registration_id)
            session.execute(ours.values(is_active=on))


@contextmanager
def linking(url, database, settings, lms):
    """The link is out of 100 there and out of 10 here. Nobody has opened it yet."""
    lms.install(url)
    registration_id = register(database, settings, lms)
    with database.write() as session:
        token = tokens.create(session, "test")
    with Client(url, token) as api:
        link = lms.course().link({"exercise": "softmax", "points": "10"})
        linked = Linked(database, api, lms, link, registration_id)
        yield linked
        linked.switch(on=False)  # Nothing that is left may call a port that we no longer hold.


def linked_at(site, lms):
    return linking(site.url, site.service.database, site.service.settings, lms)
