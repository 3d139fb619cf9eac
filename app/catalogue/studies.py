"""Keeps the grader's studies in the database, where every worker and the next start find them."""

from contextlib import suppress

from sqlalchemy import delete, select
from sqlalchemy.exc import DBAPIError

from app.core.database import Database
from app.models.studies import Study
from grader.studies import MOST_KEPT


class StoredStudies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> bytes | None:
        with suppress(DBAPIError), self._database.read() as session:
            return session.scalar(select(Study.content).filter_by(key=key))
        return None

    def put(self, key: str, study: bytes) -> None:
        oldest = select(Study.key).order_by(Study.created_at.desc()).offset(MOST_KEPT)
        # Another worker may have stored the same study meanwhile.
        with suppress(DBAPIError), self._database.write() as session:
            session.add(Study(key=key, content=study))
            session.execute(delete(Study).where(Study.key.in_(oldest)))
