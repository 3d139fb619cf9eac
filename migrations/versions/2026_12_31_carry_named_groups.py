"""Carry named groups from version to version."""

import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "c2d85e7a40b6"
down_revision = "373d96f44f26"

_GROUPS = sa.text("""
    SELECT g.id, g.exercise_id, g.behaviour, g.mistake_id, g.title, g.explanation, e.slug
    FROM named_groups g JOIN exercises e ON e.id = g.exercise_id
""").columns(title=sa.JSON, explanation=sa.JSON)
_GRADED_BY = sa.text("""
    SELECT v.digest FROM exercise_versions v WHERE v.exercise_id = :exercise_id AND EXISTS
    (SELECT 1 FROM submissions s WHERE s.version_id = v.id AND s.behaviour = :behaviour)
    ORDER BY v.id
""")
_REGRADED = sa.text("""
    SELECT v.digest, r.old_verdict FROM regrade_results r
    JOIN exercise_versions v ON v.id = r.old_version_id
    WHERE v.exercise_id = :exercise_id AND r.old_verdict IS NOT NULL ORDER BY v.id
""")
_NEWEST = sa.text("""
    SELECT digest FROM exercise_versions WHERE exercise_id = :exercise_id
    ORDER BY is_current DESC, id DESC
""")
_DRAFTS = sa.table("exercise_drafts", sa.column("slug"), sa.column("files", sa.JSON))


def upgrade() -> None:
    op.add_column("named_groups", sa.Column("version", sa.Text(), nullable=True))
    op.add_column("publications", sa.Column("revision", sa.Integer(), nullable=True))
    op.add_column(
        "exercise_drafts",
        sa.Column("earlier_wordings", sa.JSON(), nullable=False, server_default="[]"),
    )
    connection = op.get_bind()
    for group in connection.execute(_GROUPS).mappings().all():
        found = {"id": group["id"], "version": _version_of(connection, dict(group))}
        change = sa.text("UPDATE named_groups SET version = :version WHERE id = :id")
        connection.execute(change, found)
        _restore_translations(connection, dict(group))


def _version_of(connection: sa.Connection, group: dict[str, Any]) -> Any:
    """A regrade may have replaced its members' verdicts, and an erasure may have removed them."""
    if digest := connection.scalar(_GRADED_BY, group):
        return digest
    for digest, packed in connection.execute(_REGRADED, group).all():
        if json.loads(zlib.decompress(packed)).get("behaviour") == group["behaviour"]:
            return digest
    return connection.scalar(_NEWEST, group)


def _restore_translations(connection: sa.Connection, group: dict[str, Any]) -> None:
    """A draft used to get a group's words only in the languages of its statement."""
    its, stem = _DRAFTS.c.slug == group["slug"], f"mistakes/{group['mistake_id']}"
    files = connection.scalar(sa.select(_DRAFTS.c.files).where(its))
    if files and f"{stem}.toml" in files and f"{stem}.py" not in files:
        for language, title in group["title"].items():
            page = f"# {title}\n\n{group['explanation'][language]}\n"
            files.setdefault(f"{stem}.{language}.md", page)
        connection.execute(sa.update(_DRAFTS).where(its).values(files=files))
