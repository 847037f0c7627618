"""A small site with a chat, on any OpenAI-compatible endpoint. All that concerns Aval is in gateway.py."""

import os
import re
import secrets
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import urllib3

import gateway
from shop import FILES

MODEL_URL, MODEL = os.environ["MODEL_URL"], os.environ["MODEL"]
INSTRUCTIONS = "You help a bookshop's customer. Say that something is done only if its status is succeeded."


class Chat:
    def __init__(self, customer: str) -> None:
        self.aval = gateway.Connection(customer)
        self.messages: list[object] = []
        self.news: list[str] = []

    def answer(self, question: str) -> str:
        self.messages.append({"role": "user", "content": question})
        for _ in range(8):
            system = {"role": "system", "content": "\n".join([INSTRUCTIONS, *self.news])}
            reply = urllib3.request(
                "POST",
                MODEL_URL + "/chat/completions",
                headers={"Authorization": "Bearer " + os.environ.get("MODEL_KEY", "none")},
                json={"model": MODEL, "messages": [system, *self.messages], "tools": self.aval.tools},
                timeout=120,
            )
            if reply.status != 200:
                raise RuntimeError(f"the model answered {reply.status}")
            message, results = reply.json()["choices"][0]["message"], []
            for wish in message.get("tool_calls") or []:
                result = self.aval.call(wish["function"]["name"], wish["function"]["arguments"])
                results.append({"role": "tool", "tool_call_id": wish["id"], "content": result})
            self.messages += [message, *results]
            if not results:
                return message.get("content") or ""
        return "I could not finish that."


chats: dict[str, Chat] = {}  # by cookie


def tell(conversation: str, news: str) -> None:
    for chat in list(chats.values()):
        if chat.aval.id == conversation:
            chat.news.append(news)


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/chat.js":
            return self.reply(200, "javascript", (FILES / "chat.js").read_text())
        if self.path != "/":
            return self.reply(404, "plain", "There is no such page.")
        cookie = secrets.token_hex()
        chats[cookie] = chat = Chat("ana")  # a real site names whoever has signed in
        page = (FILES / "index.html").read_text().replace("AVAL_URL", os.environ["AVAL_URL"])
        self.reply(200, "html", page.replace("USER_TOKEN", chat.aval.user_token), cookie)

    def do_POST(self) -> None:
        question = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cookie = re.search(r"\bchat=(\w+)", self.headers.get("Cookie", ""))
        if not cookie or cookie[1] not in chats:
            return self.reply(404, "plain", "Reload the page.")
        try:
            self.reply(200, "plain", chats[cookie[1]].answer(question.decode()))
        except Exception:
            traceback.print_exc()
            self.reply(502, "plain", "Something went wrong. Check your orders before you try again.")

    def reply(self, status: int, kind: str, body: str, cookie: str = "") -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        if cookie:
            self.send_header("Set-Cookie", f"chat={cookie}; HttpOnly; SameSite=Strict")
        self.end_headers()
        self.wfile.write(body.encode())


server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "3000"))), Site)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
Thread(target=server.serve_forever, daemon=True).start()
Thread(target=gateway.follow_outcomes, args=[tell], daemon=True).start()
gateway.serve_tools()
