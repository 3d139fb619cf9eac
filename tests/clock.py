"""The time that `app` sees. Other processes, and PostgreSQL's queue, keep the real time."""

import threading
from datetime import UTC, datetime, timedelta

import pytest


class Clock:
    """It runs as usual until a test moves it, and then stands still."""

    def __init__(self):
        self._moment = None
        self._next_in_thread = {}

    def __call__(self):
        once = self._next_in_thread.pop(threading.current_thread().name, None)
        return once or self._moment or datetime.now(UTC)

    def stop(self, at=None):
        self._moment = at or self()

    def advance(self, by=timedelta(), **units):
        self.stop(self() + by + timedelta(**units))

    def show_once(self, moment, *, to_thread):
        self._next_in_thread[to_thread] = moment


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr("app.models.base.clock", clock := Clock())
    return clock
