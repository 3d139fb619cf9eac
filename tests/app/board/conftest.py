from contextlib import ExitStack

import pytest

from tests.app.board.courses_own import Own


@pytest.fixture
def new_own(site):
    with ExitStack() as stack:
        yield lambda changes=None: Own(site, stack, changes)


@pytest.fixture
def own(new_own):
    return new_own()
