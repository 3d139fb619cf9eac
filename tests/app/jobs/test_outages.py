"""Work waits out a full disk, or a sandbox that is away. tests/failures kills a real one."""

import pytest
from sqlalchemy.exc import OperationalError

from app.jobs import troubles
from sandbox.errors import SandboxDown

pytestmark = pytest.mark.both_databases


def test_no_outage_is_long_enough_to_close_a_submission(site, api, monkeypatch):
    monkeypatch.setattr(troubles, "MAX_ERRORS", 2)
    full = OperationalError("INSERT", None, OSError("database or disk is full"))
    site.grader.faults += [SandboxDown("no engine answers")] * 3 + [full] * 3
    assert api.submit().json()["report"]["passed"]
