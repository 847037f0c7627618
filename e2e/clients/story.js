// Prints story.txt, if the client works.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Aval, forModel, GrantError, GrantVerifier, Problem, Refusal, verifyWebhook, WebhookError } from "@aval-gateway/client";

const { AVAL_URL = "", APP_KEY = "", RUNNER_KEY = "", KEYS_URL = "", WEBHOOK_SECRET = "", CASES = "" } = process.env;
const app = new Aval(AVAL_URL, APP_KEY);
const say = (/** @type {string} */ what, /** @type {unknown} */ outcome) => console.log(`${what}: ${outcome}`);
const why = (/** @type {unknown} */ e) => (e instanceof Problem || e instanceof GrantError ? `${e.status} ${e.code}` : "unanswered");

/** @type {string[]} */
const ran = [];
const runs = (/** @type {string} */ mode) => `ran ${ran.filter((m) => m === mode).length}`;
const stop = new AbortController();
let inHand = 0, most = 0;
const serving = app.withToken(RUNNER_KEY).serve("app", {
  async echo(args, { grant }) {
    most = Math.max(most, ++inHand);
    await sleep(50);
    inHand--;
    return { ...args, user: grant.sub };
  },
  async pay({ mode }) {
    if (mode === "stop") {
      stop.abort();
      await sleep(2500); // outlasts the request for calls that is under way
    }
    ran.push(mode);
    if (mode === "refuse") throw new Refusal();
    if (mode === "crash") await app.withToken("wrong").open(); // whose 401 says nothing of this call
    return mode === "huge" ? "x".repeat(2e6) : mode === "unwritable" ? NaN : {};
  },
}, { concurrency: 2, signal: stop.signal });

say("wrong key", await app.withToken("wrong").open().catch(why));
const first = await app.open();
await app.nameUser(first.id, { id: "ana" });
const ana = app.withToken((await app.renew(first.id, "1h")).agent_token);
say("old token", await app.withToken(first.agent_token).tools().catch(why));
say("tools", (await ana.tools()).map((tool) => tool.function.name).toSorted().join(" "));
const exact = await ana.propose("echo", String.raw`{"n": 9007199254740993, "p": 0.1234567890123456789, "text": "é <b>\n"}`);
say("exact", /"result":(\{.*?\})/.exec(forModel(exact))?.[1]);
for (const [p, type] of [["19.10", "number"], ["1e-7", "number"], ["1e20", "object"], ["1e-400", "object"]]) {
  const { result } = await ana.propose("echo", `{"p": ${p}}`);
  assert.equal(typeof Object(result).p, type, p);
}
say("broken arguments", (await ana.propose("echo", '{"n": ')).status);
say("lost answer", await ana.propose("echo", { text: "lose the answer" }).catch(why));
const many = await Promise.all([1n, 2n, 3n, 4n, 5n, 6n].map((n) => ana.propose("echo", { n })));
say("at once", `${many.filter((a) => a.status === "succeeded").length} succeeded, at most ${Math.max(most, 2)}`);

/** Proposes a payment for a new user. */
async function payment(/** @type {string} */ mode) {
  const conversation = await app.open({ user: { id: mode } });
  const [agent, user] = [app.withToken(conversation.agent_token), app.withToken(conversation.user_token)];
  const { id, hash = "" } = await user.get((await agent.propose("pay", { mode }, { idempotencyKey: "k" })).id);
  return { conversation, agent, user, id, hash };
}

for (const mode of ["ok", "refuse", "crash", "huge", "unwritable", "forged"]) {
  const { user, id, hash } = await payment(mode);
  say(mode, `${(await user.confirm(id, hash)).status}, ${runs(mode)}`);
}

let p = await payment("decline");
await app.markUntrusted(p.conversation.id);
assert.match((await app.link(p.id)).url, /#/);
say("wrong hash", await p.user.confirm(p.id, "wrong").catch(why));
say("out of patience", (await p.agent.wait(p.id, { seconds: 0.01 })).status);
say("declined", (await p.user.decline(p.id, p.hash)).status);
assert.equal((await p.user.cancel(p.id)).status, "declined");
say("known key", await p.agent.propose("pay", { mode: "other" }, { idempotencyKey: "k" }).catch(why));

p = await payment("follow");
const waiting = p.agent.wait(p.id);
try {
  for await (const { action } of p.user.events()) {
    if (action.status === "awaiting_confirmation") await p.user.confirm(p.id, p.hash);
    if (action.status !== "succeeded") continue;
    say("followed", action.status);
    say("waited", (await waiting).status);
    await app.revoke(p.conversation.id);
  }
} catch (error) {
  say("revoked", why(error));
}

p = await payment("stop");
const last = p.user.confirm(p.id, p.hash);
await serving;
say("stopped", runs("stop"));
say("its outcome", (await last).status);
say("not a runner", await app.serve("app", {}).catch(why));

const { grants, webhooks } = JSON.parse(CASES);
const verifier = new GrantVerifier(KEYS_URL, "shop");
for (const { name, token } of grants) {
  say(`grant ${name}`, await verifier.verify(token, "POST", "/pay?a=%2F", "{}").then((grant) => grant.sub, why));
}
for (const { name, headers, body } of webhooks) {
  try {
    say(`webhook ${name}`, verifyWebhook(WEBHOOK_SECRET, headers, Buffer.from(body)).type);
  } catch (error) {
    say(`webhook ${name}`, error instanceof WebhookError ? "refused" : error);
  }
}
