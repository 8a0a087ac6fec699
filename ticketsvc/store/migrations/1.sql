CREATE TABLE revision (number BIGINT NOT NULL);
INSERT INTO revision VALUES (0);

CREATE TABLE apps (name TEXT PRIMARY KEY, daily_chars BIGINT);

CREATE TABLE app_keys (
    id TEXT PRIMARY KEY, app TEXT NOT NULL, digest TEXT NOT NULL,
    created_at DOUBLE PRECISION NOT NULL, revoked_at DOUBLE PRECISION, revision BIGINT NOT NULL);
CREATE INDEX app_keys_by_revision ON app_keys (revision);

CREATE TABLE revocations (
    revision BIGINT PRIMARY KEY, app TEXT NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL,
    revoked_at DOUBLE PRECISION NOT NULL);

CREATE TABLE spent_tickets (id TEXT PRIMARY KEY);

CREATE TABLE ledger (
    id TEXT PRIMARY KEY, reserved_at DOUBLE PRECISION NOT NULL, app TEXT NOT NULL, subject TEXT, ticket TEXT,
    voice TEXT NOT NULL, characters BIGINT NOT NULL, units BIGINT, outcome TEXT NOT NULL, cached BOOLEAN NOT NULL);

CREATE TABLE daily_totals (
    subject TEXT NOT NULL, app TEXT NOT NULL, day TEXT NOT NULL,
    characters BIGINT NOT NULL, units BIGINT NOT NULL, segments BIGINT NOT NULL, cached BIGINT NOT NULL,
    PRIMARY KEY (subject, app, day));

CREATE TABLE leases (
    fingerprint TEXT NOT NULL, instance TEXT NOT NULL,
    held BIGINT NOT NULL, allowed BIGINT NOT NULL, wanted BIGINT NOT NULL, expires_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (fingerprint, instance));
