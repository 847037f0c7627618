import asyncio
import inspect
import itertools
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote

from . import _json
from ._grant import Grant, GrantError, GrantVerifier
from ._http import Problem, Transport, Unanswered, back_off, is_passing

# A request for calls is never abandoned, since its answer may hold some. So its wait is short: it bounds a stop.
TAKE_WAIT = "2s"
MAX_TAKEN = 64
MAX_RESULT = 2**20 - 1024  # a report's limit in bytes, less room for its other fields
REQUEST_TIMEOUT = 30
REPORT_PATIENCE = 120

log = logging.getLogger("aval_client")


@dataclass(frozen=True)
class Call:
    """A call that Aval has permitted. Take the tenant and the user from its grant."""

    grant: Grant
    deadline: datetime  # when Aval stops waiting; a later report still ends an effect


# To return says that it is done, to raise Refusal that nothing happened, and anything else that this is not known.
ToolFunction = Callable[[dict[str, Any], Call], object]


class Refusal(Exception):
    """Says that a function did nothing. 404 is a read that found nothing; result is for the catalogue's errors."""

    def __init__(self, status: int = 422, result: object = None) -> None:
        if not 400 <= status < 500:
            raise ValueError("a refusal's status must be a 4xx")
        super().__init__("the call was refused")
        self.status, self.result = status, result


class Runner:
    def __init__(self, http: Transport, backend: str, tools: Mapping[str, ToolFunction], audience: str) -> None:
        self._http, self._tools = http, tools
        self._path = "/v1/runners/" + quote(backend, safe="")
        self._verifier = GrantVerifier(http.url, audience, pool=http.pool)

    def serve(self, concurrency: int, stop: threading.Event) -> None:
        running: set[Future[None]] = set()
        with ThreadPoolExecutor(concurrency, "aval-runner") as threads:
            while not stop.is_set():
                calls = self._take(min(concurrency - len(running), MAX_TAKEN), stop)
                running |= {threads.submit(self._answer, call) for call in calls}
                running = wait(running, None if len(running) >= concurrency else 0, FIRST_COMPLETED).not_done

    def _take(self, limit: int, stop: threading.Event) -> list[dict[str, str]]:
        ask = {"limit": limit, "wait": TAKE_WAIT}
        for failures in itertools.count():
            try:
                return list(self._http.call("POST", self._path + "/take", ask, timeout=REQUEST_TIMEOUT)["calls"])
            except (Problem, Unanswered) as error:
                if not is_passing(error):
                    raise
                log.warning("cannot take calls: %s", error)
            if stop.wait(back_off(failures)):
                break
        return []

    def _answer(self, call: dict[str, str]) -> None:
        status, result = self._run(call)
        report = {"status": status, "result": result}
        try:
            if len(_json.dumps(result).encode()) > MAX_RESULT:
                raise ValueError("it is over 1 MiB")
        except Exception:  # what happened stands, even without its result
            log.exception("the result of %s, a call of %s, cannot be sent", call["id"], call["tool"])
            report = {"status": status, "too_large": True}
        self._report(call["id"], report)

    def _run(self, call: dict[str, str]) -> tuple[int, object]:
        try:
            grant = self._verifier.verify(call["grant"], "RUN", call["tool"], call["arguments"].encode())
        except GrantError as error:
            log.error("%s, a call of %s, failed: %s", call["id"], call["tool"], error)
            return error.status, None
        if call["tool"] not in self._tools:
            log.error("this runner has no function %s", call["tool"])
            return 421, None
        try:
            permitted = Call(grant, datetime.fromisoformat(call["deadline"]))
            result = self._tools[call["tool"]](_json.loads(call["arguments"]), permitted)
            return 200, asyncio.run(result) if inspect.iscoroutine(result) else result
        except Refusal as refusal:
            return refusal.status, refusal.result
        except BaseException:
            log.exception("%s, a call of %s, failed", call["id"], call["tool"])
            return 500, None

    def _report(self, id: str, report: dict[str, object]) -> None:
        deadline = time.monotonic() + REPORT_PATIENCE
        for failures in itertools.count():
            try:
                self._http.call("POST", f"{self._path}/calls/{quote(id, safe='')}", report, timeout=REQUEST_TIMEOUT)
                return
            except (Problem, Unanswered) as error:
                if isinstance(error, Problem) and error.status == 404:  # an earlier attempt arrived
                    return
                if is_passing(error) and time.monotonic() < deadline:
                    time.sleep(back_off(failures))
                elif not is_passing(error) and "result" in report:  # which Aval, or a proxy, may be unable to take
                    report = {"status": report["status"], "too_large": True}
                else:
                    log.error("cannot report %s, whose status is %s: %s", id, report["status"], error)
                    return
