import pytest

from tests.app.lti.platform import running


@pytest.fixture(params=["moodle", "canvas"])
def lms(request):
    """Each of the two platforms in turn, with no tool installed yet."""
    with running(request.param) as platform:
        yield platform


@pytest.fixture
def moodle():
    with running("moodle") as platform:
        yield platform


@pytest.fixture
def canvas():
    with running("canvas") as platform:
        yield platform
