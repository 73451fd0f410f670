-- Release 1 made these tables without sqlx's record of migrations, so this file must also run where they exist.
-- Times are Unix seconds. A digest stands for a secret, or for text that is too long for an index.

-- The schema's version, the key of the nonces, the current authority, and where the server has moved to if it has.
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- The authorities that this store has served. The share is 0 for a whole authority.
CREATE TABLE IF NOT EXISTS authorities (fingerprint TEXT PRIMARY KEY, share BIGINT NOT NULL);

CREATE TABLE IF NOT EXISTS invitations (
    digest TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    identity TEXT NOT NULL,
    key_use TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- Invitations, `once` identities and nonces. The claim is a digest of the one request that may be retried.
CREATE TABLE IF NOT EXISTS spent (
    digest TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    claim TEXT NOT NULL,
    identity TEXT NOT NULL,
    spent_at BIGINT NOT NULL
);
CREATE INDEX IF NOT EXISTS spent_nonces ON spent (spent_at) WHERE kind = 'nonce';

CREATE TABLE IF NOT EXISTS revocations (digest TEXT PRIMARY KEY, id TEXT NOT NULL, revoked_at BIGINT NOT NULL);

-- For each signing key that was issued, whether all who got it could also decrypt.
CREATE TABLE IF NOT EXISTS signing_keys (digest TEXT PRIMARY KEY, decrypts BIGINT NOT NULL);

CREATE TABLE IF NOT EXISTS audit (
    number {serial},
    recorded_at BIGINT NOT NULL,
    event TEXT NOT NULL,
    identity TEXT NOT NULL,
    key_use TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    credential TEXT NOT NULL,
    requester TEXT NOT NULL,
    subject TEXT NOT NULL,
    client TEXT NOT NULL,
    error TEXT NOT NULL,
    reason TEXT NOT NULL
);
