"""Runs gradings in this process, and wakes the requests that wait for them.

It keeps nothing that matters: the submission's row is the truth, and whatever is unfinished when
the process ends is dispatched again at the next start.
"""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, repeat

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, grade: Callable[[str], bool], slots: int) -> None:
        """`grade` tries a submission once, and says whether it has a verdict."""
        self._grade = grade
        self._threads = ThreadPoolExecutor(slots, thread_name_prefix="grading")
        self._jobs: dict[str, Future[None]] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def dispatch(self, id: str) -> None:
        """Queues a committed submission, unless it is queued already."""
        with self._lock:
            if id not in self._jobs and not self._stopping.is_set():
                self._jobs[id] = self._threads.submit(self._see_through, id)

    async def wait(self, id: str, seconds: float) -> None:
        """Returns when the submission is no longer in hand, or after `seconds`."""
        job = self._jobs.get(id)
        if job and seconds > 0:
            # Unlike `wait_for`, this leaves the job alone when time is up or the client has gone.
            await asyncio.wait([asyncio.wrap_future(job)], timeout=seconds)

    def close(self) -> None:
        """Finishes the gradings under way. The rest stay queued, and their waiters return."""
        with self._lock:
            self._stopping.set()
        self._threads.shutdown(cancel_futures=True)

    def _see_through(self, id: str) -> None:
        for pause_seconds in chain((0.05, 0.5), repeat(2)):
            if self._try(id) or self._stopping.wait(pause_seconds):
                break
        with self._lock:
            del self._jobs[id]

    def _try(self, id: str) -> bool:
        try:
            return self._grade(id)
        except Exception:  # The disk may be full for a while; the submission must not be dropped.
            log.exception("Could not grade submission %s; trying again", id)
            return False
