-- The latest word on each sheet. A withdrawal keeps its row, so that every node learns of it by seq.
CREATE TABLE validations (
    source TEXT   NOT NULL,
    sheet  TEXT   NOT NULL,
    seq    BIGINT NOT NULL, -- of the event that wrote it
    record TEXT   NOT NULL,
    PRIMARY KEY (source, sheet)
);
CREATE INDEX validations_by_change ON validations (source, seq);
