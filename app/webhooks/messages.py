"""A request in the Standard Webhooks format."""

import hmac
import json
import secrets
import time
from base64 import b64decode, b64encode
from datetime import datetime
from typing import Any

from app.core import outbound
from app.core.errors import N_
from app.core.settings import Settings
from app.models.webhooks import Delivery, Webhook

PREFIX = "whsec_"
SECONDS = 10


def new_secret() -> str:
    return PREFIX + b64encode(secrets.token_bytes(32)).decode()


def envelope(type: str, at: datetime, data: dict[str, Any]) -> dict[str, Any]:
    return {"type": type, "timestamp": at.isoformat(), "data": data}


def payload(delivery: Delivery) -> dict[str, Any]:
    return envelope(delivery.type, delivery.created_at, {**delivery.data, "version": delivery.id})


def send(
    settings: Settings, webhook: Webhook, id: str, content: dict[str, Any]
) -> outbound.OutboundError | None:
    """Why the receiver did not take it, if it did not."""
    body, timestamp = json.dumps(content), str(int(time.time()))
    key = b64decode(webhook.secret.removeprefix(PREFIX))
    signature = hmac.digest(key, f"{id}.{timestamp}.{body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    try:
        answer = outbound.request(
            settings,
            "POST",
            webhook.url,
            content=body,
            headers=headers,
            seconds=SECONDS,
            max_bytes=None,
        )
    except outbound.OutboundError as error:
        return error
    if answer.is_success:
        return None
    message = N_("The receiver answered with HTTP status %(answer)s.")
    if answer.is_redirect:
        message = N_("The receiver redirects (HTTP %(answer)s). Give its final address instead.")
    return outbound.OutboundError(message, answer=answer.status_code)
