import base64
import hmac
import json
import time
from collections.abc import Iterable
from typing import Protocol, TypedDict

TOLERANCE = 300  # seconds


class Subject(TypedDict, total=False):
    action: str
    tenant: str
    tool: str
    groups: list[str]
    url: str


class Notification(TypedDict):
    type: str
    timestamp: str
    data: Subject


class Headers(Protocol):
    """A dict, or any framework's headers."""

    def items(self) -> Iterable[tuple[str, str]]: ...


class WebhookError(Exception):
    """A post is not one that Aval signed in the last five minutes."""


def verify_webhook(secret: str, headers: Headers, body: bytes) -> Notification:
    """Checks a post's Standard Webhooks signature, and returns its notification. body is the bytes as they arrived."""
    key = base64.b64decode(secret.removeprefix("whsec_"))
    if not key:  # anyone can sign with that
        raise ValueError("the webhook's secret is empty")
    fields = {name.lower(): value for name, value in headers.items()}
    id, sent, signatures = (fields.get("webhook-" + name, "") for name in ("id", "timestamp", "signature"))
    expected = b"v1," + base64.b64encode(hmac.digest(key, f"{id}.{sent}.".encode(errors="replace") + body, "sha256"))
    if not any(hmac.compare_digest(given, expected) for given in signatures.encode(errors="replace").split()):
        raise WebhookError("the webhook's signature does not hold")
    if not sent.isdecimal() or abs(time.time() - int(sent)) > TOLERANCE:
        raise WebhookError("the webhook was not signed in the last five minutes")
    notification: Notification = json.loads(body)
    return notification
