-- Signed notes that the log reached an event. Of those in one block of events, only the last is kept.
CREATE TABLE checkpoints (
    seq  SEQUENCE_KEY,
    note TEXT NOT NULL
);

-- One row: how far retention has got.
CREATE TABLE trimmed (
    seq         BIGINT NOT NULL, -- the last event removed
    note        TEXT   NOT NULL, -- the signed note that says so
    actions_seq BIGINT NOT NULL  -- actions that last changed by this event are removed, or kept for good
);
INSERT INTO trimmed VALUES (0, '', 0);

-- What each full block of events holds, so that a search can skip it. An index would cost every write.
CREATE TABLE event_blocks (
    block  SEQUENCE_KEY,
    sealed BYTEA NOT NULL
);

-- The keyring's generations that this database uses, and from when.
CREATE TABLE key_generations (
    id        TEXT PRIMARY KEY,
    used_from BIGINT NOT NULL
);

ALTER TABLE catalogs ADD COLUMN used_at BIGINT NOT NULL DEFAULT 0; -- when a node last had it in force
CREATE INDEX aliases_of_action ON aliases (action_id);
CREATE INDEX conversations_by_expiry ON conversations (expires_at, id);
