"""What an endpoint was sent, and sending it again."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.core.access import Actor
from app.core.errors import N_, Refusal
from app.jobs import Service
from app.models.base import now
from app.models.webhooks import Delivery, DeliveryState, Webhook
from app.webhooks import endpoints
from app.webhooks.delivery import IS_SUPERSEDED, has_lost_its_token


def entries(
    session: Session, webhook: Webhook, state: DeliveryState | None, before: int, size: int
) -> Sequence[tuple[Delivery, bool]]:
    """Newest first, each with whether a newer event of its subject exists."""
    query = select(Delivery, IS_SUPERSEDED).where(Delivery.webhook_id == webhook.id)
    if state:
        query = query.where(Delivery.state == state)
    if before:
        query = query.where(Delivery.id < before)
    rows = session.execute(query.order_by(Delivery.id.desc()).limit(size))
    return [(delivery, is_superseded) for delivery, is_superseded in rows]


def resend(service: Service, actor: Actor, webhook_id: int, id: int | None = None) -> int:
    """Queues one event again, or with no `id` all that failed. Gives how many. Raises Refusal."""
    with service.database.write() as session:
        webhook = endpoints.find(session, actor, webhook_id, lock=True)
        if has_lost_its_token(session, webhook):
            message = N_("Nothing is sent, because this webhook's token is revoked or has expired.")
            raise Refusal(409, "token-ended", message)
        chosen = {"webhook_id": webhook_id, **({"id": id} if id else {"state": "failed"})}
        again = update(Delivery).filter_by(**chosen).where(~IS_SUPERSEDED)
        again = again.values(state="waiting", queued_at=now()).returning(Delivery.id)
        count = len(session.scalars(again).all())
        if id and not count:
            if not session.scalar(select(Delivery.id).filter_by(**chosen)):
                raise Refusal(404, "no-such-delivery", N_("There is no such delivery."))
            message = N_("A newer event has replaced this one. Resend that one instead.")
            raise Refusal(409, "superseded", message)
        endpoints.wake(session, service.dispatcher, webhook)
    return count
