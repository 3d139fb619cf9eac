"""Forms that have been sent, so that a repeat gets the first answer and changes nothing."""

from datetime import datetime

from sqlalchemy import LargeBinary
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Digest, now


class SentForm(Base):
    __tablename__ = "sent_forms"

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    sent_at: Mapped[datetime] = mapped_column(default=now, index=True)
    # Null while the form is under way, and empty once the answer is too old to show again.
    sealed_answer: Mapped[bytes | None] = mapped_column(LargeBinary)
    was_refused: Mapped[bool] = mapped_column(default=False)
