-- The schema serves SQLite and PostgreSQL alike. Times are microseconds since 1970. A "record" is JSON with no personal
-- data of users; what is "sealed" is encrypted under a key that is not in the database.

-- One row. Every write transaction locks it, which orders all writers of all nodes.
CREATE TABLE head (
    seq         BIGINT NOT NULL,
    hash        BYTEA  NOT NULL,
    epoch       BIGINT NOT NULL, -- goes up when something that nodes keep in memory changes
    fingerprint TEXT   NOT NULL  -- of the keyring
);
INSERT INTO head VALUES (0, '', 0, '');

CREATE TABLE events (
    seq       SEQUENCE_KEY,
    at        BIGINT NOT NULL,
    action_id TEXT,
    body      TEXT   NOT NULL,
    hash      BYTEA  NOT NULL
);
CREATE INDEX events_of_action ON events (action_id) WHERE action_id IS NOT NULL;

CREATE TABLE actions (
    id         TEXT PRIMARY KEY,
    version    BIGINT  NOT NULL,
    seq        BIGINT  NOT NULL, -- of its latest event
    tenant     TEXT    NOT NULL,
    user_ref   TEXT    NOT NULL,
    tool       TEXT    NOT NULL,
    target_key TEXT    NOT NULL,
    status     TEXT    NOT NULL,
    is_open    INTEGER NOT NULL,
    ran_seq    BIGINT  NOT NULL, -- 0 if it never ran, the greatest integer while in flight, then the seq of its outcome
    updated_at BIGINT  NOT NULL,
    due_at     BIGINT,
    record     TEXT    NOT NULL
);
CREATE INDEX actions_by_change ON actions (seq);
CREATE INDEX actions_of_user ON actions (user_ref, tool);
CREATE INDEX actions_open ON actions (user_ref, target_key) WHERE is_open = 1;
CREATE INDEX actions_run_on_target ON actions (target_key, ran_seq) WHERE ran_seq > 0;
CREATE INDEX actions_due ON actions (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE payloads (
    action_id TEXT PRIMARY KEY,
    sealed    BYTEA NOT NULL
);

-- The other names by which a proposal finds an earlier action: its repeat key, or an Idempotency-Key.
CREATE TABLE aliases (
    alias      TEXT PRIMARY KEY,
    action_id  TEXT NOT NULL,
    repeat_key TEXT NOT NULL
);

CREATE TABLE conversations (
    id           TEXT PRIMARY KEY,
    user_ref     TEXT    NOT NULL,
    agent_digest TEXT    NOT NULL UNIQUE,
    user_digest  TEXT    NOT NULL UNIQUE,
    expires_at   BIGINT  NOT NULL,
    revoked      INTEGER NOT NULL,
    sealed       BYTEA   NOT NULL
);
CREATE INDEX conversations_of_user ON conversations (user_ref);

CREATE TABLE principals (
    id     TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL
);

-- An empty tenant or tool stands for all.
CREATE TABLE stops (
    tenant TEXT NOT NULL,
    tool   TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, tool)
);

-- Every catalogue that was in force, so that an action can be reconciled after its tool has gone.
CREATE TABLE catalogs (
    digest TEXT PRIMARY KEY,
    sealed BYTEA NOT NULL
);
