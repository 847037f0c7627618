// Drives the catalogue's tools with the Vercel AI SDK and its mock model.
import assert from "node:assert/strict";
import { Aval } from "@aval-gateway/client";
import { aiTools } from "@aval-gateway/client/ai";
import { generateText, isStepCount } from "ai";
import { MockLanguageModelV4 } from "ai/test";

const { AVAL_URL = "", APP_KEY = "", RUNNER_KEY = "" } = process.env;
const app = new Aval(AVAL_URL, APP_KEY);
const conversation = await app.open({ user: { id: "ana" } });
const stop = new AbortController();
/** @type {unknown[]} */
const ran = [];
const serving = app.withToken(RUNNER_KEY).serve("app", {
  echo: (args) => ({ calls: ran.push(args), long: 9007199254740993n }),
  pay: (args) => ran.push(args),
}, { signal: stop.signal });

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const calls = [["echo", '{"n": 1}'], ["pay", '{"mode": "ok"}'], ["pay", '{"mode": 7}'], ["echo", '{"n": 9007199254740993}']];
const model = new MockLanguageModelV4({
  doGenerate: [
    {
      content: calls.map(([toolName, input], i) => ({ type: "tool-call", toolCallId: `c${i}`, toolName, input })),
      finishReason: { unified: "tool-calls", raw: undefined }, usage, warnings: [],
    },
    { content: [{ type: "text", text: "Please confirm." }], finishReason: { unified: "stop", raw: undefined }, usage, warnings: [] },
  ],
});

const tools = await aiTools(app.withToken(conversation.agent_token));
const { text } = await generateText({ model, tools, prompt: "Pay.", stopWhen: isStepCount(5) });

assert.equal(text, "Please confirm.");
assert.match(JSON.stringify(model.doGenerateCalls[0].tools), /"name":"pay".*"required":\["mode"\]/);
const told = model.doGenerateCalls[1].prompt.flatMap((message) => (message.role === "tool" ? message.content : []));
const expected = [/succeeded.*9007199254740993/, /awaiting_confirmation/, /invalid/, /too large a number/];
assert.equal(told.length, expected.length);
for (const [i, pattern] of expected.entries()) assert.match(JSON.stringify(told[i]), pattern);
assert.deepEqual(ran, [{ n: 1 }]);
stop.abort();
await serving;
console.log("done");
