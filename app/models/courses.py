"""Courses and their people."""

from typing import Literal

from sqlalchemy import ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, CreatedAt, Id
from app.models.people import Person

Role = Literal["learner", "assistant", "instructor"]


class Course(Base):
    __tablename__ = "courses"

    id: Mapped[Id]
    title: Mapped[str]
    time_zone: Mapped[str] = mapped_column(default="UTC")
    created_at: Mapped[CreatedAt]


class Member(Base):
    """A person as one course knows them, so that no course can change another's records."""

    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("course_id", "person_id"),)

    id: Mapped[Id]
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"))
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    role: Mapped[Role] = mapped_column(String(16), default="learner")
    # Someone who leaves keeps their work, in case they come back.
    is_active: Mapped[bool] = mapped_column(default=True)
    name: Mapped[str] = mapped_column(default="")
    first_name: Mapped[str] = mapped_column(default="")
    last_name: Mapped[str] = mapped_column(default="")
    email: Mapped[str] = mapped_column(default="")
    student_id: Mapped[str] = mapped_column(default="")
    login: Mapped[str] = mapped_column(default="")
    canvas_id: Mapped[str] = mapped_column(default="")
    section: Mapped[str] = mapped_column(default="")

    person: Mapped[Person] = relationship(lazy="raise")
