import copy
import math
import threading
import time
from collections.abc import Generator, Mapping
from typing import Any, Self, Unpack, cast
from urllib.parse import quote

import urllib3

from . import _json
from ._events import follow
from ._http import Problem, Transport, Unanswered, back_off, is_passing, new_pool
from ._runner import Runner, ToolFunction
from ._types import Action, Conversation, Event, Link, Opening, Tool, User


def is_pending(action: Action) -> bool:
    """Whether there is any use in waiting for an action."""
    return action["status"] in ("awaiting_confirmation", "awaiting_approval", "needs_info", "approved", "running")


def for_model(action: Action) -> str:
    """The text to hand to the model as the tool's result."""
    shown = ("id", "status", "message", "result", "warnings", "next")
    return _json.dumps({name: action.get(name) for name in shown if name in action})


def _conversation(id: str) -> str:
    return "/v1/conversations/" + quote(id, safe="")


def _action(id: str) -> str:
    return "/v1/actions/" + quote(id, safe="")


class Aval:
    """Speaks to Aval with one credential: a key, or one of a conversation's tokens. Threads may share it.

    Its methods raise Problem if the request is wrong, and Unanswered if no answer comes.
    """

    def __init__(self, url: str, secret: str, *, pool: urllib3.PoolManager | None = None) -> None:
        self._http = Transport(url, secret, pool or new_pool())

    def with_token(self, token: str) -> Self:
        """A client that has another credential and the same connections."""
        other = copy.copy(self)
        other._http = Transport(self._http.url, token, self._http.pool)
        return other

    def open(self, **opening: Unpack[Opening]) -> Conversation:
        """App: starts a conversation."""
        return cast(Conversation, self._http.call("POST", "/v1/conversations", opening))

    def renew(self, id: str, ttl: str = "") -> Conversation:
        """App: replaces a conversation's tokens."""
        return cast(Conversation, self._http.call("POST", _conversation(id) + "/renew", {"ttl": ttl}))

    def name_user(self, id: str, user: User) -> None:
        """App: says who the visitor of an anonymous conversation is."""
        self._http.call("POST", _conversation(id) + "/user", user)

    def mark_untrusted(self, id: str) -> None:
        """App: says that the model has been given outside content."""
        self._http.call("POST", _conversation(id) + "/untrusted", {})

    def revoke(self, id: str) -> None:
        """App: ends a conversation, and cancels what it has waiting."""
        self._http.call("DELETE", _conversation(id))

    def link(self, id: str) -> Link:
        """App: a one-time link to an action's page. It is for the visitor, never for the model."""
        return cast(Link, self._http.call("POST", _action(id) + "/link", {}))

    def tools(self) -> list[Tool]:
        """Agent: the tools that this conversation may use."""
        # With floats for a schema's bounds, since a model's library cannot write a Decimal.
        return cast(list[Tool], self._http.send("GET", "/v1/tools?format=openai").json())

    def propose(
        self, tool: str, arguments: str | Mapping[str, Any] = "{}", *, repeat_of: str = "", idempotency_key: str = ""
    ) -> Action:
        """Agent: puts a tool call to Aval. It is sent once: after Unanswered, Aval may have acted on it.

        arguments is best the model's own JSON text. With an idempotency_key it is safe to send again at any time.
        """
        body = {"tool": tool, "arguments": arguments, "repeat_of": repeat_of}
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        return cast(Action, self._http.call("POST", "/v1/actions", body, headers=headers))

    def get(self, id: str) -> Action:
        """An action as it stands."""
        return cast(Action, self._http.call("GET", _action(id)))

    def wait(self, id: str, seconds: float = math.inf) -> Action:
        """An action once it is no longer pending, or as it stands after the time. Lost connections are ridden out."""
        deadline, failures = time.monotonic() + seconds, 0
        while True:
            wait = min(max(deadline - time.monotonic(), 0), 30)  # within what proxies allow a silent request
            try:
                action: Action = self._http.call("GET", f"{_action(id)}?wait={wait:.3f}s", timeout=wait + 30)
                if not is_pending(action) or time.monotonic() >= deadline:
                    return action
                failures = 0
            except (Problem, Unanswered) as error:
                if not is_passing(error) or time.monotonic() >= deadline:
                    raise
                time.sleep(back_off(failures))
                failures += 1

    def confirm(self, id: str, hash: str) -> Action:
        """User: consents to the action that was shown with this hash, and gets the outcome."""
        return cast(Action, self._http.call("POST", _action(id) + "/confirm", {"hash": hash}))

    def decline(self, id: str, hash: str) -> Action:
        """User: refuses the action that was shown with this hash."""
        return cast(Action, self._http.call("POST", _action(id) + "/decline", {"hash": hash}))

    def cancel(self, id: str) -> Action:
        """User: takes back an action that has not run."""
        return cast(Action, self._http.call("POST", _action(id) + "/cancel", {}))

    def events(self, cursor: str = "") -> Generator[Event, None, None]:
        """App or user: follows actions, resuming after lost connections, until it is closed or meets a Problem."""
        return follow(self._http, cursor)

    def serve(
        self,
        backend: str,
        tools: Mapping[str, ToolFunction],
        *,
        audience: str = "",
        concurrency: int = 16,
        stop: threading.Event | None = None,
    ) -> None:
        """Runner: serves a backend's functions in threads until stop is set, then finishes the calls in hand."""
        Runner(self._http, backend, tools, audience or backend).serve(concurrency, stop or threading.Event())
