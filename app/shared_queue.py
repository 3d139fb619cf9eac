"""Hands jobs to any worker through PostgreSQL, and hears when they have run."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta

import procrastinate
import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import func, select, text
from sqlalchemy.orm import Session

from app.database import Database
from app.jobs import LANES, Job, Load
from app.models.base import now
from app.waiting import Waiters

TASK = "ndkata"
CHANNEL = "ndkata_jobs"
STALLED_SECONDS = 10
# Procrastinate runs jobs of one lock in order, so one that must wait has to rank below the rest.
AGAIN_RANK = 1000

log = logging.getLogger(__name__)


def conninfo(database: Database) -> str:
    """What the engine itself connects with. libpq would misread some passwords in its URL."""
    _, options = database.engine.dialect.create_connect_args(database.engine.url)
    options = {name: value for name, value in options.items() if name != "context"}
    return make_conninfo(**{"connect_timeout": 5, **options})


class SharedDispatcher:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Never opened: every job is added on the connection of the caller's transaction.
        self._queue = procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
        self._waiters = Waiters(database)
        self._closed = threading.Event()
        threading.Thread(target=self._listen, name="listener", daemon=True).start()

    def enqueue(
        self, session: Session, job: Job, key: str | int, rank: int = 0, after_seconds: float = 0
    ) -> None:
        self._queue.configure_task(
            TASK,
            queue=job.lane,
            priority=-rank,
            # Locks slow the queue down, and live jobs are many and never share a key.
            lock=None if job.lane == "live" else job.topic(key),
            schedule_at=now() + timedelta(seconds=after_seconds) if after_seconds else None,
            connection=session.connection().connection.driver_connection,
        ).defer(name=job.name, key=str(key))

    def ran(self, job: Job, key: str, again_seconds: float | None) -> None:
        """Wakes the job's waiters in every process, and sees to its next run."""
        with self._database.write() as session:
            session.execute(select(func.pg_notify(CHANNEL, job.topic(key))))
            if again_seconds is not None:
                due = {"topic": job.topic(key), "at": now() + timedelta(seconds=again_seconds)}
                if not session.execute(_BRING_FORWARD, due).first():
                    rank = 0 if job.lane == "live" else AGAIN_RANK
                    self.enqueue(session, job, key, rank, again_seconds)

    async def wait(
        self, job: Job, key: str | int, done: Callable[[Session], object], seconds: float
    ) -> None:
        await self._waiters.wait(job.topic(key), done, seconds)

    def load(self) -> Load:
        with self._database.read() as session:
            counts = {(lane, status): n for lane, status, n in session.execute(_COUNTS)}
            beating = session.execute(_BEATING, {"seconds": STALLED_SECONDS}).scalar_one()
        return Load(
            waiting={lane: counts.get((lane, "todo"), 0) for lane in LANES},
            running={lane: counts.get((lane, "doing"), 0) for lane in LANES},
            workers=beating // len(LANES),  # A worker signs on once for each lane.
        )

    def close(self) -> None:
        self._closed.set()
        self._waiters.close()

    def _listen(self) -> None:
        while not self._closed.is_set():
            try:
                with psycopg.connect(conninfo(self._database), autocommit=True) as connection:
                    connection.execute(f"LISTEN {CHANNEL}")
                    self._waiters.wake()  # For whatever ran while nobody listened.
                    while not self._closed.is_set():
                        for notice in connection.notifies(timeout=1):
                            self._waiters.wake(notice.payload)
            except psycopg.OperationalError as error:
                log.warning("Not hearing from the workers: %s", error)
                self._closed.wait(1)


_BRING_FORWARD = text("""
    UPDATE procrastinate_jobs SET scheduled_at = least(coalesce(scheduled_at, now()), :at)
    WHERE lock = :topic AND status = 'todo' RETURNING id
""")
_COUNTS = text("""
    SELECT queue_name, status::text, count(*) FROM procrastinate_jobs
    WHERE coalesce(scheduled_at, now()) <= now() GROUP BY 1, 2
""")
_BEATING = text("""
    SELECT count(*) FROM procrastinate_workers
    WHERE last_heartbeat > now() - make_interval(secs => :seconds)
""")
