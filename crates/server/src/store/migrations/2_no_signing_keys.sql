-- A renewal proves its own decryption key, so the server need not remember who got one.
DROP TABLE signing_keys;
