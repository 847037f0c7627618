import { setTimeout as sleep } from "node:timers/promises";
import { parse, stringify } from "./json.js";

/** Aval's answer to a request that is itself wrong, or that it could not serve. */
export class Problem extends Error {
  override name = "Problem";
  /** Such as "credential" or "stale_hash"; empty if it was not Aval that answered. */
  readonly code: string;

  /** @param requestId The reference in the audit log. */
  constructor(readonly status: number, document: { code?: string; detail?: string } | null, readonly requestId = "") {
    super(document?.detail ?? `HTTP status ${status}`);
    this.code = document?.code ?? "";
  }
}

interface Options {
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Makes requests with one credential, each once. */
export class Transport {
  readonly url: string;
  readonly #secret: string;

  constructor(url: string, secret: string) {
    if (!/^https?:\/\//.test(url)) throw new TypeError("Aval's address must start with http:// or https://");
    // Checked here because fetch's own complaint would quote it.
    if (!/^\S+$/.test(secret?.trim() ?? "")) throw new TypeError("Aval's key or token is missing, or holds a space");
    this.url = url.replace(/\/+$/, "");
    this.#secret = secret.trim();
  }

  async send(method: string, path: string, { body, headers, signal }: Options = {}): Promise<Response> {
    const response = await fetch(this.url + path, {
      method,
      headers: { Authorization: `Bearer ${this.#secret}`, "Content-Type": "application/json", ...headers },
      ...(body !== undefined && { body: stringify(body) }),
      redirect: "manual",
      signal,
    });
    if (response.ok) return response;
    const document = await response.json().catch(() => null); // a proxy's error page is no problem document
    throw new Problem(response.status, document as object | null, response.headers.get("Aval-Request-Id") ?? "");
  }

  async call<Reply = void>(method: string, path: string, options?: Options): Promise<Reply> {
    const response = await this.send(method, path, options);
    return (response.status === 204 ? undefined : parse(await response.text())) as Reply;
  }
}

/** Whether the same request may do better later. */
export function isPassing(error: unknown): boolean {
  return !(error instanceof Problem) || error.status >= 500 || error.status === 429 || error.status === 408;
}

/** Sleeps longer with each failure in a row, but not past an abort. */
export async function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  await sleep(100 << Math.min(failures, 5), undefined, { signal }).catch(() => {});
}
