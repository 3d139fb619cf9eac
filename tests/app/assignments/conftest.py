import pytest

from tests.app.assignments.homework import Homework


@pytest.fixture
def homework(site, api):
    return Homework(site, api)
