"""Leaves a release with jobs unfinished, in courses of their own so that no other mark moves."""

from dataclasses import dataclass

from tests.app.sites import GLOBAL_MAX, eventually
from tests.upgrades import shares

JOBS = {
    "advance_regrade",
    "deliver_webhook",
    "draw_report",
    "grade",
    "publish",
    "send_scores",
    "sync_roster",
}
"""As PostgreSQL's queue names them."""


@dataclass
class Backlog:
    course: str
    undrawn: dict
    ungraded: dict
    sleepers: list
    publication: str
    regrade: str
    webhook_secret: str


def pile_up(api, lms, lms_course, receiver):
    """The LMS and the receiver are left down. Code that sleeps holds both of the slots."""
    course = api.new_course("Backlog", ["ada", "bora", "cem", "deniz"])
    own = api.publish(course, "shares", shares.FILES)
    api.assign(course, "Homework", ["softmax", own])

    # One drawing at a time is under way, so the second and all other spare work wait behind it.
    api.hand_in("ada", own, shares.SLEEPS_WHEN_DRAWN)
    undrawn = api.hand_in("bora", own, shares.BY_MEAN)
    draft = f"{course}/exercises/{api.upload(course, 'sharper', shares.SHARPER)}"
    publication = f"{draft}/publications/{api.call('POST', f'{draft}/publications')['id']}"
    regrade = api.preview_regrade(course, own, wait=0)
    sleepers = [api.hand_in(learner, own, shares.SLEEPS, wait=0) for learner in ("ada", "cem")]
    ungraded = api.hand_in("deniz", "softmax", GLOBAL_MAX, wait=0)

    lms.is_down = True
    graded = lms_course.submission
    api.override(lms_course.course, graded["task_id"], graded["person_id"], 9)
    lms_course.link.course.enrol(name="Grace Hopper")
    api.call("POST", f"{lms_course.course}/lms/roster-sync")

    course_id = int(course.rpartition("/")[2])
    endpoint = {"url": receiver.url, "events": ["grade.changed"], "course_id": course_id}
    webhook = api.call("POST", "/webhooks", endpoint)
    api.override(course, undrawn["task_id"], undrawn["person_id"], 4)
    # A request that is cut short keeps the next one waiting for its lease.
    eventually(lambda: api.read(f"/webhooks/{webhook['id']}")["failures"])

    assert api.read(f"/submissions/{undrawn['id']}")["report"]["figures_pending"]
    assert api.read(f"/submissions/{ungraded['id']}")["report"] is None
    assert api.read(publication)["version"] is None
    assert api.read(regrade)["stage"] == "previewing"
    return Backlog(course, undrawn, ungraded, sleepers, publication, regrade, webhook["secret"])
