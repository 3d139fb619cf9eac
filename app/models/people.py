"""People, and how they sign in."""

from datetime import datetime
from typing import Literal

from sqlalchemy import (
    ForeignKey,
    String,
    UniqueConstraint,
    bindparam,
    select,
)
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from app.models.base import Base, CreatedAt, Digest, Id
from grader.text import Language

Theme = Literal["auto", "light", "dark"]


class Person(Base):
    """Whoever submits: the holder of an account, or someone an API caller knows by its own id."""

    __tablename__ = "people"
    __table_args__ = (UniqueConstraint("token_id", "external_id"),)

    id: Mapped[Id]
    token_id: Mapped[int | None] = mapped_column(ForeignKey("api_tokens.id"))
    external_id: Mapped[str | None]
    created_at: Mapped[CreatedAt]
    name: Mapped[str] = mapped_column(default="")
    # Each is null until chosen, and the browser's holds meanwhile.
    language: Mapped[Language | None] = mapped_column(String(8))
    time_zone: Mapped[str | None]
    theme: Mapped[Theme | None] = mapped_column(String(8))

    account: Mapped["Account | None"] = relationship(back_populates="person", lazy="raise")


class Account(Base):
    """A person's way to sign in with a password."""

    __tablename__ = "accounts"

    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True)
    username: Mapped[str]
    folded_username: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    is_administrator: Mapped[bool]
    may_teach: Mapped[bool] = mapped_column(default=False)

    person: Mapped[Person] = relationship(back_populates="account", lazy="raise")


class SignIn(Base):
    __tablename__ = "sign_ins"

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class SetupLink(Base):
    __tablename__ = "setup_links"

    digest: Mapped[Digest] = mapped_column(primary_key=True)


class ResetLink(Base):
    """Lets its holder choose an account's password, once. An account has one at most."""

    __tablename__ = "reset_links"

    person_id: Mapped[int] = mapped_column(ForeignKey("accounts.person_id"), primary_key=True)
    digest: Mapped[Digest] = mapped_column(unique=True)
    expires_at: Mapped[datetime]
    # Set if an instructor issued it. It then holds only while that course may reset the account.
    course_id: Mapped[int | None] = mapped_column(ForeignKey("courses.id"))


class Tally(Base):
    """How often something that is rate limited has been tried lately."""

    __tablename__ = "tallies"

    key: Mapped[Digest] = mapped_column(primary_key=True)
    tries: Mapped[int]
    expires_at: Mapped[datetime] = mapped_column(index=True)


_LOCK = select(Person.id).filter_by(id=bindparam("id")).with_for_update(key_share=True)


def lock_person(session: Session, person_id: int) -> None:
    """Makes transactions about one person take turns. SQLite's all do already."""
    if session.get_bind().dialect.name != "sqlite":
        session.execute(_LOCK, {"id": person_id})
