"""Work waits out a sandbox that is away, on either database. tests/failures kills a real one."""

import pytest

from app.submissions.grading import MAX_STARTS
from sandbox.errors import SandboxDown

pytestmark = pytest.mark.both_databases


def test_no_outage_is_long_enough_to_close_a_submission(site, api):
    site.grader.faults += [SandboxDown("no engine answers")] * (MAX_STARTS + 1)
    assert api.submit().json()["report"]["passed"]
