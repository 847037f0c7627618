-- What the conversation's model has read: an action.Exposure.
ALTER TABLE conversations ADD COLUMN exposure BIGINT NOT NULL DEFAULT 0;

ALTER TABLE actions ADD COLUMN anonymous INTEGER NOT NULL DEFAULT 0;
CREATE INDEX actions_open_anonymous ON actions (tenant) WHERE anonymous = 1 AND is_open = 1;

-- Counts that start again when their window ends.
CREATE TABLE counters (
    name    TEXT PRIMARY KEY,
    n       BIGINT NOT NULL,
    ends_at BIGINT NOT NULL
);

-- What has been used of the catalogue's limits. A total is the sum of its uses, so a check reads one row however many
-- there are. Amounts are values of arguments, and so are sealed.
CREATE TABLE uses (
    action_id TEXT   NOT NULL,
    meter     TEXT   NOT NULL,
    ends_at   BIGINT NOT NULL,
    sealed    BYTEA  NOT NULL,
    PRIMARY KEY (action_id, meter)
);
CREATE INDEX uses_by_end ON uses (meter, ends_at);

CREATE TABLE totals (
    meter   TEXT PRIMARY KEY,
    ends_at BIGINT NOT NULL, -- when the last of its uses does
    sealed  BYTEA  NOT NULL
);
