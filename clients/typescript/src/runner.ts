import { type Grant, GrantError, GrantVerifier } from "./grant.js";
import { backOff, isPassing, Problem, type Transport } from "./http.js";
import { parse, stringify } from "./json.js";

/** A request for calls is never abandoned, since its answer may hold some. So its wait is short: it bounds a stop. */
const takeWait = "2s";
const maxTaken = 64;
/** A report's limit in bytes, less room for its other fields. */
const maxResult = 2 ** 20 - 1024;
const requestTimeout = 30_000;
const reportPatience = 120_000;

/** A call that Aval has permitted. Take the tenant and the user from its grant. */
export interface Call {
  grant: Grant;
  /** When Aval stops waiting. A later report still ends an effect. */
  deadline: Date;
}

/**
 * Serves a tool. To return says that it is done, to throw a Refusal that nothing happened, and to throw anything else
 * that this is not known. Aval has checked the arguments against the tool's schema, so declare their type to match.
 */
export type ToolFunction = (args: any, call: Call) => unknown;

/** Thrown by a tool's function to say that it did nothing. */
export class Refusal extends Error {
  override name = "Refusal";

  /**
   * @param status A 4xx; 404 if a read found nothing.
   * @param result For the catalogue's errors to look at.
   */
  constructor(readonly status = 422, readonly result?: unknown) {
    super("the call was refused");
    if (!(status >= 400 && status < 500)) throw new RangeError("a refusal's status must be a 4xx");
  }
}

export interface RunnerOptions {
  /** Default: the backend's name. */
  audience?: string;
  /** The most calls in hand at once. Default: 16. */
  concurrency?: number;
  signal?: AbortSignal;
  /** Default: console.error. */
  log?: (message: string, error: unknown) => void;
}

type Taken = Record<"id" | "tool" | "arguments" | "grant" | "deadline", string>;
type Report = { status: number; result?: unknown; too_large?: true };

export class Runner {
  readonly #path: string;
  readonly #verifier: GrantVerifier;
  readonly #log: NonNullable<RunnerOptions["log"]>;

  constructor(
    private readonly http: Transport,
    backend: string,
    private readonly tools: Record<string, ToolFunction>,
    private readonly options: RunnerOptions,
  ) {
    this.#path = `/v1/runners/${encodeURIComponent(backend)}`;
    this.#verifier = new GrantVerifier(http.url, options.audience ?? backend);
    this.#log = options.log ?? console.error;
  }

  async serve(): Promise<void> {
    const { concurrency = 16, signal } = this.options;
    if (!(concurrency >= 1)) throw new RangeError("a runner's concurrency must be at least 1");
    const running = new Set<Promise<void>>();
    let onRoom = () => {};
    try {
      while (!signal?.aborted) {
        for (const call of await this.#take(Math.min(concurrency - running.size, maxTaken))) {
          const work: Promise<void> = this.#run(call)
            .then((report) => this.#report(call.id, report))
            .finally(() => {
              running.delete(work);
              onRoom();
            });
          running.add(work);
        }
        if (running.size >= concurrency) await new Promise<void>((resolve) => (onRoom = resolve));
      }
    } finally {
      await Promise.all(running);
    }
  }

  #post<Reply>(path: string, body: unknown): Promise<Reply> {
    return this.http.call("POST", this.#path + path, { body, signal: AbortSignal.timeout(requestTimeout) });
  }

  async #take(limit: number): Promise<Taken[]> {
    for (let failures = 0; !this.options.signal?.aborted; failures++) {
      try {
        return (await this.#post<{ calls: Taken[] }>("/take", { limit, wait: takeWait })).calls;
      } catch (error) {
        if (!isPassing(error)) throw error;
        this.#log("aval: cannot take calls", error);
        await backOff(failures, this.options.signal);
      }
    }
    return [];
  }

  async #run(call: Taken): Promise<Report> {
    const fail = (status: number, error: unknown): Report => {
      this.#log(`aval: ${call.id}, a call of ${call.tool}, failed`, error);
      return { status };
    };
    const grant = await this.#verifier.verify(call.grant, "RUN", call.tool, call.arguments).catch((error: GrantError) => error);
    if (grant instanceof GrantError) return fail(grant.status, grant);
    const serve = Object.hasOwn(this.tools, call.tool) && this.tools[call.tool];
    if (!serve) return fail(421, "this runner has no such function");
    let report: Report;
    try {
      report = { status: 200, result: await serve(parse(call.arguments), { grant, deadline: new Date(call.deadline) }) };
    } catch (error) {
      if (!(error instanceof Refusal)) return fail(500, error);
      report = { status: error.status, result: error.result };
    }
    try {
      if (Buffer.byteLength(stringify(report.result)) > maxResult) throw new RangeError("its result is over 1 MiB");
      return report;
    } catch (error) {
      return { ...fail(report.status, error), too_large: true }; // what happened stands, even without its result
    }
  }

  async #report(id: string, report: Report): Promise<void> {
    const deadline = performance.now() + reportPatience;
    for (let failures = 0; ; failures++) {
      try {
        return await this.#post(`/calls/${encodeURIComponent(id)}`, report);
      } catch (error) {
        if (error instanceof Problem && error.status === 404) return; // an earlier attempt arrived
        if (isPassing(error) && performance.now() < deadline) await backOff(failures);
        // It may be the result that Aval, or a proxy, cannot take.
        else if (!isPassing(error) && !report.too_large) report = { status: report.status, too_large: true };
        else return this.#log(`aval: cannot report ${id}, whose status is ${report.status}`, error);
      }
    }
  }
}
