"""A regrade outlives the assignments and the people whose work it graded."""

import pytest

from app.models.submissions import Submission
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
