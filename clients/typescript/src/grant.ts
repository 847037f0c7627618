import { createHash } from "node:crypto";
import { compactVerify, createRemoteJWKSet, errors, type CompactVerifyGetKey } from "jose";

/** What Aval has permitted. */
export interface Grant {
  aud: string;
  tenant: string;
  /** The app's id for the user, if verified; otherwise a random value. */
  sub: string;
  verified: boolean;
  tool: string;
  target?: string;
  /** The same on every attempt: an effect's idempotency key. */
  action: string;
  digest: string;
  jti: string;
  iat: number;
  exp: number;
}

const statuses = {
  missing: 401, invalid: 401, too_long: 401, early: 401, expired: 401,
  wrong_audience: 403, wrong_request: 403, reused: 409, unavailable: 424,
};

/** A reason not to serve a request. Answer with the status, and put the code in the header Aval-Grant-Refused. */
export class GrantError extends Error {
  override name = "GrantError";
  readonly status: number;

  constructor(readonly code: keyof typeof statuses, options?: ErrorOptions) {
    super(`the grant is refused: ${code}`, options);
    this.status = statuses[code];
  }
}

export interface VerifierOptions {
  /** Records a grant's id for so long, in one atomic step, and says if it was new. Replicas need one that they share. */
  firstUse?: (id: string, seconds: number) => boolean | Promise<boolean>;
}

const maxLifetime = 60;
const clockSkew = 10;

/** Checks that requests come from Aval, and were permitted exactly as they arrived. Keep one for the process. */
export class GrantVerifier {
  readonly #keys: CompactVerifyGetKey;
  readonly #audience: string;
  readonly #firstUse: NonNullable<VerifierOptions["firstUse"]>;

  /** @param url Aval's address. Whoever answers there can mint grants, so use HTTPS or loopback. */
  constructor(url: string, audience: string, { firstUse = memory() }: VerifierOptions = {}) {
    const address = new URL(`${url.replace(/\/+$/, "")}/.well-known/jwks.json`);
    const keys = createRemoteJWKSet(address, { cooldownDuration: 1000, cacheMaxAge: 300_000 });
    this.#keys = (header, token) =>
      keys(header, token).catch((cause: unknown) => {
        throw new GrantError(cause instanceof errors.JWKSNoMatchingKey ? "invalid" : "unavailable", { cause });
      });
    this.#audience = audience;
    this.#firstUse = firstUse;
  }

  /**
   * Checks a request's grant and uses it up, or throws a GrantError.
   * @param token The header Aval-Grant.
   * @param target The path and query, as they are on the request line.
   * @param body As it arrived, not parsed and written again.
   */
  async verify(token: unknown, method: string, target: string, body: Uint8Array | string = ""): Promise<Grant> {
    const grant = await this.#signed(token);
    const digest = createHash("sha256").update(`${method}\n${target}\n`).update(body).digest("base64url");
    const now = Date.now() / 1000;
    if (!grant.aud || grant.aud !== this.#audience) throw new GrantError("wrong_audience");
    if (grant.digest !== digest) throw new GrantError("wrong_request");
    if (!(grant.exp - grant.iat <= maxLifetime)) throw new GrantError("too_long");
    if (grant.iat > now + clockSkew) throw new GrantError("early");
    if (grant.exp <= now) throw new GrantError("expired");
    let first: boolean;
    try {
      first = await this.#firstUse(grant.jti, Math.ceil(grant.exp - now + clockSkew));
    } catch (cause) {
      throw new GrantError("unavailable", { cause });
    }
    if (!first) throw new GrantError("reused");
    return grant;
  }

  async #signed(token: unknown): Promise<Grant> {
    if (!token) throw new GrantError("missing");
    try {
      const { payload, protectedHeader } = await compactVerify(String(token), this.#keys, { algorithms: ["EdDSA"] });
      const grant = JSON.parse(new TextDecoder().decode(payload)) as Grant;
      if (protectedHeader.typ === "aval-grant+jwt" && protectedHeader.kid && grant.jti) return grant;
    } catch (error) {
      if (error instanceof GrantError) throw error;
    }
    throw new GrantError("invalid");
  }
}

function memory(): (id: string, seconds: number) => boolean {
  const used = new Set<string>();
  return (id, seconds) => {
    if (used.has(id)) return false;
    used.add(id);
    setTimeout(() => used.delete(id), seconds * 1000).unref();
    return true;
  };
}
