"""Teaches a term on a release, until nothing in it is left to finish."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tests.app.lti.launching import details_of
from tests.app.sites import GLOBAL_MAX, PASSWORD, RIGHT, eventually
from tests.upgrades import shares
from tests.upgrades.callers import Browser

DOUBLED = RIGHT.replace("return powers", "return 2 * powers")
SOFTMAX_ANSWERS = {
    "ayşe": [GLOBAL_MAX, RIGHT],
    "çağrı": [DOUBLED, "def softmax(logits)\n", "import pandas\n", "def other(): ...\n"],
    "ışıl": [
        "print('düşünüyorum')\ndef softmax(logits):\n    return logits.nothing\n",
        "def softmax(logits):\n    return bytearray(2**32)\n",
        RIGHT.replace("shifted = logits - ", "logits -= ").replace("(shifted)", "(logits)"),
        RIGHT.replace("np.exp(shifted)", "np.array([np.exp(row) for row in shifted])"),
    ],
    "ismail": [RIGHT.replace("return powers", "return 3 + powers")],
}
SHARES_ANSWERS = {
    "ayşe": [shares.BY_MEAN, shares.RIGHT],
    "çağrı": [shares.BY_LARGEST],
    "ışıl": [shares.BY_MAGNITUDES],
    "ismail": [shares.BY_SMALLEST],
}
LATE_EXERCISES = ("causal-attention", "standardizer")
NAMED = {
    "title": {"en": "The wrong scale", "tr": "Yanlış ölçek"},
    "explanation": {"en": "They must **add up** to $1$.", "tr": "**Toplamları** $1$ olmalı."},
}
FIRST_KEY = "first-attempt"


@dataclass
class Term:
    course: str
    own_exercise: str
    first_submission: str
    undecided_regrade: str
    named: dict
    """By exercise: the path and the code of a submission in a named group, in another course."""


@dataclass
class LmsCourse:
    course: str
    link: object
    learner: object
    submission: dict
    cookies: dict


def make_administrator(admin, setup_link):
    """Signs `admin` in, and gives a token."""
    admin.post(setup_link, data={"username": "admin", "password": PASSWORD}).raise_for_status()
    page = admin.post("/admin/tokens", data={"name": "registrar", "scopes": "admin"})
    return re.search(r"ndk_[\w-]{20,}", page.text)[0]


def teach(api, release):
    course = api.new_course("Yapay öğrenme", [*SOFTMAX_ANSWERS, "idle"])
    own = api.publish(course, "shares", shares.FILES)
    api.assign(course, "1. hafta", ["softmax", own], due_at="2100-03-01T12:00")
    first = api.hand_in("ayşe", "softmax", GLOBAL_MAX, key=FIRST_KEY)
    for exercise, answers in (("softmax", SOFTMAX_ANSWERS), (own, SHARES_ANSWERS)):
        for learner, codes in answers.items():
            for code in codes:
                api.hand_in(learner, exercise, code)
    _set_late_work(api, course, release)
    _regrade(api, course, own)
    _name_group(api, course, "softmax", DOUBLED)
    _name_group(api, course, own, shares.BY_LARGEST)
    api.publish(course, "shares", shares.FILES)
    undecided = api.preview_regrade(course, own)
    for points in (3.25, None, 6):
        api.override(course, first["task_id"], first["person_id"], points)
    for each in api.items(f"{course}/submissions"):
        api.read(f"/submissions/{each['id']}", wait=60, until="figures")
    return Term(course, own, first["id"], undecided, _name_groups_that_must_move(api, release))


def _set_late_work(api, course, release):
    """Two learners are a day late, and one of them has an extension."""
    due_at = (datetime.now(UTC) - timedelta(hours=1)).isoformat(timespec="minutes")
    terms = {"due_at": due_at, "late_days": 3, "late_penalty": 0.1, "attempt_limit": 5}
    assignment = api.assign(course, "2. hafta", LATE_EXERCISES, **terms)
    [member] = api.items(f"{course}/members", learner="çağrı")
    extension = f"{course}/assignments/{assignment['id']}/extensions/{member['id']}"
    api.call("PUT", extension, {"due_at": "2100-03-08T12:00", "extra_attempts": 1})
    for slug in LATE_EXERCISES:
        folder = release.root / "exercises" / slug
        api.hand_in("ayşe", slug, (folder / "solution.py").read_text("utf-8"))
        api.hand_in("çağrı", slug, min(folder.glob("mistakes/*.py")).read_text("utf-8"))


def _regrade(api, course, own):
    api.publish(course, "shares", shares.SHARPER)
    regrade = api.preview_regrade(course, own)
    assert api.items(f"{regrade}/marks")
    api.call("POST", f"{regrade}/apply")
    assert api.read(regrade, wait=60)["stage"] == "applied"


def _name_groups_that_must_move(api, release):
    """One exercise has gained shown inputs since, and one has only English."""
    course = api.new_course("Dikkat", ["ece"])
    english = {n: text for n, text in shares.FILES.items() if not n.endswith((".tr.md", "ures.py"))}
    english["exercise.toml"] = 'title.en = "Shares"\nfunctions = ["shares"]\n'
    attention = (release.root / "exercises/causal-attention/solution.py").read_text("utf-8")
    codes = {
        "causal-attention": attention.replace("return weights", "return 3 * weights"),
        api.publish(course, "shares", english): shares.BY_LARGEST,
    }
    api.assign(course, "Ödev", codes)
    named = {}
    for slug, code in codes.items():
        named[slug] = f"{course}/submissions/{api.hand_in('ece', slug, code)['id']}", code
        _name_group(api, course, slug, code)
    api.publish(course, "shares", english)
    return named


def _name_group(api, course, exercise, code):
    groups = f"{course}/board/{exercise}/groups"
    [group] = (each for each in api.items(groups) if each["samples"][0]["code"] == code.strip())
    api.call("POST", f"{groups}/{group['behaviour']}", NAMED)


def connect(admin, lms):
    lms.install(str(admin.base_url))
    admin.post("/admin/lms/new", data=details_of(lms)).raise_for_status()


def teach_through(lms, api, url, title):
    """A learner follows a link in a new course of the LMS, which then gets their grade."""
    link = lms.course(title).link({"exercise": "softmax", "points": "10"})
    learner = link.course.enrol()
    with Browser(url) as browser:
        lms.launch(browser, learner, link)
        id, cookies = browser.hand_in("softmax", GLOBAL_MAX), browser.kept_cookies()
    [course] = (f"/courses/{c['id']}" for c in api.items("/courses") if c["title"] == title)
    eventually(lambda: api.items(f"{course}/lms/deliveries", state="delivered"))
    eventually(lambda: not api.read(f"{course}/submissions/{id}")["report"]["figures_pending"])
    return LmsCourse(course, link, learner, api.read(f"{course}/submissions/{id}"), cookies)
