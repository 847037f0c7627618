-- What waits for staff: a row for each audience of each listing of an action. It goes when the payload goes.
CREATE TABLE inbox (
    action_id TEXT   NOT NULL REFERENCES payloads (action_id) ON DELETE CASCADE,
    queue     TEXT   NOT NULL,
    audience  TEXT   NOT NULL,
    tenant    TEXT   NOT NULL,
    tool      TEXT   NOT NULL,
    rank      BIGINT NOT NULL,
    not_for   TEXT   NOT NULL, -- keyed digests of the names of those who cannot answer it
    PRIMARY KEY (action_id, queue, audience)
);
CREATE INDEX inbox_in_order ON inbox (queue, audience, rank, action_id, not_for);
CREATE INDEX inbox_of_tenant ON inbox (queue, audience, tenant, rank, action_id, not_for);
CREATE INDEX inbox_of_tool ON inbox (queue, audience, tool, rank, action_id, not_for);

-- What each conversation has lately done that leads to a case, and the case that it led to.
CREATE TABLE strikes (
    conversation TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    kind         TEXT NOT NULL,
    record       TEXT NOT NULL,
    PRIMARY KEY (conversation, kind)
);

-- The few events that staff are told of, so that notifiers need not read the log.
CREATE TABLE notices (
    seq    SEQUENCE_KEY,
    at     BIGINT NOT NULL,
    record TEXT   NOT NULL
);

-- How far each follower of the log or of the notices has got.
CREATE TABLE followers (
    name     TEXT PRIMARY KEY,
    version  BIGINT NOT NULL,
    seq      BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    due_at   BIGINT NOT NULL
);

-- The log, counted by the hour. The rows whose tenant is empty count all tenants.
CREATE TABLE figures (
    tenant  TEXT   NOT NULL,
    measure TEXT   NOT NULL,
    hour    BIGINT NOT NULL,
    tool    TEXT   NOT NULL,
    label   TEXT   NOT NULL,
    n       BIGINT NOT NULL,
    PRIMARY KEY (tenant, measure, hour, tool, label)
);
