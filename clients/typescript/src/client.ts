import { follow } from "./events.js";
import { backOff, isPassing, Transport } from "./http.js";
import { stringify } from "./json.js";
import { Runner, type RunnerOptions, type ToolFunction } from "./runner.js";
import type { Action, ActionEvent, Conversation, Opening, ProposalOptions, Status, Tool, User } from "./types.js";

const conversationPath = (id: string) => `/v1/conversations/${encodeURIComponent(id)}`;
const actionPath = (id: string) => `/v1/actions/${encodeURIComponent(id)}`;
const pending: Status[] = ["awaiting_confirmation", "awaiting_approval", "needs_info", "approved", "running"];

/** Whether there is any use in waiting for an action. */
export function isPending(action: Action): boolean {
  return pending.includes(action.status);
}

/** The text to hand to the model as the tool's result. */
export function forModel({ id, status, message, result, warnings, next }: Action): string {
  return stringify({ id, status, message, result, warnings, next });
}

/**
 * Speaks to Aval with one credential. It decides nothing: a refusal is an action with a status, and an exception means
 * that the request was wrong (a Problem) or went unanswered.
 */
export class Aval {
  readonly #http: Transport;

  /** @param secret A key, or one of a conversation's tokens. */
  constructor(url: string, secret: string) {
    this.#http = new Transport(url, secret);
  }

  /** A client of the same Aval, with another credential. */
  withToken(token: string): Aval {
    return new Aval(this.#http.url, token);
  }

  /** App: starts a conversation. */
  open(opening: Opening = {}): Promise<Conversation> {
    return this.#http.call("POST", "/v1/conversations", { body: opening });
  }

  /** App: replaces a conversation's tokens. */
  renew(id: string, ttl?: string): Promise<Conversation> {
    return this.#http.call("POST", `${conversationPath(id)}/renew`, { body: { ttl } });
  }

  /** App: says who the visitor of an anonymous conversation is. */
  nameUser(id: string, user: User): Promise<void> {
    return this.#http.call("POST", `${conversationPath(id)}/user`, { body: user });
  }

  /** App: says that the model has been given outside content. */
  markUntrusted(id: string): Promise<void> {
    return this.#http.call("POST", `${conversationPath(id)}/untrusted`, { body: {} });
  }

  /** App: ends a conversation, and cancels what it has waiting. */
  revoke(id: string): Promise<void> {
    return this.#http.call("DELETE", conversationPath(id));
  }

  /** App: a one-time link to an action's page. It is for the visitor, never for the model. */
  link(id: string): Promise<{ url: string; expires_at: string }> {
    return this.#http.call("POST", `${actionPath(id)}/link`, { body: {} });
  }

  /** Agent: the tools that this conversation may use. */
  tools(): Promise<Tool[]> {
    return this.#http.call("GET", "/v1/tools?format=openai");
  }

  /**
   * Agent: puts a tool call to Aval. It is sent once: after an exception that is no Problem, Aval may have acted on it.
   * @param args Best the model's own JSON text, whose numbers then keep every digit.
   */
  propose(tool: string, args: string | object = {}, options: ProposalOptions = {}): Promise<Action> {
    return this.#http.call("POST", "/v1/actions", {
      body: { tool, arguments: args, repeat_of: options.repeatOf },
      headers: options.idempotencyKey ? { "Idempotency-Key": options.idempotencyKey } : {},
      signal: options.signal,
    });
  }

  /** An action as it stands. */
  get(id: string): Promise<Action> {
    return this.#http.call("GET", actionPath(id));
  }

  /** An action once it is no longer pending, or as it stands after the time. Lost connections are ridden out. */
  async wait(id: string, { seconds = Infinity, signal }: { seconds?: number; signal?: AbortSignal } = {}): Promise<Action> {
    const deadline = performance.now() + seconds * 1000;
    for (let failures = 0; ; ) {
      // Half a minute is within what proxies allow a silent request.
      const wait = Math.ceil(Math.min(Math.max(deadline - performance.now(), 0), 30_000));
      try {
        const action = await this.#http.call<Action>("GET", `${actionPath(id)}?wait=${wait}ms`, { signal });
        if (!isPending(action) || performance.now() >= deadline) return action;
        failures = 0;
      } catch (error) {
        if (!isPassing(error) || signal?.aborted || performance.now() >= deadline) throw error;
        await backOff(failures++, signal);
      }
    }
  }

  /** User: consents to the action that was shown with this hash, and gets the outcome. */
  confirm(id: string, hash: string): Promise<Action> {
    return this.#http.call("POST", `${actionPath(id)}/confirm`, { body: { hash } });
  }

  /** User: refuses the action that was shown with this hash. */
  decline(id: string, hash: string): Promise<Action> {
    return this.#http.call("POST", `${actionPath(id)}/decline`, { body: { hash } });
  }

  /** User: takes back an action that has not run. */
  cancel(id: string): Promise<Action> {
    return this.#http.call("POST", `${actionPath(id)}/cancel`, { body: {} });
  }

  /** App or user: follows actions, resuming after lost connections, until the signal or a Problem. */
  events({ cursor = "", signal }: { cursor?: string; signal?: AbortSignal } = {}): AsyncGenerator<ActionEvent> {
    return follow(this.#http, cursor, signal);
  }

  /** Runner: serves a backend's functions until the signal, then finishes and reports the calls that it has taken. */
  async serve(backend: string, tools: Record<string, ToolFunction>, options: RunnerOptions = {}): Promise<void> {
    await new Runner(this.#http, backend, tools, options).serve();
  }
}
