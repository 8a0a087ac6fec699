"""Brings a database up to date by the files in migrations/. Never edit one that has been released: add the next."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ticketsvc.errors import Refusal, SetupError
from ticketsvc.store.batch import Batch
from ticketsvc.store.drivers import Sql, WriteLock, connect
from ticketsvc.telemetry import logs

_VERSION = 3
MIGRATIONS = [(Path(__file__).parent / f"migrations/{number}.sql").read_text() for number in range(1, _VERSION + 1)]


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
