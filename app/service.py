"""Puts the running service together from its parts."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from app import submissions
from app.access import actor_with_id
from app.board import feedback
from app.catalogue import Catalogue, Version, offer
from app.database import Database
from app.dispatcher import LocalDispatcher
from app.drawing import draw_report
from app.grading import grade
from app.jobs import Dispatcher
from app.models.base import now
from app.models.submissions import Submission
from app.settings import Settings
from grader.exercise import Exercise
from grader.grading import Grader


@dataclass(frozen=True)
class Service:
    database: Database
    catalogue: Catalogue
    dispatcher: Dispatcher
    settings: Settings

    def submit(
        self,
        session: Session,
        person_id: int,
        slug: str,
        code: str,
        key: str = "",
        *,
        received_at: datetime | None = None,
        task_id: int | None = None,
    ) -> str:
        """Adds a submission, whose grading starts when `session` commits. Returns its id.

        It counts for the learner's open task, if any; `task_id` chooses among several.
        """
        version = self.catalogue.bundled(session, slug)
        version = version or self.catalogue.current(
            session, slug, actor_with_id(session, person_id)
        )
        return self.accept(session, person_id, version, code, key, received_at or now(), task_id)

    def accept(
        self,
        session: Session,
        person_id: int,
        version: Version,
        code: str,
        key: str,
        received_at: datetime,
        task_id: int | None,
    ) -> str:
        """`submit`, for a caller that has found the version by rules of its own."""
        submission, is_new = submissions.accept(
            session, person_id, version, code, key, received_at, task_id
        )
        # Repeats count against no limit, so a job for each would let one person flood the queue.
        if is_new:
            self.dispatcher.enqueue(session, grade, submission.id)
        return submission.id

    async def outcome(
        self, id: str, owner: ColumnElement[bool], wait_seconds: float, with_figures: bool = False
    ) -> tuple[Submission, Version]:
        """A submission of `owner`'s as soon as it is graded, or as it is after `wait_seconds`."""
        deadline = time.monotonic() + wait_seconds
        found: list[tuple[Submission, Version]] = []

        def load(session: Session) -> Submission:
            submission = submissions.find(session, id, owner)
            found.append((submission, feedback.version_for(session, self.catalogue, submission)))
            return submission

        await self.dispatcher.wait(grade, id, lambda session: load(session).verdict, wait_seconds)
        if with_figures:
            left = deadline - time.monotonic()
            await self.dispatcher.wait(draw_report, id, lambda s: not load(s).figures_pending, left)
        return found[-1]


@contextmanager
def open_service(
    settings: Settings,
    database: Database,
    grader: Grader | None,
    exercises: Sequence[Exercise] | None = None,
) -> Iterator[Service]:
    """Offers `exercises` if any are given, and takes up whatever is unfinished.

    With no grader it leaves every job to workers, which needs PostgreSQL.
    """
    if exercises is not None:
        database.write_racing(lambda session: offer(session, exercises))
    catalogue = Catalogue()
    with ExitStack() as stack:
        dispatcher: Dispatcher
        if database.is_shared:
            # Procrastinate is slow to import, and SQLite has no use for it.
            from app.shared_queue import SharedDispatcher
            from app.worker import Worker

            dispatcher = shared = stack.enter_context(closing(SharedDispatcher(database)))
            if grader:
                stack.enter_context(closing(Worker(database, catalogue, grader, shared, settings)))
        else:
            assert grader
            dispatcher = stack.enter_context(
                closing(LocalDispatcher(database, catalogue, grader, settings))
            )
        if grader:
            # A grading prepares its exercise if need be. This spares a class that wait.
            warm_up = ThreadPoolExecutor(1, "warm-up")
            stack.callback(warm_up.shutdown, cancel_futures=True)
            with database.read() as session:
                for exercise in catalogue.due_soonest(session):
                    warm_up.submit(grader.prepare, exercise)
        yield Service(database, catalogue, dispatcher, settings)
