"""Connecting and migrating."""

import concurrent.futures
import contextlib
import sqlite3
import time

import pytest

from ticketsvc.errors import SetupError
from ticketsvc.store import credentials, schema
from ticketsvc.store.database import Database
from ticketsvc.store.drivers import WriteLock, connect, flush_sqlite_log


def test_instances_that_start_together_migrate_once(database_url):
    def start(app):
        with schema.opened(database_url) as sql:
            return sql.write(credentials.create_key, app)

    with concurrent.futures.ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(start, "abcdef"))) == 6
    with schema.opened(database_url) as sql:
        assert sql.value("SELECT count(*) FROM schema_versions") == len(schema.MIGRATIONS)


def test_a_database_from_a_newer_version_is_refused(database_url):
    with schema.opened(database_url) as sql:
        sql.change("INSERT INTO schema_versions VALUES (99)")
    with pytest.raises(SetupError, match="version 99, from a newer ticketsvc"), schema.opened(database_url):
        pass


async def test_an_instance_with_a_wrong_clock_goes_by_the_databases(postgres, monkeypatch):
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() - 3_600)
    database = Database(postgres.new_database())
    await database.read(lambda batch: None)
    assert database.now() == pytest.approx(true_time(), abs=2)
    await database.close()


def test_a_parameter_that_postgresql_lacks_is_named():
    url = "postgresql://ada:canary@127.0.0.1:1/x?pgbouncer=true&connection_limit=1"
    with pytest.raises(SetupError, match='no parameter "connection_limit"'), schema.opened(url):
        pass


@pytest.mark.parametrize("url", ["postgresql://ada:canary@127.0.0.1:1/x", "postgresql://ada:canary%zz@127.0.0.1:1/x"])
def test_a_database_error_shows_no_password(url):
    with pytest.raises(SetupError, match="DATABASE_URL") as error, schema.opened(url):
        pass
    assert "canary" not in str(error.value)


def test_an_instance_waits_for_a_migration_that_outlasts_the_lock_timeout(database_url, monkeypatch):
    monkeypatch.setattr("ticketsvc.store.drivers.LOCK_SECONDS", 0.05)

    def start():
        with schema.opened(database_url) as sql:
            return sql.value("SELECT max(version) FROM schema_versions")

    with concurrent.futures.ThreadPoolExecutor() as threads, contextlib.closing(connect(database_url)) as first:
        if database_url.startswith("sqlite"):
            first.change("BEGIN IMMEDIATE")
        else:
            first.change(f"BEGIN; SELECT pg_advisory_xact_lock({WriteLock.MAIN.value})")
        second = threads.submit(start)
        assert not concurrent.futures.wait([second], timeout=0.5).done
        first.change("COMMIT")
        assert second.result() == len(schema.MIGRATIONS)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_sqlite_file_gives_back_the_space_and_the_words_that_are_deleted(tmp_path, is_old):
    path = tmp_path / "ticketsvc.db"
    if is_old:
        with contextlib.closing(sqlite3.connect(path)) as old:
            old.executescript("PRAGMA journal_mode = WAL; CREATE TABLE earlier (text TEXT)")
    with schema.opened(f"sqlite:///{path}") as sql:
        for number in range(10):
            sql.change("INSERT INTO apps (name) VALUES (?)", f"{number} canary" * 50_000)
        sql.read(flush_sqlite_log)
        assert path.stat().st_size > 3_000_000
        sql.change("DELETE FROM apps")
        sql.read(flush_sqlite_log)
        on_disk = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert len(on_disk) < 500_000
    assert b"canary" not in on_disk
