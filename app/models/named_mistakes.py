"""The mistakes that verdicts name, so that counting them parses no verdict."""

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base


class NamedMistake(Base):
    __tablename__ = "named_mistakes"

    submission_id: Mapped[str] = mapped_column(
        String(32), ForeignKey("submissions.id", ondelete="CASCADE"), primary_key=True
    )
    # One misconception has the same id in every exercise.
    mistake_id: Mapped[str] = mapped_column(primary_key=True)
