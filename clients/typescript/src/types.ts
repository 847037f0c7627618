export type Status =
  | "awaiting_confirmation" | "awaiting_approval" | "needs_info" | "approved" | "running" | "unknown"
  | "succeeded" | "failed" | "drafted" | "invalid" | "blocked" | "suspended" | "handed_off"
  | "declined" | "rejected" | "cancelled" | "expired" | "superseded";

/** A visitor whom the app has identified. */
export interface User {
  id: string;
  attrs?: Record<string, unknown>;
}

export interface Opening {
  tenant?: string;
  user?: User;
  locale?: string;
  timezone?: string;
  /** Such as "2h". */
  ttl?: string;
  untrusted?: boolean;
  trusted_client?: boolean;
}

export interface Conversation {
  id: string;
  /** For the model loop. */
  agent_token: string;
  /** For the visitor alone: it can consent. */
  user_token: string;
  expires_at: string;
}

/** A tool, in the form that OpenAI-compatible endpoints take. */
export interface Tool {
  type: "function";
  function: { name: string; description: string; parameters: Record<string, unknown> };
}

export interface ProposalOptions {
  /** The earlier action that this one repeats on purpose. */
  repeatOf?: string;
  /** Makes it safe to send this proposal again at any later time. */
  idempotencyKey?: string;
  signal?: AbortSignal;
}

/** The caller's share of a proposed call. */
export interface Action {
  id: string;
  tool?: string;
  status: Status;
  code?: string;
  message: string;
  next?: "login" | "wait" | "retry" | "form" | "callback" | "human";
  arguments?: Record<string, unknown>;
  result?: unknown;
  rules: string[];
  warnings?: string[];
  question?: string;
  url?: string;
  expires_at?: string;
  replaces?: string;
  replaced_by?: string;
  replayed?: boolean;
  /** In the app's events. */
  conversation?: string;
  /** This, the summary and the differences are for those who consent. */
  hash?: string;
  summary?: { what: string; object: string; consequences: string; undo: string };
  differences?: { field: string; before: string; after: string }[];
}

/** How an action now stands. The same status can come twice. */
export interface ActionEvent {
  action: Action;
  /** Where to resume after this event. It is empty among the recent actions with which a fresh stream starts. */
  cursor: string;
}
