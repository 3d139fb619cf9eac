"""Regrades, and each submission's result before and after one."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, CreatedAt, Id
from grader.verdict import Verdict

Stage = Literal["previewing", "ready", "applying", "applied", "discarded"]
Outcome = Literal["waiting", "previewed", "failed", "applied", "skipped"]
"""`failed` is our fault. A submission is `skipped` if something else changed it meanwhile."""


class Regrade(Base):
    __tablename__ = "regrades"

    id: Mapped[Id]
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), index=True)
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"))
    version_id: Mapped[int] = mapped_column(ForeignKey("exercise_versions.id"))
    stage: Mapped[Stage] = mapped_column(String(16), default="previewing")
    created_at: Mapped[CreatedAt]
    applied_by: Mapped[str | None]
    applied_at: Mapped[datetime | None]


class Result(Base):
    """Once it is applied, this is where the submission's old verdict is kept."""

    __tablename__ = "regrade_results"
    __table_args__ = (
        Index(None, "regrade_id", "outcome", "submission_id"),
        Index(None, "regrade_id", "code_digest"),
    )

    regrade_id: Mapped[int] = mapped_column(
        ForeignKey("regrades.id", ondelete="CASCADE"), primary_key=True
    )
    submission_id: Mapped[str] = mapped_column(
        String(32), ForeignKey("submissions.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    outcome: Mapped[Outcome] = mapped_column(String(16), default="waiting")
    tries: Mapped[int] = mapped_column(default=0)
    code_digest: Mapped[str | None] = mapped_column(String(64))
    # Whether the status, the score or the diagnosis is another.
    differs: Mapped[bool] = mapped_column(default=False)
    # Copied from the verdicts, so that the preview of grades need not parse them.
    score: Mapped[float | None]
    old_score: Mapped[float | None]
    old_version_id: Mapped[int | None] = mapped_column(ForeignKey("exercise_versions.id"))
    before: Mapped[Verdict | None] = mapped_column("old_verdict")
    after: Mapped[Verdict | None] = mapped_column("new_verdict")
