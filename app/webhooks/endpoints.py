"""Adding, changing and testing endpoints. Each function raises Refusal."""

from collections.abc import Sequence
from ipaddress import ip_address
from typing import Any

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from app.accounts import tokens
from app.core import access, outbound, stale
from app.core.access import Actor
from app.core.consent import Consent, Notice, without_asking
from app.core.errors import N_, Refusal
from app.core.settings import Settings
from app.jobs import Dispatcher, Service
from app.models.base import now
from app.models.webhooks import Delivery, EventType, Webhook, new_message_id
from app.webhooks import messages
from app.webhooks.delivery import deliver_webhook

MAX_ENDPOINTS = 100
MAX_URL = 2000
CLASH = N_("This was changed after you opened the page. Going ahead undoes that change.")


def listing(
    session: Session, actor: Actor, after_id: int = 0, size: int | None = None
) -> Sequence[Webhook]:
    """Those that the actor may see, oldest first."""
    query = _visible_to(session, actor).where(Webhook.id > after_id)
    return session.scalars(query.limit(size)).all()


def _visible_to(session: Session, actor: Actor) -> Select[Webhook]:
    query = select(Webhook).order_by(Webhook.id)
    if actor.token_id:
        owners = _acted_for(session, actor)
        return query.where(Webhook.token_id.is_(None) | Webhook.token_id.in_(owners))
    return query


def _acted_for(session: Session, actor: Actor) -> list[int]:
    """Events carry a token's learner ids, so one that can keep its own endpoints is left to."""
    return [
        token.id
        for token in tokens.active(session)
        if actor.token_id in (None, token.id) or "admin" not in token.scopes
    ]


def find(session: Session, actor: Actor, id: int, *, lock: bool = False) -> Webhook:
    query = _visible_to(session, actor).filter_by(id=id)
    webhook = session.scalar(query.with_for_update(key_share=True) if lock else query)
    if webhook is None:
        raise Refusal(404, "no-such-webhook", N_("There is no such webhook."))
    return webhook


def create(
    session: Session,
    settings: Settings,
    actor: Actor,
    url: str,
    events: Sequence[EventType],
    course_id: int | None,
    token_id: int | None,
) -> Webhook:
    webhook = Webhook(
        url=_checked_url(settings, url),
        events=_checked_events(events),
        course_id=course_id,
        token_id=token_id,
        secret=messages.new_secret(),
    )
    if course_id is not None:
        access.require_standing(session, actor, course_id, "instructor")
    if token_id not in (None, *_acted_for(session, actor)):
        message = N_("No active token has the id %(id)s.")
        raise Refusal(404, "no-such-token", message, id=token_id)
    if len(session.scalars(select(Webhook.id)).all()) >= MAX_ENDPOINTS:
        message = N_("A site can have %(limit)s webhooks. Delete one first.")
        raise Refusal(409, "too-many-webhooks", message, limit=MAX_ENDPOINTS)
    session.add(webhook)
    session.flush()
    return webhook


def change(
    service: Service,
    actor: Actor,
    id: int,
    url: str | None = None,
    events: Sequence[EventType] | None = None,
    is_paused: bool | None = None,
    seen: str = "",
    consent: Consent = without_asking,
) -> Webhook:
    with service.database.write() as session:
        webhook = find(session, actor, id, lock=True)
        typed: dict[str, Any] = {"url": url, "events": events}
        kept, clashes = stale.merge(seen, typed, form_of(webhook))
        consent([Notice(CLASH)] if clashes else [])
        url, events = kept["url"], kept["events"]
        if url is not None:
            webhook.url = _checked_url(service.settings, url)
        if events is not None:
            webhook.events = _checked_events(events)
        if is_paused is not None:
            # An event is given up some days after it was queued. A pause must not use those up.
            if webhook.is_paused and not is_paused:
                waiting = update(Delivery).filter_by(webhook_id=id, state="waiting")
                session.execute(waiting.values(queued_at=now()))
            webhook.is_paused = is_paused
        wake(session, service.dispatcher, webhook)
    return webhook


def form_of(webhook: Webhook) -> dict[str, Any]:
    return {"url": webhook.url, "events": webhook.events}


def replace_secret(service: Service, actor: Actor, id: int) -> Webhook:
    with service.database.write() as session:
        webhook = find(session, actor, id, lock=True)
        webhook.secret = messages.new_secret()
    return webhook


def remove(service: Service, actor: Actor, id: int) -> None:
    with service.database.write() as session:
        session.delete(find(session, actor, id, lock=True))


def send_test(service: Service, actor: Actor, id: int) -> Refusal | None:
    """Sends a test event now. Gives the reason if the receiver did not take it."""
    with service.database.read() as session:
        webhook = find(session, actor, id)
    content = messages.envelope("webhook.test", now(), {"webhook_id": id})
    error = messages.send(service.settings, webhook, new_message_id(), content)
    if error is None:
        change(service, actor, id)
    return error


def wake(session: Session, dispatcher: Dispatcher, webhook: Webhook) -> None:
    """Ends the back-off, since someone has just seen to the endpoint."""
    webhook.rests_until = now()
    waiting = update(Delivery).filter_by(webhook_id=webhook.id, state="waiting")
    session.execute(waiting.where(Delivery.due_at > now()).values(due_at=now()))
    dispatcher.enqueue(session, deliver_webhook, webhook.id)


def _checked_url(settings: Settings, url: str) -> str:
    """A name is checked at each request, since what it stands for can change."""
    url = url.strip()
    if len(url) > MAX_URL or not url.isprintable() or " " in url:
        raise Refusal(422, "bad-address", outbound.BAD_ADDRESS)
    try:
        host = outbound.parse(url).host
        address = ip_address(host)
    except outbound.OutboundError as error:
        raise Refusal(422, "bad-address", error.message) from error
    except ValueError:
        return url
    if not outbound.may_call(settings, host, address):
        raise Refusal(422, "internal-address", outbound.INTERNAL, host=host)
    return url


def _checked_events(events: Sequence[EventType]) -> list[EventType]:
    if not events:
        raise Refusal(422, "no-events", N_("Choose at least one event."))
    return sorted(set(events))
