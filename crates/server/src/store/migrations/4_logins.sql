-- For how many seconds after its first use an invitation gets further keys. With 0 it gets one key.
ALTER TABLE invitations ADD COLUMN span BIGINT NOT NULL DEFAULT 0;

-- An invitation of a batch works only once that batch is listed here.
ALTER TABLE invitations ADD COLUMN batch TEXT NOT NULL DEFAULT '';
CREATE TABLE batches (name TEXT PRIMARY KEY);

-- Logins by e-mail. The digest is that of the client's secret, and `code` is a digest too.
CREATE TABLE mail_logins (
    digest TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    code TEXT NOT NULL,
    tries BIGINT NOT NULL,
    is_confirmed BIGINT NOT NULL,
    asked_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- For the audit's filters. PostgreSQL cannot index the whole of a long name.
CREATE INDEX audit_times ON audit (recorded_at);
CREATE INDEX audit_ids ON audit ({id}, number);
CREATE INDEX audit_requesters ON audit (lower(substr(requester, 1, 200)), number) WHERE requester <> '';
