"""Assignments, their tasks, and the learners who get longer."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, ForeignKey, String, UniqueConstraint, or_
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, CreatedAt, Id

Counted = Literal["best", "last"]
SolutionsOpen = Literal["after_close", "on_pass", "never"]


class Assignment(Base):
    __tablename__ = "assignments"

    id: Mapped[Id]
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), index=True)
    title: Mapped[str]
    opens_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    # Late work is taken for this many days, and loses this share of its points for each day begun.
    late_days: Mapped[int] = mapped_column(default=0)
    late_penalty: Mapped[float] = mapped_column(default=0)
    attempt_limit: Mapped[int | None]
    counts: Mapped[Counted] = mapped_column(String(8), default="best")
    solutions_open: Mapped[SolutionsOpen] = mapped_column(String(16), default="after_close")
    created_at: Mapped[CreatedAt]


def has_opened(at: datetime | ColumnElement[datetime]) -> ColumnElement[bool]:
    return or_(Assignment.opens_at.is_(None), Assignment.opens_at <= at)


class Task(Base):
    """One exercise in one assignment: a column of the gradebook."""

    __tablename__ = "tasks"
    __table_args__ = (UniqueConstraint("assignment_id", "exercise_id"),)

    id: Mapped[Id]
    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"))
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"), index=True)
    points: Mapped[float]
    position: Mapped[int] = mapped_column(default=0)

    assignment: Mapped[Assignment] = relationship(lazy="raise")


class Extension(Base):
    __tablename__ = "extensions"

    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True)
    due_at: Mapped[datetime | None]
    extra_attempts: Mapped[int] = mapped_column(default=0)
