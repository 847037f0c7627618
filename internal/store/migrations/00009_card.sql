-- What streams need to learn of changes, on any node.
CREATE INDEX actions_of_user_by_change ON actions (user_ref, seq);
ALTER TABLE conversations ADD COLUMN changed_seq BIGINT; -- of its latest event; null until it first changes
CREATE INDEX conversations_by_change ON conversations (changed_seq) WHERE changed_seq IS NOT NULL;

-- The one-time links to actions' pages, and the sessions on those pages.
CREATE TABLE passes (
    digest     TEXT PRIMARY KEY,
    action_id  TEXT   NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX passes_by_expiry ON passes (expires_at);
