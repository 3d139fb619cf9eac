import os

import pytest


def need(condition, reason):
    """Skips a test that this machine cannot run. CI must run them all."""
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
