-- Each row ends the generations of an id before its own, as of `since`. Credentials from before
-- `reissued_at` are dead. `new_owner` is 1 if the id passed to someone else. Rows are never deleted.
CREATE TABLE reissues (
    digest TEXT NOT NULL,
    id TEXT NOT NULL,
    generation BIGINT NOT NULL,
    since BIGINT NOT NULL,
    reissued_at BIGINT NOT NULL,
    new_owner BIGINT NOT NULL,
    PRIMARY KEY (digest, generation)
);

-- A status takes its serial from the last of these records.
CREATE INDEX audit_status_changes ON audit (number)
    WHERE event IN ('revoked', 'restored', 'reissued', 'reassigned');
