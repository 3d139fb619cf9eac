import gc
import os
import signal
from functools import cache

import pytest
from hypothesis import settings

from grader.exercise import Exercise, bundled
from grader.grading import Grader
from sandbox.errors import SandboxUnavailable
from sandbox.pool import open_sandbox
from tests.clock import clock  # noqa: F401
from tests.process_state import process_left_as_found  # noqa: F401
from tests.support import need

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# These open no database, choose their own, or look into SQLite's file.
ONE_DATABASE = (
    "accounts.py::test_the_newest_setup_link",
    "backups.py",
    "charts.py",
    "commands.py",
    "database.py",
    "demo.py",
    "fairness.py::test_on_postgresql",
    "grade_command.py",
    "operations.py::test_a_full_disk",
    "operations.py::test_a_web_process",
    "operations.py::test_on_postgresql",
    "operations.py::test_serve",
    "outbound.py",
    "shares.py",
)
# Few tests and long waits: started last, they would leave the other processes idle.
FIRST = ("tests/test_compose.py", "tests/failures", "tests/test_install.py")
# These need no browser, which would drop its requests while Compose changes the host's network.
NEXT = ("tests/exercises", "tests/grader", "tests/sandbox", "tests/app/web/test_access.py")


@cache
def why_no_kernel_sandbox():
    try:
        open_sandbox("kernel", slots=1).close()
    except SandboxUnavailable as reason:
        return str(reason)
    return None


def need_backend(name):
    if name == "docker":
        # The tests create and remove containers, so they use no engine that was not named.
        need("DOCKER_HOST" in os.environ, "set DOCKER_HOST to an engine that the tests may use")
    else:
        need(why_no_kernel_sandbox() is None, why_no_kernel_sandbox())
    return name


def pytest_configure():
    # Started in the background, we ignore Ctrl+C, and so would the servers that tests stop with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    use_docker = "DOCKER_HOST" in os.environ and why_no_kernel_sandbox()
    os.environ["NDKATA_SANDBOX"] = "docker" if use_docker else "kernel"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(g) for g in (FIRST, NEXT)])
    for item in items:
        if "browser" in item.fixturenames or item.nodeid.partition("/test_")[2].startswith(
            ONE_DATABASE
        ):
            item.add_marker("one_database")
    gc.freeze()  # Spares every later collection the walk over all that the tests import.


@pytest.fixture(scope="session", params=["kernel", "docker"])
def backend(request):
    return need_backend(request.param)


@pytest.fixture(scope="session")
def base_image():
    return os.environ.get("NDKATA_SANDBOX_BASE_IMAGE")


@pytest.fixture(scope="session")
def each_grader(backend, base_image):
    """Runs a test once on each back end."""
    with Grader(backend, slots=2, base_image=base_image) as grader:
        yield grader


@pytest.fixture(scope="session")
def grader(base_image):
    backend = need_backend(os.environ["NDKATA_SANDBOX"])
    with Grader(backend, slots=2, base_image=base_image) as grader:
        yield grader


@pytest.fixture(scope="session")
def softmax():
    return Exercise.from_folder(bundled()["softmax"])
