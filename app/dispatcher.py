"""Runs jobs on this process's own threads.

It keeps nothing that matters: whatever is pending when the process ends is found again at the next
start.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count

from sqlalchemy import event
from sqlalchemy.orm import Session

from app.catalogue import Catalogue
from app.database import Database
from app.jobs import LANES, Context, Job, Lane, Load, all_jobs, pause_seconds, places
from app.settings import Settings
from app.waiting import Waiters
from grader.grading import Grader

log = logging.getLogger(__name__)


@dataclass(order=True)
class _Turn:
    rank: int
    arrival: int
    job: Job = field(compare=False)
    key: str = field(compare=False)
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
        self._places = places(grader.slots)
        self._changed = threading.Condition()
        self._arrivals = count()
        self._ready: dict[Lane, list[_Turn]] = {lane: [] for lane in LANES}
        self._ready_topics: set[str] = set()
        self._delayed: dict[str, tuple[float, _Turn]] = {}
        self._running: dict[str, bool] = {}
        """By topic, whether it was asked for again meanwhile."""
        self._busy: Counter[Lane] = Counter()
        self._stopping = False
        with database.read() as session:
            for job in all_jobs().values():
                for key in job.pending(session):
                    self._add(job, str(key), 0)
        lanes = [("live", "spare")] * grader.slots + [("network",)] * self._places["network"]
        self._threads = [threading.Thread(target=self._serve, args=own) for own in lanes]
        for thread in self._threads:
            thread.start()

    def enqueue(self, session: Session, job: Job, key: str | int, rank: int = 0) -> None:
        event.listen(session, "after_commit", lambda _: self._add(job, str(key), rank), once=True)

    async def wait(
        self, job: Job, key: str | int, done: Callable[[Session], object], seconds: float
    ) -> None:
        await self._waiters.wait(job.topic(key), done, seconds)

    def load(self) -> Load:
        with self._changed:
            waiting = {lane: len(self._ready[lane]) for lane in LANES}
            return Load(waiting, {lane: self._busy[lane] for lane in LANES}, workers=1)

    def close(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        self._waiters.close()

    def _add(self, job: Job, key: str, rank: int) -> None:
        with self._changed:
            self._make_ready(_Turn(rank, 0, job, key))
            self._changed.notify_all()

    def _make_ready(self, turn: _Turn) -> None:
        self._delayed.pop(turn.topic, None)
        if turn.topic in self._running:
            self._running[turn.topic] = True
        elif turn.topic not in self._ready_topics:
            turn.arrival = next(self._arrivals)
            self._ready_topics.add(turn.topic)
            heappush(self._ready[turn.job.lane], turn)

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
                self._busy[turn.job.lane] -= 1
                if self._running.pop(turn.topic):
                    again_seconds = 0
                if again_seconds is not None:
                    self._delayed[turn.topic] = time.monotonic() + again_seconds, turn
                    self._changed.notify_all()

    def _take(self, lanes: tuple[Lane, ...]) -> _Turn | None:
        with self._changed:
            while not self._stopping:
                now = time.monotonic()
                for due, turn in list(self._delayed.values()):
                    if due <= now:
                        self._make_ready(turn)
                        self._changed.notify_all()
                for lane in lanes:
                    if self._ready[lane] and self._busy[lane] < self._places[lane]:
                        turn = heappop(self._ready[lane])
                        self._ready_topics.remove(turn.topic)
                        self._running[turn.topic] = False
                        self._busy[lane] += 1
                        if lane == "live" and self._ready["spare"]:
                            self._changed.notify_all()  # This thread may have left a spare place.
                        return turn
                self._changed.wait(
                    min((due - now for due, _ in self._delayed.values()), default=None)
                )
            return None
