import { Webhook } from "standardwebhooks";

export interface Notification {
  type: string;
  timestamp: string;
  data: { action?: string; tenant?: string; tool?: string; groups?: string[]; url?: string };
}

/** A post is not one that Aval signed in the last five minutes. */
export class WebhookError extends Error {
  override name = "WebhookError";
}

/**
 * Checks a post's signature, and returns its notification.
 * @param body As it arrived, not parsed and written again.
 */
export function verifyWebhook(
  secret: string,
  headers: Headers | Record<string, string | string[] | undefined>,
  body: Uint8Array | string,
): Notification {
  if (!secret?.replace(/^whsec_/, "")) throw new TypeError("the webhook's secret is empty"); // anyone can sign with that
  const webhook = new Webhook(secret);
  const fields = headers instanceof Headers ? Object.fromEntries(headers) : headers;
  try {
    return webhook.verify(Buffer.from(body).toString(), fields as Record<string, string>) as Notification;
  } catch (cause) {
    throw new WebhookError("the webhook's signature does not hold", { cause });
  }
}
