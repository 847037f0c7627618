import { backOff, isPassing, Problem, type Transport } from "./http.js";
import { parse } from "./json.js";
import type { Action, ActionEvent } from "./types.js";

/** More than two of Aval's heartbeats, in milliseconds. */
const maxSilence = 45_000;

export async function* follow(http: Transport, cursor: string, signal?: AbortSignal): AsyncGenerator<ActionEvent> {
  for (let failures = 0; !signal?.aborted; await backOff(failures++, signal)) {
    try {
      let fields = new Map<string, string>();
      for await (const line of lines(http, cursor, signal)) {
        if (line) {
          const [, name = "", value = ""] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
          fields.set(name, value);
          continue;
        }
        const [event, data = ""] = [fields.get("event"), fields.get("data")];
        cursor = fields.get("id") ?? cursor;
        fields = new Map();
        if (event === "ready") failures = 0;
        if (event === "end") throw new Problem(401, parse(data) as object);
        if (event === "action") yield { action: parse(data) as Action, cursor };
      }
    } catch (error) {
      if (!isPassing(error)) throw error;
    }
  }
}

/** The whole lines of one connection. */
async function* lines(http: Transport, cursor: string, signal?: AbortSignal): AsyncGenerator<string> {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  let silence = setTimeout(hangUp, maxSilence);
  signal?.addEventListener("abort", hangUp);
  try {
    const headers: Record<string, string> = cursor ? { "Last-Event-ID": cursor } : {};
    const { body } = await http.send("GET", "/v1/events", { headers, signal: connection.signal });
    let unfinished = "";
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
      clearTimeout(silence); // a slow consumer is not a silent server
      const parts = text.split("\n");
      parts[0] = unfinished + parts[0];
      unfinished = parts.pop() ?? "";
      yield* parts;
      silence = setTimeout(hangUp, maxSilence);
    }
  } finally {
    clearTimeout(silence);
    signal?.removeEventListener("abort", hangUp);
    hangUp();
  }
}
