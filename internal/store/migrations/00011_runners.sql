-- Calls on their way to a runner and back. They pass through here so that any node can serve either end.
CREATE TABLE runner_calls (
    id      TEXT PRIMARY KEY,
    backend TEXT   NOT NULL,
    effect  TEXT   NOT NULL, -- the id of the action, or '' for a read
    state   TEXT   NOT NULL, -- offered, taken or answered
    ends_at BIGINT NOT NULL, -- when it can no longer be taken or, once it is, answered
    sealed  BYTEA            -- the call while it is offered, the answer once there is one
);
CREATE INDEX runner_calls_offered ON runner_calls (backend, id) WHERE state = 'offered';

-- The backends for which a runner has lately asked.
CREATE TABLE runners (
    backend TEXT PRIMARY KEY,
    ends_at BIGINT NOT NULL
);
