"""Puts the running service together from its parts."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

from sqlalchemy import ColumnElement, event
from sqlalchemy.orm import Session

from app import grading, submissions
from app.accounts.throttle import Throttle
from app.catalogue import Catalogue, offer
from app.database import Database
from app.dispatcher import Dispatcher
from app.models import Submission
from grader.exercise import Exercise
from grader.grading import Grader


@dataclass(frozen=True)
class Service:
    database: Database
    catalogue: Catalogue
    dispatcher: Dispatcher
    throttle: Throttle

    def submit(self, session: Session, person_id: int, slug: str, code: str) -> str:
        """Adds a submission, whose grading starts when `session` commits. Returns its id."""
        id = submissions.accept(session, person_id, self.catalogue.current(session, slug), code)
        event.listen(session, "after_commit", lambda _: self.dispatcher.dispatch(id))
        return id

    async def outcome(
        self, id: str, owner: ColumnElement[bool], wait_seconds: float
    ) -> tuple[Submission, Exercise]:
        """A submission of `owner`'s as soon as it is graded, or as it is after `wait_seconds`."""

        def load() -> tuple[Submission, Exercise]:
            with self.database.read() as session:
                submission = submissions.find(session, id, owner)
                return submission, self.catalogue.version(session, submission.version_id).exercise

        submission, exercise = await asyncio.to_thread(load)
        if submission.verdict or wait_seconds <= 0:
            return submission, exercise
        await self.dispatcher.wait(id, wait_seconds)
        return await asyncio.to_thread(load)


@contextmanager
def open_service(
    database: Database, grader: Grader, exercises: Sequence[Exercise]
) -> Iterator[Service]:
    """Offers `exercises`, and takes up whatever the last run left unfinished."""
    for exercise in exercises:
        grader.prepare(exercise)
    database.write_racing(lambda session: offer(session, exercises))
    catalogue = Catalogue()
    grade = partial(grading.grade, database, catalogue, grader)
    with closing(Dispatcher(grade, grader.slots)) as dispatcher:
        for id in grading.unfinished(database):
            dispatcher.dispatch(id)
        yield Service(database, catalogue, dispatcher, Throttle())
