"""What the grader has worked out about each exercise. It can all be worked out again."""

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, CreatedAt


class Study(Base):
    __tablename__ = "studies"

    key: Mapped[str] = mapped_column(String(64), primary_key=True)
    created_at: Mapped[CreatedAt]
    content: Mapped[bytes]
