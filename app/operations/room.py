"""Asks the database whether it could store a submission. A full one still answers every read."""

import logging
import os
import threading
import time

from sqlalchemy import delete, insert
from sqlalchemy.exc import DBAPIError

from app.core.database import Database
from app.models.operations import TrialWrite
from grader.grading import MAX_SOURCE_BYTES

SECONDS = 1
"""How long a yes is kept, since anyone may ask and each trial is a write."""

log = logging.getLogger(__name__)


class Room:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._fresh_until = 0.0
        self._failed_writes = 0

    def is_left(self) -> bool:
        with self._lock:
            failed_writes = self._database.failed_writes
            if time.monotonic() > self._fresh_until or failed_writes != self._failed_writes:
                if not self._try():
                    self._fresh_until = 0
                    return False
                self._fresh_until, self._failed_writes = time.monotonic() + SECONDS, failed_writes
            return True

    def _try(self) -> bool:
        # As large as a submission may be, since a small write can fit in pages that are there.
        # Random, or PostgreSQL would compress it.
        trial = insert(TrialWrite).values(filler=os.urandom(MAX_SOURCE_BYTES))
        try:
            for statement in trial, delete(TrialWrite):
                with self._database.write() as session:
                    session.execute(statement)
        except DBAPIError as error:
            log.error("The database cannot be written to: %s", error.orig)
            return False
        return True
