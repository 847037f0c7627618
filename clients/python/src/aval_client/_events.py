import time
from collections.abc import Generator
from contextlib import closing

import urllib3

from . import _json
from ._http import Problem, Transport, Unanswered, back_off, is_passing
from ._types import Event

MAX_SILENCE = 45  # seconds: more than two of Aval's heartbeats


def follow(http: Transport, cursor: str) -> Generator[Event, None, None]:
    failures = 0
    while True:
        try:
            with closing(_messages(http, cursor)) as messages:
                for fields in messages:
                    cursor = fields.get("id", cursor)
                    match fields.get("event"):
                        case "ready":
                            failures = 0
                        case "end":
                            raise Problem(401, fields["data"])
                        case "action":
                            yield Event(_json.loads(fields["data"]), cursor)
        except (Problem, Unanswered, urllib3.exceptions.HTTPError) as error:
            if not is_passing(error):
                raise
        time.sleep(back_off(failures))
        failures += 1


def _messages(http: Transport, cursor: str) -> Generator[dict[str, str], None, None]:
    """The whole messages of one connection."""
    headers = {"Last-Event-ID": cursor} if cursor else {}
    with closing(http.send("GET", "/v1/events", headers=headers, timeout=MAX_SILENCE, stream=True)) as response:
        fields: dict[str, str] = {}
        unfinished = b""
        while chunk := response.read1(1 << 16):
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            for line in lines:
                if line:
                    name, _, value = line.decode().partition(":")
                    fields[name] = value.removeprefix(" ")
                else:
                    yield fields
                    fields = {}
