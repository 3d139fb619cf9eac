"""What Moodle's and Canvas's imports match people on."""

from tests.app.classes import Class
from tests.app.lti.linked import linked_at
from tests.app.lti.platform import running
from tests.app.marking import in_file


def table(api, path, format):
    header, *rows = in_file(api.get(f"{path}/gradebook.csv?format={format}"))
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_registered_courses_moodle_file_has_moodles_user_ids(site):
    with running("moodle") as moodle, linked_at(site, moodle) as linked:
        linked.joined("instructor", "Veli Can")
        ada = linked.joined(name="Ada Kaya")
        Class(site, linked.id).join(name="Su Ak").close()
        rows = table(linked.api, linked.path, "moodle")
    assert [row["User ID"] for row in rows] == [ada.sub, "missing: Su Ak"]


def test_no_row_can_be_taken_for_another_persons(site, api):
    course = Class.at(site)
    course.join(name="Ada Kaya", student_id="1001").close()
    for _ in range(2):
        course.join(name="Su Ak").close()
    moodle = table(api, course.api, "moodle")
    assert [row["ID number"] for row in moodle] == ["1001", "missing: Su Ak", "missing: Su Ak"]
    assert "User ID" not in moodle[0] and moodle[0]["Username"] == ""
    ada, one, other = (row["Student"] for row in table(api, course.api, "canvas")[1:])
    assert ada == "Kaya, Ada" and one != other and "Ak, Su" not in (one, other)
