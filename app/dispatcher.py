"""Runs gradings in this process, and wakes the requests that wait for them.

Runs, drawings and chores use what gradings leave: they start only on a slot that no grading wants.
Runs never hold more than half the slots, and nor do the other two together.

It keeps nothing that matters: the submission's row is the truth, and whatever is unfinished when
the process ends is dispatched again at the next start.
"""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, repeat

from app.errors import N_, Refusal
from grader.exercise import Exercise
from grader.verdict import Run, Verdict

log = logging.getLogger(__name__)

Chore = Callable[[], object]

MAX_RUNS_A_PERSON = 2
MAX_RUNS = 200
RUN_WAIT_SECONDS = 60


class Dispatcher:
    def __init__(
        self,
        grade: Callable[[str], Verdict | None],
        draw: Callable[[str], None],
        slots: int,
        run: Callable[[Exercise, str, str | None], Run],
    ) -> None:
        """`grade` tries a submission once, and gives its verdict if it now has one."""
        self._grade, self._draw, self._slots = grade, draw, slots
        self._grading_threads = ThreadPoolExecutor(slots, "grading")
        self._spare_threads = ThreadPoolExecutor(max(slots // 2, 1), "spare")
        self._run = run
        self._run_threads = ThreadPoolExecutor(max(slots // 2, 1), "runs")
        self._runs_by_person: Counter[int] = Counter()
        self._gradings: dict[str, Future[None]] = {}
        self._drawings: dict[str, Future[None]] = {}
        self._spare_slots_in_use = 0
        self._changed = threading.Condition()
        self._stopping = threading.Event()

    def dispatch(self, id: str) -> None:
        """Queues a committed submission, unless it is queued already."""
        with self._changed:
            if id not in self._gradings and not self._stopping.is_set():
                self._gradings[id] = self._grading_threads.submit(self._run_grading, id)

    def dispatch_drawing(self, id: str) -> None:
        """Queues the pending figures of a graded submission, unless they are queued already."""
        with self._changed:
            if id not in self._drawings and not self._stopping.is_set():
                self._drawings[id] = self._spare_threads.submit(self._run_drawing, id)

    def dispatch_chores(self, chores: Sequence[Chore]) -> None:
        """Queues one at a time, so that a drawing never waits for them all."""
        with self._changed:
            if chores and not self._stopping.is_set():
                self._spare_threads.submit(self._run_chores, chores)

    async def run(self, person_id: int, exercise: Exercise, code: str, call: str | None) -> Run:
        """Waits for a run, without holding a thread. Raises Refusal."""
        busy = Refusal(503, "busy", N_("The grader is busy. Run it again in a moment."))
        results: list[Run] = []

        def work() -> None:
            results.append(self._run(exercise, code, call))

        def release(_: object) -> None:
            with self._changed:
                self._runs_by_person -= Counter([person_id])

        with self._changed:
            if self._runs_by_person[person_id] >= MAX_RUNS_A_PERSON:
                message = N_("Your earlier runs have not finished yet. Try again shortly.")
                raise Refusal(429, "runs-unfinished", message, headers={"Retry-After": "1"})
            if self._runs_by_person.total() >= MAX_RUNS or self._stopping.is_set():
                raise busy
            self._runs_by_person[person_id] += 1
            job = self._run_threads.submit(self._on_a_spare_slot, work)
        job.add_done_callback(release)
        await _wait(job, RUN_WAIT_SECONDS)
        if not results:
            job.cancel()
            raise busy
        if fault := results[0].fault:
            log.error("Our fault in a run of %s: %s", exercise.slug, fault)
        return results[0]

    async def wait(self, id: str, seconds: float) -> None:
        """Returns when the submission is no longer being graded, or after `seconds`."""
        await _wait(self._gradings.get(id), seconds)

    async def wait_for_drawing(self, id: str, seconds: float) -> None:
        await _wait(self._drawings.get(id), seconds)

    def close(self) -> None:
        """Finishes the work under way. The rest stays queued, and its waiters return."""
        with self._changed:
            self._stopping.set()
            self._changed.notify_all()
        self._grading_threads.shutdown(cancel_futures=True)
        self._run_threads.shutdown(cancel_futures=True)
        self._spare_threads.shutdown(cancel_futures=True)

    def _run_grading(self, id: str) -> None:
        def attempt() -> bool:
            verdict = self._grade(id)
            if verdict and verdict.figures_pending:
                self.dispatch_drawing(id)
            return verdict is not None

        self._see_through(attempt, f"grade submission {id}")
        with self._changed:
            del self._gradings[id]
            self._changed.notify_all()

    def _run_drawing(self, id: str) -> None:
        attempt = partial(self._on_a_spare_slot, partial(self._draw, id))
        self._see_through(attempt, f"draw the figures of submission {id}")
        with self._changed:
            del self._drawings[id]

    def _run_chores(self, chores: Sequence[Chore]) -> None:
        try:
            self._on_a_spare_slot(chores[0])
        except Exception:
            log.exception("Could not get an exercise ready")
        self.dispatch_chores(chores[1:])

    def _on_a_spare_slot(self, work: Chore) -> bool:
        """False if the process began to stop before a slot was spare."""
        with self._changed:
            self._changed.wait_for(lambda: self._stopping.is_set() or self._has_a_spare_slot())
            if self._stopping.is_set():
                return False
            self._spare_slots_in_use += 1
        try:
            work()
            return True
        finally:
            with self._changed:
                self._spare_slots_in_use -= 1
                self._changed.notify_all()

    def _has_a_spare_slot(self) -> bool:
        return len(self._gradings) + self._spare_slots_in_use < self._slots

    def _see_through(self, attempt: Callable[[], bool], purpose: str) -> None:
        for pause_seconds in chain((0.05, 0.5), repeat(2)):
            try:
                if attempt():
                    return
            except Exception:  # The disk may be full for a while; the work must not be dropped.
                log.exception("Could not %s; trying again", purpose)
            if self._stopping.wait(pause_seconds):
                return


async def _wait(job: Future[None] | Future[bool] | None, seconds: float) -> None:
    if job and seconds > 0:
        # Unlike `wait_for`, this leaves the job alone when time is up or the client has gone.
        await asyncio.wait([asyncio.wrap_future(job)], timeout=seconds)
