"""What the test platform holds: courses, people, links and grade columns."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/scope/"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCOPES = {NRPS, *(AGS + s for s in ("score", "lineitem", "lineitem.readonly", "result.readonly"))}
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
ROLES = {
    "learner": ["membership#Learner"],
    "instructor": ["membership#Instructor"],
    "assistant": ["membership#Instructor", "membership/Instructor#TeachingAssistant"],
    "observer": ["membership#Mentor"],
    "administrator": ["system/person#Administrator", "institution/person#Administrator"],
}


def unique():
    return secrets.token_hex(6)


@dataclass
class Tool:
    login_url: str
    redirect_uris: list
    jwks_url: str
    target_link_uri: str
    scopes: set = field(default_factory=SCOPES.copy)
    shares_names: bool = True
    custom: dict = field(default_factory=dict)
    keys: dict = field(default_factory=dict)
    description: dict | None = None
    """What it posted, if it registered itself."""


@dataclass(eq=False)
class User:
    role: str
    name: str | None
    email: str | None
    sub: str = field(default_factory=unique)
    is_suspended: bool = False
    number: int = field(default_factory=count(9001).__next__)

    def roles(self, lms, in_activity=False):
        """Moodle asks whether they manage the activity, or elsewhere whether they edit the course.

        Its non-editing teacher, here "assistant", does only the first.
        """
        role = self.role
        if not lms.is_canvas and role in ("assistant", "observer"):
            role = "instructor" if role == "assistant" and in_activity else "learner"
        return [VOCABULARY + each for each in ROLES[role]]

    @property
    def details(self):
        given, _, family = (self.name or "").rpartition(" ")
        found = {"name": self.name, "given_name": given, "family_name": family, "email": self.email}
        return {name: value for name, value in found.items() if value}


@dataclass
class Mark:
    share: float | None
    changed_at: datetime
    is_overridden: bool = False
    """Moodle then takes a score, and goes on showing the teacher's."""


@dataclass(eq=False)
class Column:
    """A line item."""

    label: str
    maximum: float
    link: "Link | None" = None
    resource_id: str | None = None
    tag: str | None = None
    is_published: bool = True
    is_locked: bool = False
    allowed_attempts: int | None = None
    id: str = field(default_factory=unique)
    marks: dict = field(default_factory=dict)
    scores: list = field(default_factory=list)
    """Every score that was accepted, in order."""
    submissions: dict = field(default_factory=dict)
    """When Canvas holds each person to have handed in. Late policies and modules go by these."""

    def edit(self, lms, user, points):
        """A teacher types a mark. In Canvas that leaves an existing result's timestamp alone."""
        before = lms.is_canvas and self.marks.get(user.sub)
        at = before.changed_at if before else datetime.now(UTC)
        self.marks[user.sub] = Mark(points / self.maximum, at, is_overridden=not lms.is_canvas)

    def grade(self, user):
        mark = self.marks.get(user.sub)
        return None if not mark or mark.share is None else mark.share * self.maximum


@dataclass(eq=False)
class Link:
    course: "Course"
    title: str
    custom: dict
    url: str | None = None
    id: str = field(default_factory=unique)
    due_at: datetime | None = None
    own_due_at: dict = field(default_factory=dict)
    """By user."""

    def due_variables(self, user):
        """Canvas's. It tells a learner their own date, and staff the latest that anyone has."""
        dates = [date for date in (self.due_at, *self.own_due_at.values()) if date]
        if not (dates and user):
            return {}
        own = [self.own_due_at.get(user, self.due_at)] if user.role == "learner" else dates
        return {
            "$ResourceLink.submission.endDateTime": max(own).isoformat(),
            "$Canvas.assignment.earliestEnrollmentDueAt.iso8601": min(own).isoformat(),
        }

    @property
    def columns(self):
        return [column for column in self.course.columns if column.link is self]

    def grade(self, user):
        """What the gradebook shows, out of the column's own maximum."""
        return self.columns[0].grade(user) if self.columns else None


@dataclass(eq=False)
class Course:
    title: str
    id: str = field(default_factory=unique)
    users: list = field(default_factory=list)
    links: list = field(default_factory=list)
    columns: list = field(default_factory=list)
    ancestors: list = field(default_factory=list)

    def enrol(self, role="learner", name="Ada Lovelace", email=None, **details):
        self.users.append(User(role, name, email, **details))
        return self.users[-1]

    def link(self, custom=None, title="Softmax", maximum=100, url=None, **column):
        """With no `maximum` it is ungraded."""
        self.links.append(Link(self, title, custom or {}, url))
        if maximum:
            self.columns.append(Column(title, maximum, self.links[-1], **column))
        return self.links[-1]

    def copy(self):
        """New course, link and column ids; the same parameters; nobody enrolled."""
        copy = Course(f"{self.title} (copy)", ancestors=[self.id, *self.ancestors])
        for link in self.links:
            maximum = link.columns[0].maximum if link.columns else None
            copy.link(dict(link.custom), link.title, maximum, link.url)
        return copy
