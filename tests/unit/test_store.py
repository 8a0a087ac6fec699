"""The store's logic, on both databases."""

import concurrent.futures
import time
from pathlib import Path

import pytest

from ticketsvc.access.claims import Claims
from ticketsvc.errors import Refusal, SetupError
from ticketsvc.store import changes, credentials, leases, ledger, pruning, schema
from ticketsvc.store.credentials import Revocable
from ticketsvc.store.database import Database
from ticketsvc.store.drivers import connect
from ticketsvc.store.leases import Holding
from ticketsvc.store.ledger import Budgets, Entry, Outcome

ADA = Claims("shop", None, "ticket", "ada")
NOON, DAY = 1_780_056_000, 86_400


@pytest.fixture
def sql(database_url):
    with schema.opened(database_url) as transaction:
        yield transaction


def spend(sql, characters, when=NOON, budget=100):
    entry = Entry.new(ADA.app, ADA.subject, ADA.ticket_id, "voice", characters, when)
    ledger.reserve(sql, entry, Budgets(budget, None, None))
    return entry


def by_day(sql):
    return [(day["characters"], day["units"]) for day in ledger.usage(sql, "shop", "ada")["days"]]


def test_a_refund_goes_to_the_day_of_its_reservation_and_only_once(sql):
    refunded, kept = spend(sql, 60), spend(sql, 40)
    spend(sql, 100, NOON + DAY)
    for _ in range(2):
        ledger.revise(sql, refunded, 0, Outcome.RESERVED, None)
        ledger.revise(sql, kept, 40, Outcome.SPOKEN, 20)
        ledger.revise(
            sql, Entry.new(ADA.app, ADA.subject, ADA.ticket_id, "never reserved", 30, NOON), 0, Outcome.RESERVED, None
        )
    assert by_day(sql) == [(40, 20), (100, 0)]
    with pytest.raises(Refusal, match="subject's daily budget of 100"):
        spend(sql, 1, NOON + DAY)


def test_a_refused_reservation_takes_from_no_budget(sql):
    with pytest.raises(Refusal, match="service's"):
        ledger.reserve(sql, Entry.new(ADA.app, ADA.subject, ADA.ticket_id, "voice", 50, NOON), Budgets(100, 100, 49))
    assert (sql.value("SELECT count(*) FROM ledger"), sql.value("SELECT count(*) FROM daily_totals")) == (0, 0)


def test_pruning_keeps_daily_totals_and_whatever_still_matters(sql):
    now = time.time()
    spend(sql, 10, now - 100 * DAY)
    recent = spend(sql, 20, now - DAY)
    for ticket, expires_at in ("old", now - DAY), ("live", now + 60):
        assert credentials.spend_ticket(sql, ticket, expires_at)
        credentials.revoke(sql, "shop", Revocable.TICKET, ticket)
    sql.change("UPDATE revocations SET revoked_at = ? WHERE target = 'old'", now - 2 * DAY)
    assert (pruning.prune(sql, 90), pruning.prune(sql, 90)) == (3, 0)
    assert (sql.rows("SELECT id FROM ledger"), by_day(sql)) == ([(recent.id,)], [(10, 0), (20, 0)])
    assert not credentials.spend_ticket(sql, "live", now + 60)
    assert [revocation.target for revocation in sql.read(changes.since, 0).revocations] == ["live"]


def test_leases_never_exceed_a_key_and_move_to_where_they_are_wanted(sql):
    def renew(instance, held, wanted, extra=0, allowed=4):
        grant = leases.renew(sql, instance, {"key": Holding(held, allowed)}, wanted, extra)
        return grant.slots["key"], grant.keep

    assert renew("a", 0, 9, extra=9) == (4, 4)
    assert renew("b", 0, 9, extra=9) == (0, 2)
    assert renew("a", 4, 9) == (4, 2)
    assert renew("a", 2, 9, extra=9) == (2, 2)
    assert renew("b", 0, 9, extra=9) == (2, 2)
    assert renew("b", 2, 0, allowed=3) == (2, 0)
    sql.change("UPDATE leases SET expires_at = 0 WHERE instance = 'b'")
    assert renew("a", 2, 9, extra=9) == (4, 4)


def test_with_more_instances_than_connections_each_gets_a_turn():
    wants = dict.fromkeys("abcde", 5)
    turns = [leases.fair_shares(2, wants, turn) for turn in range(5)]
    assert {sum(shares.values()) for shares in turns} == {2}
    assert {sum(shares[instance] for shares in turns) for instance in wants} == {2}


def test_instances_that_start_together_migrate_once(database_url):
    def start(app):
        with schema.opened(database_url) as sql:
            return app, sql.value("SELECT number FROM revision")

    with concurrent.futures.ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(start, "abcdef"))) == 6
    with schema.opened(database_url) as sql:
        assert sql.value("SELECT count(*) FROM schema_versions") == len(schema.MIGRATIONS)


def test_a_database_from_a_newer_version_is_refused(database_url):
    with schema.opened(database_url) as sql:
        sql.change("INSERT INTO schema_versions VALUES (99)")
    with pytest.raises(SetupError, match="version 99, from a newer ticketsvc"), schema.opened(database_url):
        pass


def test_a_version_1_database_opens_whole(database_url):
    old = connect(database_url)
    for statement in (Path(__file__).parent / "version-1.sql").read_text().split(";\n")[:-1]:
        old.change(statement)
    old.close()
    with schema.opened(database_url) as sql:
        news = sql.read(changes.since, 0)
        assert [(key.app, key.digest) for key in news.keys] == [("shop", credentials.key_digest("tsk_fixture"))]
        assert [revocation[:3] for revocation in news.revocations] == [("shop", "subject", "eve")]
        assert credentials.app_budgets(sql) == {"shop": 5_000}
        assert not credentials.spend_ticket(sql, "ticket", NOON)
        assert by_day(sql) == [(30, 5)]
        assert sql.rows("SELECT characters, outcome FROM ledger ORDER BY id") == [(10, "spoken"), (20, "reserved")]


async def test_an_instance_with_a_wrong_clock_goes_by_the_databases(postgres, monkeypatch):
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() - 3_600)
    database = Database(postgres.new_database())
    await database.read(lambda batch: None)
    assert database.now() == pytest.approx(true_time(), abs=2)
    await database.close()


def test_a_parameter_that_postgresql_lacks_is_named():
    url = "postgresql://ada:canary@127.0.0.1:1/x?pgbouncer=true&connection_limit=1"
    with pytest.raises(SetupError, match='no parameter "connection_limit"'), schema.transaction(url):
        pass


@pytest.mark.parametrize("url", ["postgresql://ada:canary@127.0.0.1:1/x", "postgresql://ada:canary%zz@127.0.0.1:1/x"])
def test_a_database_error_shows_no_password(url):
    with pytest.raises(SetupError, match="DATABASE_URL") as error, schema.transaction(url):
        pass
    assert "canary" not in str(error.value)
