import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from app.catalogue import Catalogue
from app.database import open_database
from app.dispatcher import LocalDispatcher
from app.jobs import Job
from app.settings import Settings
from tests.app.sites import eventually


@pytest.fixture
def dispatching(tmp_path):
    """Gives `enqueue(lane, key)`, the keys as their work starts, and the event that ends it."""

    @contextmanager
    def start(slots, outcomes=()):
        started, go, outcomes = [], threading.Event(), list(outcomes)

        def work(context, key):
            started.append(key)
            go.wait(30)
            outcome = outcomes.pop(0) if outcomes else None
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

        def enqueue(lane, key, commit=True):
            with database.write() as session:
                dispatcher.enqueue(session, Job(lane, lane, work, list), key)
                if not commit:
                    session.rollback()

        settings = Settings(data_dir=tmp_path, database_url=None)
        with open_database(settings) as database:
            dispatcher = LocalDispatcher(
                database, Catalogue(), SimpleNamespace(slots=slots), settings
            )
            with closing(dispatcher):
                try:
                    yield enqueue, started, go
                finally:
                    go.set()

    return start


def test_live_work_goes_first(dispatching):
    with dispatching(slots=1) as (enqueue, started, go):
        enqueue("live", "first")
        eventually(lambda: started)
        enqueue("spare", "regrade")
        enqueue("live", "second")
        enqueue("live", "never committed", commit=False)
        go.set()
        eventually(lambda: "regrade" in started)
    assert started == ["first", "second", "regrade"]


def test_spare_work_leaves_half_the_slots(dispatching):
    with dispatching(slots=5) as (enqueue, started, _):
        for key in "abcd":
            enqueue("spare", key)
        eventually(lambda: len(started) >= 2)
        enqueue("live", "e")
        eventually(lambda: "e" in started)
        assert sorted(started) == ["a", "b", "e"]


def test_a_job_asked_for_while_it_runs_runs_once_more(dispatching):
    with dispatching(slots=2) as (enqueue, started, go):
        enqueue("live", "a")
        eventually(lambda: started)
        enqueue("live", "a")
        enqueue("live", "a")
        assert started == ["a"]
        go.set()
        eventually(lambda: started == ["a", "a"])


def test_a_job_that_raises_or_asks_for_more_runs_again(dispatching):
    with dispatching(slots=1, outcomes=[OSError(), 0.01]) as (enqueue, started, go):
        go.set()
        enqueue("network", "a")
        eventually(lambda: started == ["a"] * 3)
