"""Lets requests wait for a job, holding no thread and no database connection."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sqlalchemy.orm import Session

from app.core.database import Database


class Waiters:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._alarms: defaultdict[str, set[Callable[[], object]]] = defaultdict(set)
        self._lock = threading.Lock()
        self._closed = False

    async def wait(
        self,
        topic: str,
        done: Callable[[Session], object],
        seconds: float,
        is_too_early: Callable[[], bool] = lambda: False,
    ) -> None:
        """`done` is asked at least once, and once more each time the topic is woken.

        If it is too early, the first asking waits until the topic is woken or time is up.
        """
        deadline, woken = time.monotonic() + seconds, asyncio.Event()
        alarm = partial(asyncio.get_running_loop().call_soon_threadsafe, woken.set)
        # Listening starts before the first look, so nothing can happen unseen between the two.
        with self._lock:
            self._alarms[topic].add(alarm)
        try:
            if not self._closed and is_too_early():
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), seconds)
                woken.clear()
            while not await asyncio.to_thread(self._look, done) and not self._closed:
                await asyncio.wait_for(woken.wait(), deadline - time.monotonic())
                woken.clear()
        except TimeoutError:
            pass
        finally:
            with self._lock:
                self._alarms[topic].discard(alarm)
                if not self._alarms[topic]:
                    del self._alarms[topic]

    def wake(self, topic: str | None = None) -> None:
        """Has the topic's waiters, or all of them, look again. Any thread may call it."""
        with self._lock:
            for name in self._alarms if topic is None else self._alarms.keys() & {topic}:
                for alarm in self._alarms[name]:
                    alarm()

    def close(self) -> None:
        self._closed = True
        self.wake()

    def _look(self, done: Callable[[Session], object]) -> bool:
        with self._database.read() as session:
            return bool(done(session))
