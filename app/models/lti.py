"""Learning management systems that launch us, and what their ids stand for here."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, String, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, CreatedAt, Digest, Id


class LtiKey(Base):
    """One of our signing keys. It is published for as long as its row stands."""

    __tablename__ = "lti_keys"

    # Counted by us, so that of two processes that make the next key at once, one fails.
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    private_jwk: Mapped[dict[str, Any]] = mapped_column(JSON)
    signs_from: Mapped[datetime]
    retires_at: Mapped[datetime | None]


class LtiRegistration(Base):
    """One platform, under the client id that it gave us."""

    __tablename__ = "lti_registrations"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(default="")
    issuer: Mapped[str]
    client_id: Mapped[str]
    auth_url: Mapped[str]
    jwks_url: Mapped[str]
    token_url: Mapped[str]
    # The `aud` of a token request. Null means the token URL.
    token_audience: Mapped[str | None]
    is_active: Mapped[bool] = mapped_column(default=True)
    # Whether a signed launch may bring a deployment id that we have not met.
    learns_deployments: Mapped[bool] = mapped_column(default=False)
    # Those that may frame us: typed by an administrator, or named in a signed launch.
    origins: Mapped[list[str]] = mapped_column(JSON, default=list)
    key_set: Mapped[list[Any]] = mapped_column(JSON, default=list)
    key_set_fetched_at: Mapped[datetime | None]
    key_set_asked_at: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]


class LtiDeployment(Base):
    __tablename__ = "lti_deployments"

    registration_id: Mapped[int] = mapped_column(
        ForeignKey("lti_registrations.id"), primary_key=True
    )
    deployment_id: Mapped[str] = mapped_column(primary_key=True)


class LtiContext(Base):
    """A course of the platform's."""

    __tablename__ = "lti_contexts"
    __table_args__ = (UniqueConstraint("registration_id", "tenant", "context_id"),)

    id: Mapped[Id]
    registration_id: Mapped[int] = mapped_column(ForeignKey("lti_registrations.id"))
    # The deployment id where one registration serves many institutions, and otherwise empty.
    tenant: Mapped[str] = mapped_column(default="")
    context_id: Mapped[str]
    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), unique=True)
    memberships_url: Mapped[str | None]
    # Moodle's roles need a reading of their own, which `app.lti.teachers` explains.
    is_moodle: Mapped[bool] = mapped_column(server_default=false())

    registration: Mapped[LtiRegistration] = relationship(lazy="raise")


class LtiLink(Base):
    """A resource link. It goes with its task, and the next launch then makes both anew."""

    __tablename__ = "lti_links"
    __table_args__ = (UniqueConstraint("context_id", "resource_link_id"),)

    id: Mapped[Id]
    context_id: Mapped[int] = mapped_column(ForeignKey("lti_contexts.id"))
    resource_link_id: Mapped[str]
    task_id: Mapped[int] = mapped_column(ForeignKey("tasks.id", ondelete="CASCADE"), unique=True)
    # As the latest launch gave them.
    line_item_url: Mapped[str | None]
    line_items_url: Mapped[str | None]
    scopes: Mapped[list[str]] = mapped_column(JSON, default=list)
    # The due time that staff were last told, and the one that we last made the class's.
    staff_due_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    # The solution is held back, until a launch shows whether the class has a due time.
    awaits_due: Mapped[bool] = mapped_column(server_default=false())
    # Tasks with work in them, from before another exercise was picked. Some may be gone.
    former_task_ids: Mapped[list[int]] = mapped_column(JSON, server_default="[]")
    # Of reading its whole column, to find marks that were changed there.
    check_asked_at: Mapped[datetime | None]
    wants_check: Mapped[bool] = mapped_column(server_default=false())

    context: Mapped[LtiContext] = relationship(lazy="raise")


class LtiDueTime(Base):
    """The due time that a learner's latest launch of a link gave."""

    __tablename__ = "lti_due_times"

    link_id: Mapped[int] = mapped_column(
        ForeignKey("lti_links.id", ondelete="CASCADE"), primary_key=True
    )
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True, index=True)
    due_at: Mapped[datetime]


class LtiPerson(Base):
    __tablename__ = "lti_people"
    __table_args__ = (UniqueConstraint("registration_id", "tenant", "sub"),)

    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"), primary_key=True)
    registration_id: Mapped[int] = mapped_column(ForeignKey("lti_registrations.id"))
    tenant: Mapped[str] = mapped_column(default="")
    sub: Mapped[str]


class LtiErasure(Base):
    """Keeps the roster from bringing back someone who was erased. It holds nothing else of them."""

    __tablename__ = "lti_erasures"

    registration_id: Mapped[int] = mapped_column(
        ForeignKey("lti_registrations.id"), primary_key=True
    )
    digest: Mapped[Digest] = mapped_column(primary_key=True)


class LtiLogin(Base):
    """A launch that has begun. It is kept a while after use, so that a replay can be named."""

    __tablename__ = "lti_logins"

    state_digest: Mapped[Digest] = mapped_column(primary_key=True)
    registration_id: Mapped[int] = mapped_column(ForeignKey("lti_registrations.id"))
    nonce: Mapped[str] = mapped_column(String(64))
    # Of a secret that only the browser which began it holds.
    proof_digest: Mapped[Digest]
    storage_target: Mapped[str | None]
    # Of the page that began it. Unsigned, so it may frame only the steps that hold no secret.
    origin: Mapped[str | None]
    is_used: Mapped[bool] = mapped_column(default=False)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class LtiVisit(Base):
    """A launch inside a frame. Its secret is held by the page, and is never a cookie."""

    __tablename__ = "lti_visits"

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    context_id: Mapped[int] = mapped_column(ForeignKey("lti_contexts.id"))
    # Null when nobody is signed in to the platform.
    person_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"), index=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class LtiPicking(Base):
    """An instructor's open exercise picker."""

    __tablename__ = "lti_pickings"

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    registration_id: Mapped[int] = mapped_column(ForeignKey("lti_registrations.id"))
    course_id: Mapped[int | None] = mapped_column(ForeignKey("courses.id"))
    deployment_id: Mapped[str]
    settings: Mapped[str]  # The platform's, as JSON.
    expires_at: Mapped[datetime]


class LtiInvitation(Base):
    """Lets one platform register itself."""

    __tablename__ = "lti_invitations"

    digest: Mapped[Digest] = mapped_column(primary_key=True)
    expires_at: Mapped[datetime]


class LtiRefusal(Base):
    """A launch that was refused, for administrators. It names no person."""

    __tablename__ = "lti_refusals"

    id: Mapped[Id]
    registration_id: Mapped[int | None] = mapped_column(ForeignKey("lti_registrations.id"))
    code: Mapped[str]
    message: Mapped[str]
    params: Mapped[dict[str, str]] = mapped_column(JSON)
    created_at: Mapped[CreatedAt]
