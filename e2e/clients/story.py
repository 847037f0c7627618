"""Prints story.txt, if the client works."""

import json
import os
import re
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import aval_client as aval

app = aval.Aval(os.environ["AVAL_URL"], os.environ["APP_KEY"])
threads, stop = ThreadPoolExecutor(10), threading.Event()
ran: list[str] = []
in_hand: list[None] = []
crowds = [2]


@contextmanager
def failing(what: str) -> Iterator[None]:
    try:
        yield
    except (aval.Problem, aval.GrantError) as error:
        print(f"{what}: {error.status} {error.code}")
    except aval.Unanswered:
        print(f"{what}: unanswered")
    except aval.WebhookError:
        print(f"{what}: refused")


async def echo(args: dict[str, Any], call: aval.Call) -> object:
    in_hand.append(None)
    crowds.append(len(in_hand))
    time.sleep(0.05)
    in_hand.pop()
    return {**args, "user": call.grant["sub"]}


def pay(args: dict[str, Any], _: aval.Call) -> object:
    mode = args["mode"]
    if mode == "stop":
        stop.set()
        time.sleep(2.5)  # outlasts the request for calls that is under way
    ran.append(mode)
    if mode == "refuse":
        raise aval.Refusal()
    if mode == "crash":
        app.with_token("wrong").open()  # whose 401 says nothing of this call
    return {"huge": "x" * 2_000_000, "unwritable": object()}.get(mode)


class Payment:
    """One that is proposed for a new user."""

    def __init__(self, mode: str) -> None:
        self.conversation = app.open(user={"id": mode})
        self.agent = app.with_token(self.conversation["agent_token"])
        self.user = app.with_token(self.conversation["user_token"])
        self.id = self.agent.propose("pay", {"mode": mode}, idempotency_key="k")["id"]
        self.hash = self.user.get(self.id)["hash"]

    def confirm(self) -> aval.Status:
        return self.user.confirm(self.id, self.hash)["status"]


def reads() -> None:
    with failing("wrong key"):
        app.with_token("wrong").open()
    first = app.open()
    app.name_user(first["id"], {"id": "ana"})
    ana = app.with_token(app.renew(first["id"], "1h")["agent_token"])
    with failing("old token"):
        app.with_token(first["agent_token"]).tools()
    print("tools:", *sorted(tool["function"]["name"] for tool in ana.tools()))
    exact = ana.propose("echo", {"n": 9007199254740993, "p": Decimal("0.1234567890123456789"), "text": "é <b>\n"})
    print("exact:", *re.findall(r'"result":(\{.*?\})', aval.for_model(exact)))
    print("broken arguments:", ana.propose("echo", '{"n": ')["status"])
    with failing("lost answer"):
        ana.propose("echo", {"text": "lose the answer"})
    many = list(threads.map(lambda n: ana.propose("echo", {"n": n})["status"], range(6)))
    print(f"at once: {many.count('succeeded')} succeeded, at most {max(crowds)}")


def effects() -> None:
    for mode in ("ok", "refuse", "crash", "huge", "unwritable", "forged"):
        print(f"{mode}: {Payment(mode).confirm()}, ran {ran.count(mode)}")

    p = Payment("decline")
    app.mark_untrusted(p.conversation["id"])
    assert "#" in app.link(p.id)["url"]
    with failing("wrong hash"):
        p.user.confirm(p.id, "wrong")
    print("out of patience:", p.agent.wait(p.id, 0.01)["status"])
    print("declined:", p.user.decline(p.id, p.hash)["status"])
    assert p.user.cancel(p.id)["status"] == "declined"
    with failing("known key"):
        p.agent.propose("pay", {"mode": "other"}, idempotency_key="k")

    p = Payment("follow")
    waiting = threads.submit(p.agent.wait, p.id)
    with failing("revoked"):
        for action, _ in p.user.events():
            if action["status"] == "awaiting_confirmation":
                p.confirm()
            if action["status"] == "succeeded":
                print("followed:", action["status"])
                print("waited:", waiting.result()["status"])
                app.revoke(p.conversation["id"])


def signatures() -> None:
    cases = json.loads(os.environ["CASES"])
    verifier = aval.GrantVerifier(os.environ["KEYS_URL"], "shop")
    for case in cases["grants"]:
        with failing(name := "grant " + case["name"]):
            print(f"{name}:", verifier.verify(case["token"], "POST", "/pay?a=%2F", b"{}")["sub"])
    secret = os.environ["WEBHOOK_SECRET"]
    for case in cases["webhooks"]:
        with failing(name := "webhook " + case["name"]):
            print(f"{name}:", aval.verify_webhook(secret, case["headers"], case["body"].encode())["type"])


runner = app.with_token(os.environ["RUNNER_KEY"])
serving = threads.submit(runner.serve, "app", {"echo": echo, "pay": pay}, concurrency=2, stop=stop)
try:
    reads()
    effects()
    last = threads.submit(Payment("stop").confirm)
    serving.result()
finally:
    stop.set()
print("stopped: ran", ran.count("stop"))
print("its outcome:", last.result())
with failing("not a runner"):
    app.serve("app", {})
signatures()
