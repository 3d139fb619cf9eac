from app.lti.claims import VARIABLES
from tests.app.lti.linked import linked_at
from tests.app.marking import in_file


def test_a_registered_courses_canvas_file_tells_namesakes_apart_by_canvass_id(site, canvas):
    with linked_at(site, canvas) as linked:
        linked.link.custom |= VARIABLES
        users = [linked.joined(name="Ada Kaya") for _ in range(2)]
        rows = in_file(linked.api.get(f"{linked.path}/gradebook.csv?format=canvas"))
    assert [row[:2] for row in rows[2:]] == [["Kaya, Ada", str(user.number)] for user in users]
