"""The tables. A change here needs a revision in migrations/versions."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    String,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from grader.verdict import Verdict

State = Literal["queued", "grading", "graded"]


def now() -> datetime:
    return datetime.now(UTC)


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets time zones, so times go in as UTC and are marked as UTC on the way out."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value and value.tzinfo is None:
            raise ValueError("a time needs a time zone")
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


class VerdictJson(TypeDecorator[Verdict]):
    """JSON kept as text, since PostgreSQL's jsonb refuses the NUL that a learner may print."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Verdict | None, dialect: Dialect) -> str | None:
        return value.model_dump_json() if value else None

    def process_result_value(self, value: str | None, dialect: Dialect) -> Verdict | None:
        return Verdict.model_validate_json(value) if value else None


Id = Annotated[int, mapped_column(primary_key=True)]
Digest = Annotated[str, mapped_column(String(64))]
CreatedAt = Annotated[datetime, mapped_column(default=now)]


class Base(DeclarativeBase):
    # Named constraints can be altered by a later migration, on SQLite too.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        datetime: UtcTime,
        Verdict: VerdictJson,
    }


class ApiToken(Base):
    __tablename__ = "api_tokens"

    id: Mapped[Id]
    name: Mapped[str]
    digest: Mapped[Digest] = mapped_column(unique=True)
    created_at: Mapped[CreatedAt]
    revoked_at: Mapped[datetime | None]


class IdempotencyKey(Base):
    __tablename__ = "idempotency_keys"

    token_id: Mapped[int] = mapped_column(ForeignKey("api_tokens.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    request_digest: Mapped[Digest]
    resource_id: Mapped[str]
    created_at: Mapped[CreatedAt]


class Person(Base):
    """Whoever submits: the holder of an account, or someone an API caller knows by its own id."""

    __tablename__ = "people"
    __table_args__ = (UniqueConstraint("token_id", "external_id"),)

    id: Mapped[Id]
    token_id: Mapped[int | None] = mapped_column(ForeignKey("api_tokens.id"))
    external_id: Mapped[str | None]
    created_at: Mapped[CreatedAt]


class Account(Base):
    """A person's way to sign in with a password."""

    __tablename__ = "accounts"

    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True)
    username: Mapped[str]
    folded_username: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    is_administrator: Mapped[bool]

    person: Mapped[Person] = relationship(lazy="raise")


class SignIn(Base):
    __tablename__ = "sign_ins"

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class SetupLink(Base):
    __tablename__ = "setup_links"

    digest: Mapped[Digest] = mapped_column(primary_key=True)


class ExerciseEntry(Base):
    """An exercise's identity, which outlasts changes to its content."""

    __tablename__ = "exercises"

    id: Mapped[Id]
    slug: Mapped[str] = mapped_column(unique=True)


class ExerciseVersion(Base):
    """An exercise's content. Only `is_current` ever changes, and `figures` is filled in once."""

    __tablename__ = "exercise_versions"
    __table_args__ = (UniqueConstraint("exercise_id", "digest"),)

    id: Mapped[Id]
    exercise_id: Mapped[int] = mapped_column(ForeignKey("exercises.id"))
    digest: Mapped[Digest]
    is_current: Mapped[bool]
    created_at: Mapped[CreatedAt]
    files: Mapped[dict[str, str]] = mapped_column(JSON, deferred=True)
    # Those that its pages name. Null until they are drawn.
    figures: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)


class Submission(Base):
    __tablename__ = "submissions"
    __table_args__ = (Index(None, "person_id", "created_at"), Index(None, "state", "person_id"))

    id: Mapped[str] = mapped_column(
        String(32), primary_key=True, default=lambda: secrets.token_hex(16)
    )
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    version_id: Mapped[int] = mapped_column(ForeignKey("exercise_versions.id"), index=True)
    state: Mapped[State] = mapped_column(String(16), default="queued")
    tries: Mapped[int] = mapped_column(default=0)
    # Copied from the verdict, so that queries need not parse it.
    status: Mapped[str | None] = mapped_column(String(16))
    score: Mapped[float | None]
    figures_pending: Mapped[bool] = mapped_column(default=False, index=True)
    created_at: Mapped[CreatedAt]
    graded_at: Mapped[datetime | None]
    code: Mapped[str]
    verdict: Mapped[Verdict | None]

    person: Mapped[Person] = relationship(lazy="raise")
