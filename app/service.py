"""Puts the running service together from its parts."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

from sqlalchemy import ColumnElement, event
from sqlalchemy.orm import Session

from app import drawing, grading, submissions
from app.catalogue import Catalogue, Version, offer
from app.database import Database
from app.dispatcher import Dispatcher
from app.models.submissions import Submission
from grader.exercise import Exercise
from grader.grading import Grader


@dataclass(frozen=True)
class Service:
    database: Database
    catalogue: Catalogue
    dispatcher: Dispatcher

    def submit(self, session: Session, person_id: int, slug: str, code: str, key: str = "") -> str:
        """Adds a submission, whose grading starts when `session` commits. Returns its id."""
        version = self.catalogue.current(session, slug)
        id = submissions.accept(session, person_id, version, code, key)
        event.listen(session, "after_commit", lambda _: self.dispatcher.dispatch(id))
        return id

    async def outcome(
        self, id: str, owner: ColumnElement[bool], wait_seconds: float, with_figures: bool = False
    ) -> tuple[Submission, Version]:
        """A submission of `owner`'s as soon as it is graded, or as it is after `wait_seconds`."""

        def load() -> tuple[Submission, Version]:
            with self.database.read() as session:
                submission = submissions.find(session, id, owner)
                return submission, self.catalogue.version(session, submission.version_id)

        deadline = time.monotonic() + wait_seconds
        submission, version = await asyncio.to_thread(load)
        unfinished = not submission.verdict or (with_figures and submission.figures_pending)
        if not unfinished or wait_seconds <= 0:
            return submission, version
        await self.dispatcher.wait(id, wait_seconds)
        if with_figures:
            await self.dispatcher.wait_for_drawing(id, deadline - time.monotonic())
        return await asyncio.to_thread(load)


@contextmanager
def open_service(
    database: Database, grader: Grader, exercises: Sequence[Exercise]
) -> Iterator[Service]:
    """Offers `exercises`, and takes up whatever the last run left unfinished."""
    database.write_racing(lambda session: offer(session, exercises))
    catalogue = Catalogue()
    grade = partial(grading.grade, database, catalogue, grader)
    draw_report = partial(drawing.draw_report, database, catalogue, grader)
    draw_pages = partial(drawing.draw_pages, database, catalogue, grader)
    with closing(Dispatcher(grade, draw_report, grader.slots, grader.run)) as dispatcher:
        for id in grading.unfinished(database):
            dispatcher.dispatch(id)
        for id in drawing.undrawn_reports(database):
            dispatcher.dispatch_drawing(id)
        pages = [partial(draw_pages, id) for id in drawing.undrawn_pages(database)]
        # A grading prepares its exercise if need be; this spares the first learner that wait.
        warm_up = [partial(grader.prepare, exercise) for exercise in exercises]
        dispatcher.dispatch_chores([*pages, *warm_up])
        yield Service(database, catalogue, dispatcher)
