"""Batches and their queues, on both databases."""

import asyncio

import pytest

from tests.support.delay import DistantDatabase
from tests.support.relay import until
from ticketsvc.store import schema
from ticketsvc.store.batch import ACCEPTED
from ticketsvc.store.database import Database, DatabaseOverloaded, DatabaseUnavailable


def add_app(batch, name, most=1_000_000):
    is_full = batch.refuse_if("(SELECT count(*) FROM apps) >= :most", most=most)
    batch.change(f"INSERT INTO apps (name) SELECT :name WHERE {ACCEPTED}", name=name)
    return lambda: not is_full()


def names(batch):
    rows = batch.rows("SELECT name FROM apps WHERE name LIKE '%' AND name <> ? ORDER BY name", "")
    return lambda: [name for (name,) in rows()]


@pytest.fixture
async def distant(postgres):
    url = postgres.new_database()
    with schema.opened(url), DistantDatabase(url) as proxy:
        proxy.database = Database(proxy.url)
        await asyncio.gather(*(proxy.database.write(names) for _ in range(3)), proxy.database.read(names))
        proxy.messages.clear()
        yield proxy
        await proxy.database.close()


async def test_each_write_of_a_crowd_decides_for_itself(database):
    added = await asyncio.gather(*(database.write(add_app, f"app {n}", 7) for n in range(300)))
    assert sum(added) == len(await database.read(names)) == 7


async def test_a_users_text_stays_text(database):
    name = "'); DROP TABLE apps; -- %s ? :name \\ %(name)s é"
    await database.write(add_app, name)
    assert await database.read(names) == [name]


async def test_a_bad_statement_undoes_its_own_write_and_no_other(database):
    writes = [database.write(add_app, name) for name in "abcdef"]
    writes.insert(5, database.write(lambda batch: add_app(batch, "twice") and add_app(batch, "twice")))
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert isinstance(outcomes[5], DatabaseUnavailable)
    assert await database.read(names) == list("abcdef")


async def test_writes_that_wait_together_share_one_round_trip(distant):
    await asyncio.gather(*(distant.database.write(add_app, f"app {n}") for n in range(90)))
    assert len(distant.messages) == 4  # one on each idle connection, then the rest


async def test_work_whose_caller_has_gone_is_dropped(distant):
    distant.round_trip = 0.1
    writes = [asyncio.create_task(distant.database.write(add_app, name)) for name in "abcdef"]
    await asyncio.sleep(0)
    writes[4].cancel()
    await asyncio.wait(writes)
    assert await distant.database.read(names) == list("abcdf")


async def test_an_undoing_never_overtakes_the_write_that_was_given_up(distant):
    distant.round_trip = 0.6
    write = asyncio.create_task(distant.database.write(add_app, "doubtful"))
    while not distant.messages:
        await asyncio.sleep(0.01)
    distant.round_trip = 0
    write.cancel()
    assert await distant.database.write(lambda batch: batch.change("DELETE FROM apps")) == 1


async def test_a_backlog_is_refused_unsent_and_urgent_work_passes_it(distant, monkeypatch):
    database = distant.database
    distant.passes = lambda message: False
    flood = [asyncio.create_task(database.write(add_app, f"app {n}")) for n in range(2_000)]
    await asyncio.sleep(0.25)
    monkeypatch.setattr("ticketsvc.store.workers.LOCK_SECONDS", 0.2)
    with pytest.raises(DatabaseOverloaded):
        await database.write(add_app, "late")
    urgent = asyncio.create_task(database.write.urgently(add_app, "urgent"))
    await asyncio.sleep(0)
    distant.passes = lambda message: b"'app 0'" in message
    await until(lambda: len(distant.messages) == 4)
    assert b"'urgent'" in distant.messages[3]
    distant.passes = None
    assert await urgent
    for write in flood:
        write.cancel()
    await asyncio.gather(*flood, return_exceptions=True)
    assert "late" not in await database.read(names)


async def test_the_first_write_after_the_server_has_dropped_its_connections_succeeds(postgres):
    with schema.opened(url := postgres.new_database()) as sql:
        database = Database(url)
        await database.write(add_app, "before")
        others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        assert sql.rows(f"SELECT pg_terminate_backend(pid) {others}")
        await until(lambda: not sql.value(f"SELECT count(*) {others}"))
    assert await database.write(add_app, "after")
    await database.close()
