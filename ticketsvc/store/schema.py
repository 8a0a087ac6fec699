"""The tables, as a list of migrations. Never edit one that has been released: add the next."""

import contextlib
from collections.abc import Iterator

from ticketsvc.errors import Refusal, SetupError
from ticketsvc.store import readings_schema
from ticketsvc.store.batch import Batch
from ticketsvc.store.drivers import Sql, WriteLock, connect
from ticketsvc.telemetry import logs

MIGRATIONS = [
    """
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
        PRIMARY KEY (fingerprint, instance))
    """,
    """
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
    INSERT INTO audio_total VALUES (0)
    """,
    """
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
    """
    + readings_schema.VERSION_3,
]


def migrate(sql: Sql) -> None:
    """Waits for any instance that is doing the same, however long that takes."""
    while (current := _version(sql)) < len(MIGRATIONS):
        batch = Batch(sql.now)
        for version, migration in enumerate(MIGRATIONS[current:], current + 1):
            batch.change("INSERT INTO schema_versions VALUES (?)", version)  # fails if another instance came first
            for statement in filter(str.strip, migration.split(";")):
                batch.change(statement)
        try:
            sql.send(batch.statements, WriteLock.MAIN, patient=True)
        except Exception:
            if _version(sql) == current:
                raise
        else:
            if current:
                sql.analyze("ledger, daily_totals, readings, sentences, links, clips")
    if current > len(MIGRATIONS):
        raise SetupError(
            f"The database has schema version {current}, from a newer ticketsvc. "
            f"This one knows up to version {len(MIGRATIONS)}. Upgrade ticketsvc."
        )
    try:
        sql.shrink_after_deletions()
    except sql.outage as error:  # such as a disk with no room for the copy. The next start tries again
        logs.warning("database_not_compacted", reason=str(error))


def _version(sql: Sql) -> int:
    batch = Batch(sql.now)
    batch.change("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)")
    version = batch.value("SELECT max(version) FROM schema_versions")
    sql.send(batch.statements, WriteLock.MAIN, patient=True)
    return int(version() or 0)


@contextlib.contextmanager
def opened(url: str) -> Iterator[Sql]:
    """A connection to an up-to-date database, for a command or the service's start."""
    try:
        with contextlib.closing(connect(url)) as sql:
            migrate(sql)
            yield sql
    except (SetupError, Refusal):
        raise
    except Exception as error:
        reason = str(error).partition("\n")[0]
        raise SetupError(f"Can't use the database of TICKETSVC_DATABASE_URL: {reason}") from None
