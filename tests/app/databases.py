"""Which database a test of the service runs on.

A test runs on SQLite. One that is marked `both_databases` runs again on PostgreSQL, because what it
shows depends on the database: a lock, a race, the queue, or SQL that the two may read differently.
With NDKATA_TEST_DATABASE=postgresql every test runs on PostgreSQL, unless it is `sqlite_only`.
"""

import os

import pytest

from tests.app.sites import Site, postgres_server

VARIABLE = "NDKATA_TEST_DATABASE"
USUAL = os.environ.get(VARIABLE) or "sqlite"
MARKERS = {
    "sqlite_only": ["sqlite"],
    "postgresql_only": ["postgresql"],
    "both_databases": sorted({USUAL, "postgresql"}, reverse=True),
}


def pytest_generate_tests(metafunc):
    for marker, kinds in MARKERS.items():
        if metafunc.definition.get_closest_marker(marker):
            # An unmarked test's parameter is None, so these share its module's fixtures.
            each = [pytest.param(None if kind == USUAL else kind, id=kind) for kind in kinds]
            metafunc.parametrize("database_kind", each, indirect=True)
            return


@pytest.fixture(scope="module", autouse=True)
def database_kind(request):
    """A module's fixture that holds a database asks for this, to be made anew for each kind."""
    kind = getattr(request, "param", None) or USUAL
    if kind == "postgresql":
        postgres_server()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIABLE, kind)
        yield kind


def pytest_runtest_call(item):
    kind = item.funcargs["database_kind"]
    for name, value in item.funcargs.items():
        if isinstance(value, Site):
            assert value.service.database.engine.name == kind, f"{name} must ask for database_kind"
