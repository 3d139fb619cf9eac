"""What the service notes about its own health."""

from datetime import datetime

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Id


class JobTrouble(Base):
    """How a job has fared since it was interrupted or raised. Other jobs have no row."""

    __tablename__ = "job_troubles"

    name: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    # The process that has started it and not yet seen it end.
    started_by: Mapped[str | None] = mapped_column(String(32))
    deaths: Mapped[int] = mapped_column(default=0)
    errors: Mapped[int] = mapped_column(default=0)
    stopped_at: Mapped[datetime | None]


class TrialWrite(Base):
    """A health check writes a row and deletes it again."""

    __tablename__ = "trial_writes"

    id: Mapped[Id]
    filler: Mapped[bytes]
