import base64
import hashlib
import json
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import NotRequired, TypedDict

import jwt
import urllib3

from ._http import new_pool

MAX_LIFETIME = 60
CLOCK_SKEW = 10
KEYS_MAX_AGE = 300
FETCH_INTERVAL = 1  # so that made-up key ids cannot turn a backend against Aval


class Grant(TypedDict):
    """What Aval has permitted."""

    aud: str
    tenant: str
    sub: str  # the app's id for the user, if verified; otherwise a random value
    verified: bool
    tool: str
    target: NotRequired[str]
    action: str  # the same on every attempt: an effect's idempotency key
    digest: str
    jti: str
    iat: int
    exp: int


class GrantError(Exception):
    """A reason not to serve a request. Answer with the status, and put the code in the header Aval-Grant-Refused."""

    def __init__(self, code: str) -> None:
        super().__init__(f"the grant is refused: {code}")
        self.code = code
        self.status = {"wrong_audience": 403, "wrong_request": 403, "reused": 409, "unavailable": 424}.get(code, 401)


class GrantVerifier:
    """Checks that requests come from Aval, and were permitted exactly as they arrived. Keep one for the process.

    Whoever answers at url can mint grants, so use HTTPS or loopback. first_use records a grant's id for so many
    seconds, in one atomic step, and says if it was new: replicas and worker processes need one that they share.
    """

    def __init__(
        self,
        url: str,
        audience: str,
        *,
        first_use: Callable[[str, int], bool] | None = None,
        pool: urllib3.PoolManager | None = None,
    ) -> None:
        self._keys = _Keys(url.rstrip("/") + "/.well-known/jwks.json", pool or new_pool())
        self._audience = audience
        self._first_use = first_use or _Memory().first_use

    def verify(self, token: str | None, method: str, target: str, body: bytes = b"") -> Grant:
        """Checks the header Aval-Grant and uses it up. target is the path and query of the request line, undecoded."""
        grant = self._signed(token)
        digest = base64.urlsafe_b64encode(hashlib.sha256(f"{method}\n{target}\n".encode() + body).digest())
        now = time.time()
        for code, refused in (
            ("wrong_audience", not grant["aud"] or grant["aud"] != self._audience),
            ("wrong_request", grant["digest"] != digest.decode().rstrip("=")),
            ("too_long", grant["exp"] - grant["iat"] > MAX_LIFETIME),
            ("early", grant["iat"] > now + CLOCK_SKEW),
            ("expired", grant["exp"] <= now),
        ):
            if refused:
                raise GrantError(code)
        try:
            first = self._first_use(grant["jti"], math.ceil(grant["exp"] - now + CLOCK_SKEW))
        except Exception as error:
            raise GrantError("unavailable") from error
        if not first:
            raise GrantError("reused")
        return grant

    def _signed(self, token: str | None) -> Grant:
        if not token:
            raise GrantError("missing")
        try:
            header = jwt.get_unverified_header(token)
            if header.get("typ") == "aval-grant+jwt":
                key = self._keys.get(header.get("kid", ""))
                grant: Grant = json.loads(jwt.PyJWS().decode(token, key, algorithms=["EdDSA"]))
                if grant.keys() >= Grant.__required_keys__ and grant["jti"]:
                    return grant
        except (jwt.PyJWTError, ValueError):
            pass
        raise GrantError("invalid")


class _Keys:
    """Aval's public keys. While they cannot be fetched, the known ones stay in use."""

    def __init__(self, url: str, pool: urllib3.PoolManager) -> None:
        self._url, self._pool = url, pool
        self._lock = threading.Lock()
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._asked = -math.inf
        self._failure: Exception | None = None

    def get(self, id: str) -> jwt.PyJWK:
        with self._lock:
            if time.monotonic() - self._asked > (KEYS_MAX_AGE if id in self._keys else FETCH_INTERVAL):
                try:
                    document = self._pool.request("GET", self._url, timeout=3, redirect=False).json()
                    self._keys, self._failure = {key.key_id: key for key in jwt.PyJWKSet.from_dict(document).keys}, None
                except (urllib3.exceptions.HTTPError, jwt.PyJWTError, ValueError) as error:
                    self._failure = error
                self._asked = time.monotonic()
            if id not in self._keys:
                raise GrantError("unavailable" if self._failure else "invalid") from self._failure
            return self._keys[id]


class _Memory:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._until: OrderedDict[str, float] = OrderedDict()

    def first_use(self, id: str, seconds: int) -> bool:
        with self._lock:
            now = time.monotonic()
            while self._until and next(iter(self._until.values())) < now:
                self._until.popitem(last=False)
            if id in self._until:
                return False
            self._until[id] = now + seconds
            return True
