import json
from collections.abc import Mapping
from typing import Any

import urllib3

from . import _json


class Problem(Exception):
    """Aval's answer to a request that is itself wrong, or that it could not serve."""

    def __init__(self, status: int, document: str | bytes, request_id: str = "") -> None:
        try:
            fields = dict(json.loads(document))
        except (ValueError, TypeError):  # a proxy's error page is no problem document
            fields = {}
        super().__init__(fields.get("detail", f"HTTP status {status}"))
        self.status = status
        self.code: str = fields.get("code", "")  # such as "credential"; empty if it was not Aval that answered
        self.request_id = request_id  # the reference in the audit log


class Unanswered(ConnectionError):
    """No answer came. Aval may or may not have had the request."""


def is_passing(error: Exception) -> bool:
    """Whether the same request may do better later."""
    return not isinstance(error, Problem) or error.status >= 500 or error.status in (408, 429)


def back_off(failures: int) -> float:
    """Seconds to sleep after so many failures in a row."""
    return 0.1 * (1 << min(failures, 5))


def new_pool() -> urllib3.PoolManager:
    return urllib3.PoolManager(maxsize=128, retries=False)  # which also follows no redirect


class Transport:
    """Makes requests with one credential, each once."""

    def __init__(self, url: str, secret: str, pool: urllib3.PoolManager) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError("Aval's address must start with http:// or https://")
        if len(secret.split()) != 1:  # http.client's own complaint would quote it
            raise ValueError("Aval's key or token is missing, or holds a space")
        self.url = url.rstrip("/")
        self.pool = pool
        self._headers = {"Authorization": f"Bearer {secret.strip()}", "Content-Type": "application/json"}

    def send(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        headers: Mapping[str, str] | None = None,
        timeout: float = 300,  # outlasts the longest call that a catalogue can ask for
        stream: bool = False,
    ) -> urllib3.BaseHTTPResponse:
        try:
            response = self.pool.urlopen(
                method,
                self.url + path,
                body=None if body is None else _json.dumps(body).encode(),
                headers={**self._headers, **(headers or {})},
                timeout=urllib3.Timeout(connect=10, read=timeout),
                preload_content=not stream,
                redirect=False,
            )
            if response.status >= 300:
                raise Problem(response.status, response.data, response.headers.get("Aval-Request-Id", ""))
        except urllib3.exceptions.HTTPError as error:
            raise Unanswered(f"no answer from Aval at {self.url}") from error
        return response

    def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        response = self.send(method, path, body, **options)
        return None if response.status == 204 else _json.loads(response.data)
