"""Takes jobs from the shared queue and runs them, until it is closed."""

import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any

import procrastinate
import procrastinate.worker
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from app.catalogue import Catalogue
from app.database import Database
from app.jobs import Context, Job, Lane, all_jobs, pause_seconds, places
from app.settings import Settings
from app.shared_queue import STALLED_SECONDS, TASK, SharedDispatcher, conninfo
from grader.grading import Grader
from sandbox.errors import SandboxDown

HEARTBEAT_SECONDS = 2
# Failures are retried here for a while, and after that through the queue.
TRIES_IN_HAND = 3
BEATS_BETWEEN_SEARCHES = 30
SIGN_OF_LIFE = "worker.alive"

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        database: Database,
        catalogue: Catalogue,
        grader: Grader,
        dispatcher: SharedDispatcher,
        settings: Settings,
    ) -> None:
        self._context = Context(database, catalogue, grader, dispatcher, settings)
        self._dispatcher = dispatcher
        self._jobs = all_jobs()  # Its imports would stall the event loop.
        self._places = places(grader.slots)
        self._threads = ThreadPoolExecutor(sum(self._places.values()), "job")
        self._finished: list[int] = []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._main()), name="worker")
        self._thread.start()

    def close(self) -> None:
        """Finishes the jobs under way."""
        self._stopping.set()
        self._thread.join()
        self._threads.shutdown()

    async def _main(self) -> None:
        # Procrastinate's workers end when the database goes away, so they are started again.
        while not self._stopping.is_set():
            try:
                await self._serve()
            except Exception as error:
                log.warning("The worker lost the queue: %s", type(error).__name__)
                await asyncio.to_thread(self._stopping.wait, 1)

    async def _serve(self) -> None:
        where = conninfo(self._context.database)
        connector = procrastinate.PsycopgConnector(
            conninfo=where, min_size=1, max_size=4, timeout=5
        )
        queue = procrastinate.App(connector=connector)
        queue.task(name=TASK, pass_context=True)(self._take)
        async with queue.open_async():
            lanes = [self._lane(queue, lane) for lane in self._places]
            keeper = asyncio.create_task(self._look_after(queue))
            tasks = [keeper, *(asyncio.create_task(lane.run()) for lane in lanes)]
            done, running = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            # A task that is just connecting can miss being told, and would be waited for for ever.
            while running:
                keeper.cancel()
                for lane in lanes:
                    lane.stop()
                _, running = await asyncio.wait(running, timeout=1)
            await asyncio.gather(*tasks, return_exceptions=True)
            done.pop().result()

    def _lane(self, queue: procrastinate.App, lane: Lane) -> Any:  # Its methods have no types.
        return procrastinate.worker.Worker(
            queue,
            queues=[lane],
            concurrency=self._places[lane],
            delete_jobs="always",
            fetch_job_polling_interval=1,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
            install_signal_handlers=False,
        )

    async def _take(self, taken: procrastinate.JobContext, name: str, key: str) -> None:
        await asyncio.wrap_future(self._threads.submit(self._run, self._jobs[name], key))
        self._finished.append(taken.job.id or 0)

    def _run(self, job: Job, key: str) -> None:
        """If even this fails, `_find_lost_work` enqueues the job again."""
        again_seconds = self._work(job, key)
        while True:
            try:
                return self._dispatcher.ran(job, key, again_seconds)
            except OperationalError:  # The database is away, and someone may be waiting to hear.
                if self._stopping.wait(1):
                    raise

    def _work(self, job: Job, key: str) -> float | None:
        for failures in range(TRIES_IN_HAND):
            try:
                while job.lane == "spare" and self._dispatcher.load().waiting["live"]:
                    if self._stopping.wait(0.5):
                        return 0
                return job.work(self._context, key)
            except SandboxDown:
                break
            except Exception:
                log.exception("%s failed; trying again", job.topic(key))
                self._stopping.wait(pause_seconds(failures))
        return pause_seconds(TRIES_IN_HAND)

    async def _look_after(self, queue: procrastinate.App) -> None:
        jobs = queue.job_manager
        for beat in count():
            for stalled in await jobs.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS):
                with suppress(procrastinate.exceptions.ConnectorException):  # Another was quicker.
                    await jobs.retry_job(stalled)
                    log.warning("A worker has gone silent, so job %s is queued again", stalled.id)
            if beat % BEATS_BETWEEN_SEARCHES == 0:
                await asyncio.to_thread(self._find_lost_work)
            self._show_life()
            finished = self._finished[:]
            if await asyncio.to_thread(self._stopping.wait, HEARTBEAT_SECONDS):
                return
            if finished:
                await asyncio.to_thread(self._forget, finished)

    def _show_life(self) -> None:
        """A worker has no port, so a health check looks at this file's age."""
        if not self._context.grader.sandbox.is_down:
            with suppress(OSError):  # A worker need not have a data folder.
                (self._context.settings.data_dir / SIGN_OF_LIFE).touch()

    def _forget(self, finished: list[int]) -> None:
        """A job whose end was lost with a connection would hold its lock for ever."""
        with self._context.database.write() as session:
            session.execute(_DELETE, {"ids": finished})
        del self._finished[: len(finished)]

    def _find_lost_work(self) -> None:
        """Enqueues the rows that need a job and have none, as after a restore."""
        with self._context.database.write() as session:
            if not session.scalar(_ONE_AT_A_TIME):
                return
            pending = [
                (job, str(key)) for job in self._jobs.values() for key in job.pending(session)
            ]
            queued = {tuple(row) for row in session.execute(_QUEUED)}
            for job, key in pending:
                if (job.name, key) not in queued:
                    self._dispatcher.enqueue(session, job, key)


_DELETE = text("DELETE FROM procrastinate_jobs WHERE id = ANY(:ids) AND status = 'doing'")
_ONE_AT_A_TIME = text("SELECT pg_try_advisory_xact_lock(hashtext('ndkata lost work'))")
_QUEUED = text("SELECT args->>'name', args->>'key' FROM procrastinate_jobs")
