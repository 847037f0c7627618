// What each client must be able to do through Aval: list tools, read, get a pending write, and see it finish.
import assert from "node:assert/strict";

/**
 * @param {string[]} names the tools that the client listed
 * @param {(tool: string, args: Record<string, unknown>) => Promise<unknown>} call
 */
export async function story(names, call) {
  /** @type {(tool: string, args: Record<string, unknown>) => Promise<string>} */
  const seen = async (tool, args) => JSON.stringify(await call(tool, args));

  assert.deepEqual(names.filter((name) => !name.startsWith("aval_")), ["read_note", "write_note"]);
  assert.ok(names.includes("aval_status"));
  assert.match(await seen("read_note", { path: `${process.env.NOTES}/welcome.txt` }), /Good morning/);

  const pending = await seen("write_note", { path: process.env.NOTE, content: "written after consent" });
  assert.match(pending, /status: pending/);
  const id = pending.match(/act_\w+/)?.[0];
  assert.match(await seen("aval_status", { id }), /status: pending/);

  const outcome = seen("aval_status", { id, wait: 45 });
  await confirm(`${process.env.AVAL_URL}/v1/actions/${id}`);
  assert.match(await outcome, /Successfully wrote/);
}

/** @param {string} action its address */
async function confirm(action) {
  const headers = { Authorization: `Bearer ${process.env.USER_TOKEN}`, "Content-Type": "application/json" };
  const { hash } = await (await fetch(action, { headers })).json();
  const reply = await fetch(`${action}/confirm`, { method: "POST", headers, body: JSON.stringify({ hash }) });
  assert.equal(reply.status, 200);
}
