import os
import subprocess
from pathlib import Path

import pytest


def need(condition, reason):
    """Skips a test that this machine cannot run. CI must run them all."""
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def postgres_programs():
    """The folder of Debian's newest PostgreSQL server."""
    servers = Path("/usr/lib/postgresql").glob("*/bin/postgres")
    newest = max(servers, key=lambda server: float(server.parts[-3]), default=None)
    need(newest, "install Debian's postgresql")
    return newest.parent


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()
