-- The definitions of the tools of MCP servers: the one that was accepted and, while it differs, the one now offered.
CREATE TABLE pins (
    backend TEXT NOT NULL,
    tool    TEXT NOT NULL, -- the server's name for it
    record  TEXT NOT NULL,
    PRIMARY KEY (backend, tool)
);
