export { Aval, forModel, isPending } from "./client.js";
export { GrantError, GrantVerifier, type Grant, type VerifierOptions } from "./grant.js";
export { Problem } from "./http.js";
export { ExactNumber } from "./json.js";
export { Refusal, type Call, type RunnerOptions, type ToolFunction } from "./runner.js";
export type * from "./types.js";
export { verifyWebhook, WebhookError, type Notification } from "./webhook.js";
