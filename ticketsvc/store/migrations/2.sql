CREATE INDEX daily_totals_by_day ON daily_totals (day, subject);

CREATE TABLE daily_savings (
    app TEXT NOT NULL, day TEXT NOT NULL, cache BIGINT NOT NULL, readings BIGINT NOT NULL, PRIMARY KEY (app, day));

CREATE TABLE budget_alerts (
    day TEXT NOT NULL, app TEXT NOT NULL, budget BIGINT NOT NULL, level TEXT NOT NULL,
    PRIMARY KEY (day, app, budget, level));

CREATE TABLE readings (
    id TEXT PRIMARY KEY, app TEXT NOT NULL, subject TEXT, title TEXT, folded_title TEXT NOT NULL,
    voice TEXT NOT NULL, speed DOUBLE PRECISION NOT NULL, language TEXT, markup TEXT NOT NULL, daily_chars BIGINT,
    created_at DOUBLE PRECISION NOT NULL, expires_at DOUBLE PRECISION NOT NULL, fed_at DOUBLE PRECISION,
    is_done BOOLEAN NOT NULL, characters BIGINT NOT NULL, marks BIGINT NOT NULL, sentences BIGINT NOT NULL,
    spoken_characters BIGINT NOT NULL, paid BIGINT NOT NULL, size BIGINT NOT NULL, revision BIGINT NOT NULL);
CREATE INDEX readings_by_owner ON readings (app, subject);
CREATE INDEX readings_by_expiry ON readings (expires_at);
CREATE INDEX readings_by_feeding ON readings (fed_at) WHERE fed_at IS NOT NULL;

CREATE TABLE text_totals (app TEXT PRIMARY KEY, size BIGINT NOT NULL);

CREATE TABLE sentences (
    reading TEXT NOT NULL, position BIGINT NOT NULL, text BYTEA NOT NULL, characters BIGINT NOT NULL,
    ends_paragraph BOOLEAN NOT NULL, clip TEXT NOT NULL, revision BIGINT NOT NULL,
    PRIMARY KEY (reading, position));
CREATE INDEX sentences_by_clip ON sentences (clip);
CREATE INDEX sentences_by_revision ON sentences (reading, revision);

CREATE TABLE fragments (
    reading TEXT NOT NULL, number BIGINT NOT NULL, mark TEXT NOT NULL, text BYTEA NOT NULL,
    PRIMARY KEY (reading, number));

CREATE TABLE links (
    id TEXT PRIMARY KEY, reading TEXT NOT NULL, expires_at DOUBLE PRECISION NOT NULL, spent BIGINT NOT NULL);
CREATE INDEX links_by_reading ON links (reading, expires_at);

CREATE TABLE holds (
    key TEXT PRIMARY KEY, holder TEXT NOT NULL, link TEXT NOT NULL, is_awaited BOOLEAN NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL);

CREATE TABLE clips (
    key TEXT PRIMARY KEY, size BIGINT NOT NULL, digest TEXT NOT NULL, heard_at DOUBLE PRECISION NOT NULL);
CREATE INDEX clips_by_hearing ON clips (heard_at);
CREATE TABLE clip_audio (key TEXT PRIMARY KEY, audio BYTEA NOT NULL);
CREATE TABLE audio_total (size BIGINT NOT NULL);
INSERT INTO audio_total VALUES (0);
