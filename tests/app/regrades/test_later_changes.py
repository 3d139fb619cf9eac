"""What changes after a preview was made: an assignment is deleted, or a grade."""

import pytest

from app.models.submissions import Submission
from tests.app.assignments.filling import asked, form_in
from tests.app.regrades.test_regrades import applied, course, settled, start  # noqa: F401


@pytest.mark.both_databases
@pytest.mark.parametrize("is_applied", [False, True])
def test_a_regrade_leaves_out_the_work_of_a_deleted_assignment(course, api, is_applied):  # noqa: F811
    address = start(api, course)
    (applied if is_applied else settled)(api, address)
    gone = f"{course.api}/assignments/{course.task.assignment_id}"
    assert api.delete(gone, params={"discard_grades": True}).status_code == 204

    page = course.join("instructor").get(f"{course.pages}/exercises/{course.slug}/regrade")
    assert page.status_code == 200 and "No longer in an assignment" in page.text
    assert api.get(f"{address}/results").json()["items"] == []
    assert [settled(api, address)[name] for name in ("total", "unassigned")] == [0, 2]
    if not is_applied:
        assert applied(api, address)["stage"] == "applied"
        with course.site.service.database.read() as session:
            assert session.get(Submission, course.adas).status == "failed"


def test_a_grade_that_the_page_did_not_show_falling_is_asked_about(course, api):  # noqa: F811
    record = f"{course.api}/grades/{course.task.id}/{course.can.person_id}/overrides"
    api.post(record, json={"points": 10, "comment": "Kept"})
    id = settled(api, start(api, course))["id"]
    staff, page = course.join("instructor"), f"{course.pages}/exercises/{course.slug}/regrade"
    stale = form_in(staff, page, f"/{id}")
    api.post(record, json={"points": None})
    assert "grade will now fall: 1." in asked(stale.send(action="apply"))[0]
    assert asked(form_in(staff, page, f"/{id}").send(action="apply")) == []
