-- A database at schema version 1, for SQLite and PostgreSQL. Never edit it.
CREATE TABLE app_keys (
        id TEXT PRIMARY KEY, app TEXT NOT NULL, digest TEXT NOT NULL,
        created_at DOUBLE PRECISION NOT NULL, revoked_at DOUBLE PRECISION, revision BIGINT NOT NULL);
INSERT INTO "app_keys" VALUES('bffe307202f5','shop','bfad4f0d3d72e80dc75759f78d0b0f174e5fcf8ea0f2ce09fc1ae9d203dae693',1780056000.0,NULL,1);
CREATE TABLE apps (name TEXT PRIMARY KEY, daily_chars BIGINT);
INSERT INTO "apps" VALUES('shop',5000);
CREATE TABLE daily_totals (
        subject TEXT NOT NULL, app TEXT NOT NULL, day TEXT NOT NULL,
        characters BIGINT NOT NULL, units BIGINT NOT NULL, segments BIGINT NOT NULL, cached BIGINT NOT NULL,
        PRIMARY KEY (subject, app, day));
INSERT INTO "daily_totals" VALUES('','','2026-05-29',30,5,2,0);
INSERT INTO "daily_totals" VALUES('','shop','2026-05-29',30,5,2,0);
INSERT INTO "daily_totals" VALUES('ada','shop','2026-05-29',30,5,2,0);
CREATE TABLE leases (
        fingerprint TEXT NOT NULL, instance TEXT NOT NULL,
        held BIGINT NOT NULL, allowed BIGINT NOT NULL, wanted BIGINT NOT NULL, expires_at DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (fingerprint, instance));
CREATE TABLE ledger (
        id TEXT PRIMARY KEY, reserved_at DOUBLE PRECISION NOT NULL, app TEXT NOT NULL, subject TEXT, ticket TEXT,
        voice TEXT NOT NULL, characters BIGINT NOT NULL, units BIGINT, outcome TEXT NOT NULL, cached BOOLEAN NOT NULL);
INSERT INTO "ledger" VALUES('001780056000000000d3c40035f53c7805',1780056000.0,'shop','ada','ticket','voice',10,5,'spoken',FALSE);
INSERT INTO "ledger" VALUES('001780056001000000bf84bca7385196f9',1780056001.0,'shop','ada','ticket','voice',20,NULL,'reserved',FALSE);
CREATE TABLE revision (number BIGINT NOT NULL);
INSERT INTO "revision" VALUES(2);
CREATE TABLE revocations (
        revision BIGINT PRIMARY KEY, app TEXT NOT NULL, kind TEXT NOT NULL, target TEXT NOT NULL,
        revoked_at DOUBLE PRECISION NOT NULL);
INSERT INTO "revocations" VALUES(2,'shop','subject','eve',1780056000.0);
CREATE TABLE schema_versions (version BIGINT PRIMARY KEY);
INSERT INTO "schema_versions" VALUES(1);
CREATE TABLE spent_tickets (id TEXT PRIMARY KEY);
INSERT INTO "spent_tickets" VALUES('001780056000ticket');
CREATE INDEX app_keys_by_revision ON app_keys (revision);
