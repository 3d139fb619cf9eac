"""The misconception board, and naming a group from it."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from sqlalchemy import event, update

from app.authoring import drafts
from app.catalogue.offering import make_current
from app.models.courses import Member
from grader.exercise import Exercise
from tests.app.board.courses_own import asked, go_ahead
from tests.app.browsing import PHONE, assert_accessible, button
from tests.app.classes import Class
from tests.app.sites import GLOBAL_MAX, RIGHT

AVERAGED = RIGHT.replace("powers.sum", "powers.mean")
RESPELT = AVERAGED.replace("powers", "e") + "# Ada Lovelace, 9001\n"
BASE_TWO = RIGHT.replace("np.exp(shifted)", "2 ** shifted")
BROKEN = "def softmax(:"
WORDS = {"title": {"tr": "Toplam yerine ORTALAMA ığüşöçİ"}, "explanation": {"tr": "Toplama böl."}}
ID = "toplam-yerine-ortalama-igusoci"


class Lab:
    def __init__(self, site, stack, slug="softmax"):
        self.course, self.stack, self.slug = Class.at(site), stack, slug
        self.api = stack.enter_context(site.api())
        self.instructor = self.join("instructor")

    @property
    def path(self):
        return f"{self.course.pages}/board/{self.slug}"

    def join(self, role="learner", *codes, **details):
        client = self.course.join(role, **details)
        self.stack.callback(client.close)
        client.reports = [self.send(client, code) for code in codes]
        return client

    def learner(self, *codes, **details):
        return self.join("learner", *codes, **details)

    def send(self, client, code):
        path = client.post(f"/exercises/{self.slug}", data={"code": code}).url.path
        assert client.get(f"{path}/report").status_code == 200
        return path

    def get(self, more=""):
        return self.api.get(f"/api/v1{self.path}{more}").raise_for_status().json()

    def largest(self):
        return self.get("/groups")["items"][0]["behaviour"]

    def name(self, body=WORDS, behaviour=None):
        return self.api.post(f"/api/v1{self.path}/groups/{behaviour or self.largest()}", json=body)


@pytest.fixture
def new_lab(site):
    with ExitStack() as stack:
        yield lambda: Lab(site, stack)


@pytest.fixture
def lab(new_lab):
    lab = new_lab()
    lab.course.assign()
    return lab


def test_it_counts_who_made_a_mistake_got_past_it_and_is_stuck(site, lab):
    lab.learner(GLOBAL_MAX, RIGHT)
    stuck = lab.learner(GLOBAL_MAX, BROKEN, GLOBAL_MAX)
    lab.learner(GLOBAL_MAX, BROKEN)
    lab.learner()
    lab.join("assistant", GLOBAL_MAX)
    left = lab.learner(GLOBAL_MAX, AVERAGED)
    with site.service.database.write() as session:
        session.execute(update(Member).filter_by(id=left.member_id).values(is_active=False))

    board = lab.get()
    assert board["headcount"] == {"solved": 1, "trying": 1, "stuck": 1, "not_started": 1}
    (made,) = board["mistakes"]
    counts = [made[key] for key in ("id", "learners", "submissions", "got_past", "moved_on")]
    assert (counts, made["still_making_it"]) == (["global-max", 3, 4, 1, 1], [stuck.person_id])
    assert made["samples"][0]["code"] == GLOBAL_MAX.strip()
    assert [(s["name"], s["mistakes"]) for s in board["stuck"]] == [
        (stuck.username, ["global-max"])
    ]
    (glance,) = lab.api.get(f"{lab.course.api}/board").json()["items"]
    assert (glance["headcount"], glance["unrecognised"]) == (board["headcount"], 0)
    assert [(each["id"], each["learners"]) for each in glance["mistakes"]] == [("global-max", 3)]


def test_an_exercise_that_is_set_twice_counts_each_learner_once(lab):
    learner, again = lab.learner(GLOBAL_MAX), lab.course.assign()
    sent = learner.post(f"/exercises/softmax?task={again.id}", data={"code": GLOBAL_MAX})
    learner.get(f"{sent.url.path}/report")
    assert [(m["learners"], m["submissions"]) for m in lab.get()["mistakes"]] == [(1, 2)]


@pytest.mark.both_databases
def test_the_number_of_queries_does_not_grow_with_the_class(site, lab):
    def queries():
        seen = []

        def note(*_):
            seen.append(None)

        event.listen(site.service.database.engine, "before_cursor_execute", note)
        for path in (lab.path, f"{lab.course.pages}/board"):
            lab.instructor.get(path).raise_for_status()
        event.remove(site.service.database.engine, "before_cursor_execute", note)
        return len(seen)

    lab.learner(GLOBAL_MAX)
    few = min(queries(), queries())
    lab.learner(AVERAGED, BASE_TWO)
    lab.learner(RESPELT, GLOBAL_MAX, BROKEN)
    assert min(queries(), queries()) == few


def test_a_named_group_gets_the_feedback_everywhere_past_and_future(lab):
    lab.learner(BASE_TWO, BASE_TWO, BASE_TWO)
    earlier, _ = lab.learner(AVERAGED), lab.learner(RESPELT)
    groups = lab.get("/groups")["items"]
    assert [(group["learners"], len(group["samples"])) for group in groups] == [(2, 2), (1, 1)]
    assert groups[0]["samples"][0]["example"]["arguments"]
    marks = lab.api.get(f"{lab.course.api}/gradebook.csv").text

    assert lab.name().json()["mistake"] == ID
    assert lab.api.get(f"{lab.course.api}/gradebook.csv").text == marks
    later = lab.learner(RESPELT)
    (sample,) = lab.get()["mistakes"][0]["samples"]
    work = next(
        p for p in lab.instructor.get(lab.path).text.split('"') if sample["submission_id"] in p
    )
    pages = [
        earlier.get(earlier.reports[0]),
        later.get(later.reports[0]),
        earlier.get("/exercises/softmax"),
        earlier.get("/exercises/softmax/history"),
        earlier.get("/progress"),
        earlier.post("/exercises/softmax/runs", json={"code": AVERAGED}),
        lab.instructor.get(work),
    ]
    assert [page.url.path for page in pages if WORDS["title"]["tr"] not in page.text] == []
    assert [(m["id"], m["learners"]) for m in lab.get()["mistakes"]] == [(ID, 3)]
    assert len(lab.get("/groups")["items"]) == 1
    listed = lab.api.get(f"{lab.course.api}/submissions", params={"mistake": ID}).json()["items"]
    details = [lab.api.get(f"{lab.course.api}/submissions/{each['id']}").json() for each in listed]
    assert [each["report"]["mistakes"][0]["id"] for each in details] == [ID] * 3


@pytest.mark.both_databases
def test_a_name_never_reaches_another_course_or_the_public(site, lab, new_lab, learner, api):
    both, other = lab.learner(AVERAGED), new_lab()
    theirs = other.course.assign()
    with site.service.database.write() as session:
        session.add(Member(course_id=other.course.id, person_id=both.person_id))
    lab.name().raise_for_status()
    sent = both.post(f"/exercises/softmax?task={theirs.id}", data={"code": AVERAGED})
    reports = [both.get(f"{sent.url.path}/report"), learner.get(lab.send(learner, AVERAGED))]
    assert all("gets wrong" in each.text and "Toplama böl" not in each.text for each in reports)
    assert api.submit(AVERAGED).json()["report"]["mistakes"] == []
    for lists in ("/api/v1", other.course.api):
        assert api.get(f"{lists}/submissions", params={"mistake": ID}).json()["items"] == []
    assert (other.get()["mistakes"], len(other.get("/groups")["items"])) == ([], 1)


@pytest.mark.both_databases
def test_a_group_can_join_a_mistake_be_reworded_and_be_taken_back(lab):
    learner = lab.learner(GLOBAL_MAX, AVERAGED)
    behaviour = lab.largest()
    lab.name({"mistake": "global-max"}).raise_for_status()
    assert [(m["learners"], m["submissions"]) for m in lab.get()["mistakes"]] == [(1, 2)]
    assert "One maximum for the whole array" in learner.get(learner.reports[1]).text
    assert lab.name(behaviour=behaviour).status_code == 409
    assert lab.api.put(f"/api/v1{lab.path}/mistakes/global-max", json=WORDS).status_code == 409
    question = lab.instructor.post(f"{lab.path}/groups/{behaviour}/undo")
    assert asked(question)[0].startswith("A group will be taken out of “One maximum")
    go_ahead(lab.instructor, question, {})

    clashing = {"title": {"en": "Global max"}, "explanation": {"en": "First words."}}
    assert lab.name(clashing).json()["mistake"] == "global-max-2"
    form = {"title_en": "<b>Mean</b>", "explanation_en": "Better <script>words</script>"}
    lab.instructor.post(f"{lab.path}/mistakes/global-max-2", data=form).raise_for_status()
    report = learner.get(learner.reports[1]).text
    assert "&lt;b&gt;Mean" in report
    assert "<script>words" not in report


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "form",
    [
        {"title_en": "Kept"},
        {"title_en": "Kept", "explanation_tr": "Başlıksız"},
        {"title_en": "Kept", "explanation_en": r"$\frac{1$"},
        {"title_en": "Kept", "explanation_en": "a\0b"},
        {"title_en": "Kept", "explanation_en": "x" * 4001},
    ],
)
def test_bad_words_are_refused_and_handed_back(lab, form):
    lab.learner(AVERAGED)
    page = lab.instructor.post(f"{lab.path}/groups/{lab.largest()}", data=form)
    assert (page.status_code, 'value="Kept"' in page.text) == (422, True)
    assert lab.get()["mistakes"] == []


def test_a_courses_own_exercise_keeps_the_group_in_its_draft(site, new_lab, grader):
    lab = new_lab()
    with site.service.database.write() as session:
        draft = drafts.start(session, lab.course.id, "", "softmax", ["en"])
        make_current(session, Exercise.from_files(draft.slug, draft.files), lab.course.id)
    lab.slug = draft.slug
    lab.course.assign(draft.slug)
    lab.learner(AVERAGED)
    behaviour = lab.largest()

    def files():
        with site.service.database.read() as session:
            return drafts.find(session, lab.course.id, lab.slug).files

    lab.name().raise_for_status()
    added = {f"mistakes/{ID}.{ending}" for ending in ("toml", "en.md", "tr.md")}
    assert files().keys() - draft.files.keys() == added
    verdict = grader.grade(Exercise.from_files(lab.slug, files()), RESPELT)
    assert [finding.id for finding in verdict.mistakes] == [ID]
    lab.api.delete(f"/api/v1{lab.path}/groups/{behaviour}").raise_for_status()
    assert files() == draft.files


def test_a_projector_shows_no_name_even_from_a_comment(lab):
    lab.learner(RESPELT, RESPELT, RESPELT, name="Grace Hopper")
    for query, shown in (("", True), ("?projector=1", False)):
        page = lab.instructor.get(lab.path + query).text
        assert ("Hopper" in page, "Lovelace" in page, "mean" in page) == (shown, shown, True)


def test_the_board_updates_around_what_is_being_typed(site, lab, new_page):
    learner = lab.learner(AVERAGED)
    page = new_page(site, lab.instructor, viewport=PHONE)
    page.goto(lab.path)
    group = page.locator(f"#group-{lab.largest()}")
    group.get_by_text("Name this group").click()
    group.locator("[name=title_en]").fill("Mean for sum")
    group.locator("[name=explanation_en]").press_sequentially("Divide by")

    lab.learner(BASE_TWO)
    lab.learner(GLOBAL_MAX, BASE_TWO)
    expect(page.locator("#groups .tally-total")).to_have_text(["2 made it", "1 made it"])
    expect(page.locator("#mistake-global-max")).to_be_visible()
    page.keyboard.type(" the sum.")
    assert_accessible(page)
    button(group, "Give this feedback").click()
    expect(page.locator("#mistake-mean-for-sum .notice")).to_be_visible()
    assert "Divide by the sum." in learner.get(learner.reports[0]).text
