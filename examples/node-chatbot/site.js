// A small site with a chat, on any OpenAI-compatible endpoint. All that concerns Aval is in aval.js.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { connect, followOutcomes, serveTools } from "./aval.js";

const { AVAL_URL = "", MODEL_URL, MODEL, MODEL_KEY = "none", PORT = "3000" } = process.env;
if (!MODEL_URL || !MODEL) throw new Error("Set MODEL_URL and MODEL.");
const file = (/** @type {string} */ name) => readFileSync(new URL(`../bookshop/${name}`, import.meta.url), "utf8");
const instructions = "You help a bookshop's customer. Say that something is done only if its status is succeeded.";

/** @typedef {Awaited<ReturnType<typeof connect>> & {messages: object[], news: string[]}} Chat */
/** @type {Map<string, Chat>} By cookie. */
const chats = new Map();

async function answer(/** @type {Chat} */ { messages, news, tools, call }, /** @type {string} */ question) {
  messages.push({ role: "user", content: question });
  for (let step = 0; step < 8; step++) {
    const system = { role: "system", content: [instructions, ...news].join("\n") };
    const reply = await fetch(`${MODEL_URL}/chat/completions`, {
      method: "POST",
      headers: { Authorization: `Bearer ${MODEL_KEY}`, "Content-Type": "application/json" },
      body: JSON.stringify({ model: MODEL, messages: [system, ...messages], tools }),
    });
    if (!reply.ok) throw new Error(`the model answered ${reply.status}`);
    const { message } = (await reply.json()).choices[0];
    const results = [];
    for (const { id, function: wish } of message.tool_calls ?? []) {
      results.push({ role: "tool", tool_call_id: id, content: await call(wish.name, wish.arguments) });
    }
    messages.push(message, ...results);
    if (results.length === 0) return message.content ?? "";
  }
  return "I could not finish that.";
}

const server = createServer(async (request, response) => {
  const send = (/** @type {number} */ status, /** @type {string} */ type, /** @type {string} */ body) =>
    response.writeHead(status, { "Content-Type": `text/${type}; charset=utf-8`, "Cache-Control": "no-store" }).end(body);
  try {
    if (request.url === "/chat.js") return send(200, "javascript", file("chat.js"));
    if (request.url === "/") {
      const [cookie, chat] = [randomUUID(), await connect("ana")]; // a real site names whoever has signed in
      chats.set(cookie, { ...chat, messages: [], news: [] });
      response.setHeader("Set-Cookie", `chat=${cookie}; HttpOnly; SameSite=Strict`);
      return send(200, "html", file("index.html").replace("AVAL_URL", AVAL_URL).replace("USER_TOKEN", chat.userToken));
    }
    const chat = chats.get(/\bchat=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1] ?? "");
    if (!chat || request.method !== "POST") return send(404, "plain", "Reload the page.");
    return send(200, "plain", await answer(chat, await text(request)));
  } catch (error) {
    console.error(error);
    return send(502, "plain", "Something went wrong. Check your orders before you try again.");
  }
});

server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
});
await Promise.all([
  serveTools(),
  followOutcomes((conversation, news) => [...chats.values()].find((chat) => chat.id === conversation)?.news.push(news)),
]);
