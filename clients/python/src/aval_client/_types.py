from typing import Any, Literal, NamedTuple, NotRequired, Required, TypedDict

Status = Literal[
    "awaiting_confirmation", "awaiting_approval", "needs_info", "approved", "running", "unknown",
    "succeeded", "failed", "drafted", "invalid", "blocked", "suspended", "handed_off",
    "declined", "rejected", "cancelled", "expired", "superseded",
]  # fmt: skip


class User(TypedDict):
    """A visitor whom the app has identified."""

    id: str
    attrs: NotRequired[dict[str, Any]]


class Opening(TypedDict, total=False):
    tenant: str
    user: User
    locale: str
    timezone: str
    ttl: str  # such as "2h"
    untrusted: bool
    trusted_client: bool


class Conversation(TypedDict):
    id: str
    agent_token: str  # for the model loop
    user_token: str  # for the visitor alone: it can consent
    expires_at: str


class Function(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]


class Tool(TypedDict):
    """A tool, in the form that OpenAI-compatible endpoints take."""

    type: Literal["function"]
    function: Function


class Action(TypedDict, total=False):
    """The caller's share of a proposed call. A number with a fraction is a Decimal."""

    id: Required[str]
    tool: str
    status: Required[Status]
    code: str
    message: Required[str]
    next: Literal["login", "wait", "retry", "form", "callback", "human"]
    arguments: dict[str, Any]
    result: Any
    rules: Required[list[str]]
    warnings: list[str]
    question: str
    url: str
    expires_at: str
    replaces: str
    replaced_by: str
    replayed: bool
    conversation: str  # in the app's events
    # For those who consent.
    hash: str
    summary: dict[Literal["what", "object", "consequences", "undo"], str]
    differences: list[dict[Literal["field", "before", "after"], str]]


class Link(TypedDict):
    url: str
    expires_at: str


class Event(NamedTuple):
    """How an action now stands. The same status can come twice."""

    action: Action
    cursor: str  # where to resume; empty among the recent actions with which a fresh stream starts
