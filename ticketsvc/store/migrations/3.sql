ALTER TABLE apps ADD COLUMN monthly_chars BIGINT;
UPDATE budget_alerts SET level = 'day ' || level;

CREATE INDEX revocations_by_target ON revocations (target, revision);
CREATE INDEX ledger_by_subject ON ledger (app, subject) WHERE subject IS NOT NULL;

CREATE TABLE totals_by_provider (
    subject TEXT NOT NULL, app TEXT NOT NULL, day TEXT NOT NULL, provider TEXT NOT NULL,
    characters BIGINT NOT NULL, units BIGINT NOT NULL, segments BIGINT NOT NULL, cached BIGINT NOT NULL,
    PRIMARY KEY (subject, app, day, provider));
INSERT INTO totals_by_provider
    SELECT subject, app, day, 'kitta', characters, units, segments, cached FROM daily_totals;
DROP TABLE daily_totals;
ALTER TABLE totals_by_provider RENAME TO daily_totals;
CREATE INDEX daily_totals_by_day ON daily_totals (day, subject);
CREATE INDEX daily_totals_of_listeners ON daily_totals (day) WHERE app = '' AND subject <> '';

CREATE TABLE pronunciations (app TEXT PRIMARY KEY, entries BYTEA NOT NULL, revision BIGINT NOT NULL);

ALTER TABLE readings ADD COLUMN name TEXT;
ALTER TABLE readings ADD COLUMN version TEXT NOT NULL DEFAULT '';
ALTER TABLE readings ADD COLUMN request_digest TEXT NOT NULL DEFAULT '';
ALTER TABLE readings ADD COLUMN sentences_digest TEXT NOT NULL DEFAULT '';
ALTER TABLE readings ADD COLUMN monthly_chars BIGINT;
ALTER TABLE readings ADD COLUMN renews_on BIGINT;
ALTER TABLE readings ADD COLUMN keep BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE readings ADD COLUMN kept_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE readings ADD COLUMN is_cut_short BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE readings ADD COLUMN error TEXT;
ALTER TABLE readings ADD COLUMN finishes BIGINT NOT NULL DEFAULT 0;
-- SQLite before 3.35 can't drop a column, so one that is no longer used gets a new job.
ALTER TABLE readings RENAME COLUMN revision TO plays;
UPDATE readings SET version = id, request_digest = id, plays = 0;
CREATE INDEX readings_by_age ON readings (app, created_at, id);
CREATE INDEX readings_by_plays ON readings (app, plays, id);
CREATE INDEX readings_by_cost ON readings (app, paid, id);
CREATE INDEX kept_readings ON readings (version) WHERE keep;

ALTER TABLE text_totals ADD COLUMN kept_bytes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE fragments RENAME COLUMN reading TO version;

CREATE TABLE new_links (id TEXT PRIMARY KEY, reading TEXT NOT NULL, expires_at DOUBLE PRECISION NOT NULL);
INSERT INTO new_links SELECT id, reading, expires_at FROM links;
DROP TABLE links;
ALTER TABLE new_links RENAME TO links;
CREATE INDEX links_by_reading ON links (reading, expires_at);

DROP TABLE holds;
CREATE TABLE holds (
    key TEXT PRIMARY KEY, holder TEXT NOT NULL, is_awaited BOOLEAN NOT NULL, expires_at DOUBLE PRECISION NOT NULL);

CREATE TABLE new_sentences (
    version TEXT NOT NULL, position BIGINT NOT NULL, clip TEXT NOT NULL, text BYTEA NOT NULL,
    ends_paragraph BOOLEAN NOT NULL, pause DOUBLE PRECISION NOT NULL, spellings BYTEA,
    PRIMARY KEY (version, position));
INSERT INTO new_sentences (version, position, clip, text, ends_paragraph, pause)
    SELECT reading, position, clip, text, ends_paragraph,
        CASE WHEN is_done AND position = readings.sentences - 1 THEN 0 WHEN ends_paragraph THEN 0.6 ELSE 0.25 END
    FROM sentences JOIN readings ON id = reading;
DROP TABLE sentences;
ALTER TABLE new_sentences RENAME TO sentences;
CREATE INDEX sentences_by_clip ON sentences (clip);

CREATE TABLE unused_versions (
    version TEXT PRIMARY KEY, delete_at DOUBLE PRECISION NOT NULL, app TEXT, subject TEXT, reading TEXT
);
CREATE INDEX unused_versions_by_reading ON unused_versions (reading);
CREATE INDEX unused_versions_by_time ON unused_versions (delete_at);

CREATE TABLE preparations (
    version TEXT PRIMARY KEY, reading TEXT NOT NULL, app TEXT NOT NULL, extent TEXT NOT NULL, queue TEXT NOT NULL,
    failures BIGINT NOT NULL, due_at DOUBLE PRECISION NOT NULL);
CREATE INDEX preparations_by_time ON preparations (app, queue, due_at);

ALTER TABLE audio_total ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
ALTER TABLE clips ADD COLUMN silence_before DOUBLE PRECISION;
ALTER TABLE clips ADD COLUMN silence_after DOUBLE PRECISION;
ALTER TABLE clips ADD COLUMN words BYTEA;
ALTER TABLE clips ADD COLUMN object_name TEXT;
ALTER TABLE clips ADD COLUMN is_shared BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE clips ADD COLUMN is_kept BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE clips SET is_shared = FALSE
    WHERE key IN (SELECT clip FROM readings JOIN sentences ON sentences.version = id WHERE subject IS NOT NULL);
DROP INDEX clips_by_hearing;
CREATE INDEX clips_to_evict ON clips (is_shared, heard_at) WHERE NOT is_kept;

CREATE TABLE unused_objects (name TEXT PRIMARY KEY, delete_at DOUBLE PRECISION NOT NULL);
CREATE INDEX unused_objects_by_time ON unused_objects (delete_at);
