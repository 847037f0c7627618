// A real OpenID Connect provider on loopback, for tests. It prints its issuer, and ends when its input does.
// The argument is a JSON file: {callbacks: [path], accounts: {name: claims}}. Accounts are read again at each use.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import Provider from "oidc-provider";

/** @returns {{callbacks: string[], accounts: Record<string, Record<string, unknown>>}} */
const settings = () => JSON.parse(readFileSync(process.argv[2], "utf8"));

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

const provider = new Provider(issuer, {
  // A native client may come back to any port of loopback, so Aval can listen on one that is not known yet.
  clients: [{
    client_id: "aval", client_secret: "fictitious-secret", application_type: "native",
    redirect_uris: settings().callbacks.map((path) => `http://127.0.0.1${path}`),
  }],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: Object.values(settings().accounts).flatMap(Object.keys) },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...settings().accounts[sub], sub }) }),
  extraTokenClaims: (_, token) => ("accountId" in token ? settings().accounts[token.accountId] : undefined),
});

const loginPage = `<!doctype html><html lang="en"><title>Provider</title>
<form><label>Account <input name="account"></label> <button>Continue</button></form>`;

provider.use(async (ctx, next) => {
  const accountId = String(ctx.query.account ?? "");
  const grant = new provider.Grant({ accountId, clientId: "aval" });
  grant.addOIDCScope("openid profile email");
  if (ctx.path === "/access-token") {
    const client = await provider.Client.find("aval");
    const resourceServer = new provider.ResourceServer(String(ctx.query.resource), { scope: "", accessTokenFormat: "jwt" });
    if (!client) throw new Error("no client");
    const grantId = await grant.save();
    ctx.body = await new provider.AccessToken({ accountId, client, grantId, gty: "authorization_code", scope: "", resourceServer }).save();
  } else if (!ctx.path.startsWith("/interaction/")) {
    await next();
  } else if (!accountId) {
    ctx.body = loginPage;
  } else {
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    ctx.redirect(await provider.interactionResult(ctx.req, ctx.res, result));
  }
});

server.on("request", provider.callback());
console.log(issuer);
process.stdin.on("end", () => process.exit()).resume();
