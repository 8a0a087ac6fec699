"""Admission, revocation and the drain, on a real database."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from unittest.mock import Mock

import pytest

from ticketsvc import Refusal, Settings
from ticketsvc.access import revoker
from ticketsvc.access.claims import Claims
from ticketsvc.access.gate import Gate
from ticketsvc.access.tickets import TicketSigner
from ticketsvc.protocol.fields import Fields
from ticketsvc.store import schema
from ticketsvc.store.database import Database
from ticketsvc.telemetry import logs

SECRET = "s" * 32
FORMAT_1_TICKET = (
    "nqRzaG9wwNkgMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDCjYWRhZMygzQcIzQH0wMDAwMDC"
    ".nZulOvcq_bZC7w6cRkq7pA-TXVRPw-D0jKGXTJh-_iQ"
)


class OpenSession:
    def __init__(self):
        self.aborted = asyncio.Event()

    def abort(self, refusal):
        self.aborted.set()

    def wind_up(self, refusal):
        pass


@pytest.fixture
async def database(tmp_path):
    url = f"sqlite:///{tmp_path}/gate.db"
    with schema.opened(url):
        pass
    opened = Database(url)
    yield opened
    await opened.close()


@pytest.fixture
def new_gate(database):
    return lambda: Gate(Settings(secret=SECRET, provider_keys="key", max_sessions_per_subject=1), database)


@pytest.fixture
def gate(new_gate):
    return new_gate()


@pytest.fixture
def set_clock(monkeypatch):
    true_time = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: true_time() + seconds)


def ticket(gate, **fields):
    return Claims.for_ticket(Fields({"ttl": 600} | fields), "shop", None, time.time(), gate.directory.revision)


def watch(monkeypatch, database, name):
    monkeypatch.setattr(database, name, watched := Mock(wraps=getattr(database, name)))
    return watched


@pytest.mark.parametrize("kind", ["revoke_ticket", "revoke_subject", "erase"])
@pytest.mark.parametrize("has_revision", [True, False])
async def test_a_revocation_ends_a_session_though_the_clock_was_set_back(gate, set_clock, kind, has_revision):
    claims, session = ticket(gate, subject="ada"), OpenSession()
    await gate.admit(claims if has_revision else claims._replace(revision=None), session)
    set_clock(-120)
    await getattr(gate.revoker, kind)("shop", claims.ticket_id if kind == "revoke_ticket" else "ada")
    await asyncio.wait_for(session.aborted.wait(), 5)


async def test_a_revocation_covers_only_earlier_tickets_whatever_the_clock(gate, set_clock):
    earlier = ticket(gate, subject="ada")
    set_clock(-120)
    await gate.revoker.revoke_subject("shop", "ada")
    set_clock(-240)
    assert gate.directory.refusal_for(earlier)
    assert not gate.directory.refusal_for(ticket(gate, subject="ada"))


async def test_a_ticket_from_an_instance_that_has_yet_to_hear_is_not_revoked(gate, new_gate):
    await gate.revoker.revoke_subject("shop", "ada")
    assert not gate.directory.refusal_for(ticket(new_gate(), subject="ada"))


async def test_every_drain_waits_for_the_sessions_and_a_later_one_can_hurry(gate):
    session = OpenSession()
    await gate.admit(ticket(gate), session)
    drains = [asyncio.create_task(gate.drain(60)) for _ in range(2)]
    done, _ = await asyncio.wait(drains, timeout=0.1)
    assert (done, session.aborted.is_set()) == (set(), False)
    drains.append(asyncio.create_task(gate.drain(0)))
    await asyncio.wait_for(session.aborted.wait(), 5)
    gate.leave(session)
    await asyncio.wait_for(asyncio.gather(*drains), 5)


async def test_replays_of_a_ticket_cost_no_write(gate, database, monkeypatch):
    claims, writes = ticket(gate), watch(monkeypatch, database, "write")
    results = await asyncio.gather(*(gate.admit(claims, OpenSession()) for _ in range(500)), return_exceptions=True)
    assert [result.code for result in results[1:]] == ["ticket_used"] * 499
    assert (writes.call_count, len(gate.sessions)) == (1, 1)


async def test_a_backlog_turns_away_the_app_that_made_it_but_no_other_app_or_revocation(gate, tmp_path, monkeypatch):
    monkeypatch.setattr("ticketsvc.access.gate._LONGEST_BACKLOG", 0.1)
    with contextlib.closing(sqlite3.connect(tmp_path / "gate.db")) as lock:
        lock.execute("BEGIN IMMEDIATE")
        flood = [asyncio.create_task(gate.admit(ticket(gate), OpenSession())) for _ in range(40)]
        await asyncio.sleep(0.15)
        with pytest.raises(Refusal, match="overloaded"):
            await gate.admit(ticket(gate), OpenSession())
        other_app = asyncio.create_task(gate.admit(ticket(gate)._replace(app="blog"), OpenSession()))
        revoked = ticket(gate)
        revocation = asyncio.create_task(gate.revoker.revoke_ticket("shop", revoked.ticket_id))
        await asyncio.sleep(0)
    await asyncio.gather(*flood, other_app, revocation)
    assert gate.directory.refusal_for(revoked)


async def test_a_crowd_of_unknown_keys_shares_one_read(gate, database, monkeypatch):
    reads = watch(monkeypatch, database, "news")
    logins = (gate.identify("tsk_unknown", f"address {number}") for number in range(500))
    assert {result.code for result in await asyncio.gather(*logins, return_exceptions=True)} == {"unauthorized"}
    assert reads.call_count == 1


async def test_one_subject_cannot_spend_tickets_without_end(gate):
    for _ in range(60):
        await gate.admit(ticket(gate, subject="ada"), session := OpenSession())
        gate.leave(session)
    with pytest.raises(Refusal, match="too fast"):
        await gate.admit(ticket(gate, subject="ada"), OpenSession())
    await gate.admit(ticket(gate, subject="bob"), OpenSession())


async def test_an_apps_revocations_are_bounded_by_kind(new_gate, monkeypatch):
    monkeypatch.setattr(revoker, "REVOCATIONS_A_DAY", 1)
    gate = new_gate()
    await gate.revoker.revoke_ticket("shop", "first")
    await gate.revoker.revoke_subject("shop", "first")
    await gate.revoker.revoke_ticket("blog", "first")
    with pytest.raises(Refusal, match="in a day"):
        await gate.revoker.revoke_ticket("shop", "second")


def test_a_ticket_of_the_first_release_verifies():
    claims = TicketSigner(SECRET).read(FORMAT_1_TICKET, now=120)
    assert claims == Claims("shop", None, "0" * 32, "ada", 100, 160, 1_800, 500, cache=False)


def test_a_ticket_with_a_field_that_we_lack_is_refused():
    signer = TicketSigner(SECRET)
    with pytest.raises(Refusal, match="newer ticketsvc"):
        signer.read(signer.sign((*Claims("shop", None, expires_at=160), "a new limit")), now=120)


def test_the_log_keeps_all_spending_and_counts_what_it_skips(caplog, monkeypatch):
    caplog.set_level(logging.INFO, "ticketsvc")
    for characters in 0, 5:
        for _ in range(logs.LINES_A_MINUTE + 7):
            logs.info("flooded", characters=characters)
    assert len(caplog.records) == 2 * logs.LINES_A_MINUTE + 7
    later = time.monotonic() + 60
    monkeypatch.setattr(time, "monotonic", lambda: later)
    logs.info("flooded")
    assert caplog.messages[-1] == "flooded skipped=7"
