import pytest

from tests.app.lti.conftest import canvas, lms, moodle  # noqa: F401
from tests.app.lti.linked import linked_at


@pytest.fixture
def linked(site, lms):  # noqa: F811
    with linked_at(site, lms) as found:
        yield found


@pytest.fixture
def in_canvas(site, canvas):  # noqa: F811
    with linked_at(site, canvas) as found:
        yield found
