import pytest

from app.service import JOBS
from app.submissions.drawing import draw_pages
from tests.app.browsing import browser, new_page  # noqa: F401
from tests.app.sites import ILLUSTRATED, eventually, serving


@pytest.fixture(scope="session")
def shared_site(grader, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data"), grader) as site:
        yield site


@pytest.fixture
def site(shared_site):
    """One server for many tests. Each has its own token or account, and an empty queue."""
    yield shared_site
    # A job or a fault that is left over would meet the next test's faults or jobs.
    sandboxed = [job for job in JOBS if job.lane != "network"]
    eventually(lambda: not any(map(shared_site.pending, sandboxed)))
    shared_site.grader.faults.clear()


@pytest.fixture(scope="session")
def illustrated_site(grader, tmp_path_factory):
    """With slots enough for a learner to be graded while their last report is drawn."""
    with serving(tmp_path_factory.mktemp("data"), grader, [ILLUSTRATED], slots=4) as site:
        eventually(lambda: not site.pending(draw_pages))
        yield site


@pytest.fixture
def api(site):
    with site.api() as client:
        yield client


@pytest.fixture
def visitor(site):
    with site.visitor() as client:
        yield client


@pytest.fixture
def learner(site):
    with site.learner() as client:
        yield client
