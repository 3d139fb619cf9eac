"""Runs jobs on this process's own threads.

It keeps nothing that matters: whatever is pending when the process ends is found again at the next
start.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import event
from sqlalchemy.orm import Session

from app.core.database import Database
from app.jobs import Context, Job, Load
from app.jobs.shares import LANES, NETWORK_PLACES, SANDBOXED, Lane, Owner, Shares
from app.jobs.turns import Turn
from app.jobs.waiting import Waiters


class LocalDispatcher:
    def __init__(self, database: Database) -> None:
        self._waiters = Waiters(database)
        self._threads: list[threading.Thread] = []
        self._changed = threading.Condition()
        self._lines: dict[Lane, dict[Owner, deque[Turn]]] = {lane: {} for lane in LANES}
        self._ready_topics: set[str] = set()
        self._delayed: dict[str, tuple[float, Turn]] = {}
        self._running: dict[str, bool] = {}
        """By topic, whether it was asked for again meanwhile."""
        self._stopping = False

    def start(self, jobs: Sequence[Job], context: Context) -> None:
        """Takes up what is pending. It comes after `__init__`, since the context holds `self`."""
        self._context = context
        self._shares = Shares(context.grader.slots)
        with context.database.read() as session:
            for job in jobs:
                for key in [str(key) for key in job.pending(session)]:
                    self._add(Turn(job, key, job.owner(session, key), is_suspect=True))
        lanes = [SANDBOXED] * context.grader.slots + [("network",)] * NETWORK_PLACES
        self._threads = [threading.Thread(target=self._serve, args=own) for own in lanes]
        for thread in self._threads:
            thread.start()

    def enqueue(self, session: Session, job: Job, key: str | int) -> None:
        turn = Turn(job, str(key), job.owner(session, str(key)))
        event.listen(session, "after_commit", lambda _: self._add(turn), once=True)

    async def wait(
        self,
        job: Job,
        key: str | int,
        done: Callable[[Session], object],
        seconds: float,
        is_new: bool = False,
    ) -> None:
        topic = job.topic(key)
        await self._waiters.wait(topic, done, seconds, lambda: is_new and self._has(topic))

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

    def _has(self, topic: str) -> bool:
        with self._changed:
            return topic in self._ready_topics or topic in self._running

    def _add(self, turn: Turn) -> None:
        with self._changed:
            self._make_ready(turn)
            self._changed.notify_all()

    def _make_ready(self, turn: Turn) -> None:
        self._delayed.pop(turn.topic, None)
        if turn.topic in self._running:
            self._running[turn.topic] = True
        elif turn.topic not in self._ready_topics:
            self._ready_topics.add(turn.topic)
            self._lines[turn.job.lane].setdefault(turn.owner, deque()).append(turn)

    def _serve(self, *lanes: Lane) -> None:
        while turn := self._take(lanes):
            following = turn.run(self._context)
            with self._changed:
                self._shares.finish(turn.job.lane, turn.owner)
                if self._running.pop(turn.topic):
                    following = replace(following or turn, after_seconds=0)
                if following:
                    due = time.monotonic() + following.after_seconds
                    self._delayed[turn.topic] = due, following
                    self._changed.notify_all()
            # After `_has` has turned false, so that whoever found it true is woken.
            self._waiters.wake(turn.topic)

    def _take(self, lanes: tuple[Lane, ...]) -> Turn | None:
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

    def _next(self, lanes: tuple[Lane, ...]) -> Turn | None:
        sated = self._shares.sated()
        lines = (self._lines[lane] for lane in self._shares.open_lanes() if lane in lanes)
        heads = (turns[0] for line in lines for owner, turns in line.items() if owner not in sated)
        return next(heads, None)

    def _start(self, turn: Turn) -> None:
        line = self._lines[turn.job.lane]
        turns = line.pop(turn.owner)
        turns.popleft()
        if turns:
            line[turn.owner] = turns  # At the back.
        self._ready_topics.remove(turn.topic)
        self._running[turn.topic] = False
        self._shares.start(turn.job.lane, turn.owner)
