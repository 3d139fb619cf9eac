"""Fails the test that leaves the process changed, since a later one would fail in its place."""

import logging
import os
import signal
import sys
import threading
from pathlib import Path

import pytest


def _logging_of(name):
    logger = logging.getLogger(name)
    handlers = [(each, each.level, each.formatter) for each in logger.handlers]
    return logger.level, logger.propagate, logger.disabled, handlers


def _state():
    return {
        **{f"logger {name}": _logging_of(name) for name in ("root", "app", "grader", "sandbox")},
        **{f"${name}": value for name, value in os.environ.items() if "PYTEST" not in name},
        **{each.name: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)},
        "exception hooks": (sys.excepthook, threading.excepthook, logging.raiseExceptions),
        "working directory": Path.cwd(),
    }


@pytest.fixture(autouse=True)
def process_left_as_found():
    before = _state()
    yield
    after = _state()
    # Names alone, because a variable's value may be a secret.
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    assert not changed, "later tests would inherit these; change them with monkeypatch"
