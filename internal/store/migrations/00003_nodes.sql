-- The servers that use this database. Each writes its row every few seconds.
CREATE TABLE nodes (
    name    TEXT PRIMARY KEY,
    catalog TEXT   NOT NULL, -- the digest of its catalogue
    seen_at BIGINT NOT NULL
);

-- Always empty. After a failure, a row is written and deleted to find out whether there is room again.
CREATE TABLE probes (
    filler BYTEA NOT NULL
);
