-- A person is a row of principals whose digest column holds a handle instead: their name, or who they are at the
-- identity provider.

CREATE TABLE passwords (
    principal_id TEXT PRIMARY KEY,
    hash         TEXT NOT NULL
);

-- Sessions and one-time links. The link for the first administrator has an empty principal_id.
CREATE TABLE accesses (
    digest       TEXT PRIMARY KEY,
    principal_id TEXT   NOT NULL,
    expires_at   BIGINT NOT NULL
);
CREATE INDEX accesses_of_principal ON accesses (principal_id);

-- The counter is a keyed digest of a name, an address or a browser.
CREATE TABLE login_attempts (
    counter    TEXT PRIMARY KEY,
    attempts   INTEGER NOT NULL,
    expires_at BIGINT  NOT NULL
);
CREATE INDEX login_attempts_by_expiry ON login_attempts (expires_at);
