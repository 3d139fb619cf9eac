"""Callers of the API."""

from datetime import datetime

from sqlalchemy import (
    ForeignKey,
)
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, CreatedAt, Digest, Id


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
