"""Client for Aval. It decides nothing: a refusal is an action with a status."""

from ._client import Aval, for_model, is_pending
from ._grant import Grant, GrantError, GrantVerifier
from ._http import Problem, Unanswered
from ._runner import Call, Refusal, ToolFunction
from ._types import Action, Conversation, Event, Link, Opening, Status, Tool, User
from ._webhook import Notification, WebhookError, verify_webhook

__all__ = [
    "Action", "Aval", "Call", "Conversation", "Event", "Grant", "GrantError", "GrantVerifier", "Link", "Notification",
    "Opening", "Problem", "Refusal", "Status", "Tool", "ToolFunction", "Unanswered", "User", "WebhookError",
    "for_model", "is_pending", "verify_webhook",
]  # fmt: skip
