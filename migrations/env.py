"""Alembic's entry point. The caller supplies a connection that is already in a transaction."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import TypeDecorator

from app.models.base import Base


def render_item(kind: str, item: Any, autogen_context: object) -> str | Literal[False]:
    # A revision names plain column types, so it keeps its meaning when the models change.
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl!r}"
    return False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    render_item=render_item,
)
context.run_migrations()
