"""Runs jobs on this process's own threads.

It keeps nothing that matters: whatever is pending when the process ends is found again at the next
start.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import event
from sqlalchemy.orm import Session

from app.catalogue import Catalogue
from app.database import Database
from app.jobs import Context, Job, Load, all_jobs, pause_seconds
from app.settings import Settings
from app.shares import LANES, NETWORK_PLACES, SANDBOXED, Lane, Owner, Shares
from app.waiting import Waiters
from grader.grading import Grader

log = logging.getLogger(__name__)


@dataclass
class _Turn:
    job: Job
    key: str
    owner: Owner
    failures: int = 0

    @property
    def topic(self) -> str:
        return self.job.topic(self.key)


class LocalDispatcher:
    def __init__(
        self, database: Database, catalogue: Catalogue, grader: Grader, settings: Settings
    ) -> None:
        self._context = Context(database, catalogue, grader, self, settings)
        self._waiters = Waiters(database)
        self._shares = Shares(grader.slots)
        self._changed = threading.Condition()
        self._lines: dict[Lane, dict[Owner, deque[_Turn]]] = {lane: {} for lane in LANES}
        self._ready_topics: set[str] = set()
        self._delayed: dict[str, tuple[float, _Turn]] = {}
        self._running: dict[str, bool] = {}
        """By topic, whether it was asked for again meanwhile."""
        self._stopping = False
        with database.read() as session:
            for job in all_jobs().values():
                for key in [str(key) for key in job.pending(session)]:
                    self._add(_Turn(job, key, job.owner(session, key)))
        lanes = [SANDBOXED] * grader.slots + [("network",)] * NETWORK_PLACES
        self._threads = [threading.Thread(target=self._serve, args=own) for own in lanes]
        for thread in self._threads:
            thread.start()

    def enqueue(self, session: Session, job: Job, key: str | int) -> None:
        turn = _Turn(job, str(key), job.owner(session, str(key)))
        event.listen(session, "after_commit", lambda _: self._add(turn), once=True)

    async def wait(
        self, job: Job, key: str | int, done: Callable[[Session], object], seconds: float
    ) -> None:
        await self._waiters.wait(job.topic(key), done, seconds)

    def load(self) -> Load:
        with self._changed:
            waiting = {lane: sum(map(len, self._lines[lane].values())) for lane in LANES}
            return Load(waiting, {lane: self._shares.running[lane] for lane in LANES}, workers=1)

    def close(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        self._waiters.close()

    def _add(self, turn: _Turn) -> None:
        with self._changed:
            self._make_ready(turn)
            self._changed.notify_all()

    def _make_ready(self, turn: _Turn) -> None:
        self._delayed.pop(turn.topic, None)
        if turn.topic in self._running:
            self._running[turn.topic] = True
        elif turn.topic not in self._ready_topics:
            self._ready_topics.add(turn.topic)
            self._lines[turn.job.lane].setdefault(turn.owner, deque()).append(turn)

    def _serve(self, *lanes: Lane) -> None:
        while turn := self._take(lanes):
            try:
                again_seconds = turn.job.work(self._context, turn.key)
                turn.failures = 0
            except Exception:  # The disk may be full for a while; the work must not be dropped.
                log.exception("%s failed; trying again", turn.topic)
                again_seconds = pause_seconds(turn.failures)
                turn.failures += 1
            self._waiters.wake(turn.topic)
            with self._changed:
                self._shares.finish(turn.job.lane, turn.owner)
                if self._running.pop(turn.topic):
                    again_seconds = 0
                if again_seconds is not None:
                    self._delayed[turn.topic] = time.monotonic() + again_seconds, turn
                    self._changed.notify_all()

    def _take(self, lanes: tuple[Lane, ...]) -> _Turn | None:
        with self._changed:
            while not self._stopping:
                now = time.monotonic()
                for due, delayed in list(self._delayed.values()):
                    if due <= now:
                        self._make_ready(delayed)
                        self._changed.notify_all()
                if turn := self._next(lanes):
                    self._start(turn)
                    if self._next(lanes):  # The end of one job can let several start.
                        self._changed.notify_all()
                    return turn
                self._changed.wait(
                    min((due - now for due, _ in self._delayed.values()), default=None)
                )
            return None

    def _next(self, lanes: tuple[Lane, ...]) -> _Turn | None:
        sated = self._shares.sated()
        lines = (self._lines[lane] for lane in self._shares.open_lanes() if lane in lanes)
        heads = (turns[0] for line in lines for owner, turns in line.items() if owner not in sated)
        return next(heads, None)

    def _start(self, turn: _Turn) -> None:
        line = self._lines[turn.job.lane]
        turns = line.pop(turn.owner)
        turns.popleft()
        if turns:
            line[turn.owner] = turns  # At the back.
        self._ready_topics.remove(turn.topic)
        self._running[turn.topic] = False
        self._shares.start(turn.job.lane, turn.owner)
