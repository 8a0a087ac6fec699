"""What a database at a distance costs, and what happens past its capacity."""

import asyncio
import itertools
import secrets
import time
from collections.abc import Iterator
from typing import NamedTuple

from bench.listener import Refused, utter
from bench.report import Figure, Row, Target, percentile
from bench.rig import APP, Rig, Server
from bench.rounds import alternate, repeat, timed
from bench.speech import INSTANT, new_text, require
from tests.support.delay import DistantDatabase
from tests.support.postgres import Postgres
from ticketsvc.access.claims import Claims
from ticketsvc.config.settings import Settings
from ticketsvc.store import budgets, credentials, ledger
from ticketsvc.store.batch import Batch
from ticketsvc.store.ledger import Charge, Entry, Payer
from ticketsvc.store.periods import Period
from ticketsvc.store.schema import opened

_CHARS = 20
_INSTANCES = 4
_ROUND_TRIP = 0.005
_AT_ONCE = 48
_SLOWING = """
    CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.008); RETURN NULL; END';
    CREATE TRIGGER dawdle AFTER INSERT ON spent_tickets FOR EACH ROW EXECUTE FUNCTION dawdle();
    CREATE TRIGGER dawdle AFTER INSERT OR UPDATE ON ledger FOR EACH ROW EXECUTE FUNCTION dawdle()
"""


class _Attempt(NamedTuple):
    is_served: bool
    began_at: float
    ended_at: float


async def distant(rig: Rig) -> list[Row]:
    """Four instances share one PostgreSQL, on loopback or through a proxy that adds 5 ms to each round trip. A session
    is a ticket, a connection, one short segment and a close, on a provider with no delays. 48 run at once."""
    rig.provider(INSTANT)
    postgres = rig.enter_context(Postgres(rig.folder()))
    near = _instances(rig, postgres.new_database())
    far = _instances(rig, rig.enter_context(DistantDatabase(postgres.new_database(), _ROUND_TRIP)).url)
    far_rates, near_rates = await alternate([far, near], rig.size(3, quick=1), lambda each: _rate(rig, each, 8))
    count = rig.size(400, quick=40)
    burst = await asyncio.gather(*(_attempt(next(far)) for _ in range(count)))
    return [
        Row(
            "Sessions a second",
            Figure(far_rates, label="5 ms"),
            Figure(near_rates, label="loopback"),
            Target(0.8, is_floor=True, of_ratio=True),
        ),
        Row(
            f"Served of a burst of {count} at 5 ms",
            Figure([sum(each.is_served for each in burst)]),
            target=Target(count, is_floor=True),
        ),
    ]


async def overloaded(rig: Rig) -> list[Row]:
    """The instances of `distant` at 5 ms, with triggers that add 8 ms to each of a session's three writes, so that the
    database is what runs out and not this machine's CPU. Its capacity is the rate of 48 sessions at once. Then sessions
    arrive at three times that rate for 20 seconds, whatever becomes of the earlier ones."""
    rig.provider(INSTANT)
    url = rig.enter_context(Postgres(rig.folder())).new_database()
    servers = _instances(rig, rig.enter_context(DistantDatabase(url, _ROUND_TRIP)).url)
    with opened(url) as sql:
        sql.change(_SLOWING)
    capacity, seconds = await _rate(rig, servers, 5), rig.size(20, quick=2)

    async def arrive(after: float) -> _Attempt:
        await asyncio.sleep(after)
        return await _attempt(next(servers))

    ends_at = time.perf_counter() + seconds
    attempts = await asyncio.gather(*(arrive(n / (3 * capacity)) for n in range(round(3 * capacity * seconds))))
    served = sum(each.is_served and each.ended_at <= ends_at for each in attempts)
    refusals = [each.ended_at - each.began_at for each in attempts if not each.is_served] or [0]
    return [
        Row(
            "Served a second",
            Figure([served / seconds], label="at three times capacity"),
            Figure([capacity], label="capacity"),
            Target(0.8, is_floor=True, of_ratio=True),
        ),
        *(Row(f"Ticket request to refusal, p{p}", Figure([percentile(refusals, p)], "ms")) for p in (50, 95)),
    ]


async def ceiling(rig: Rig) -> list[Row]:
    """Writes take turns under one lock, so a PostgreSQL serves as many as it can run on one core, however many
    instances there are. This sends full batches, with a subject's, an app's and the service's daily and monthly
    budgets, and counts the time outside the client. A session is an admission and one segment."""
    url = rig.enter_context(Postgres(rig.folder())).new_database()
    settings = Settings(secret="s" * 32, provider_keys="key", daily_chars=10**9, monthly_chars=10**9)
    count = 40

    def write(batch: Batch, admits: bool) -> None:
        for _ in range(count):
            claims = Claims(APP, None, secrets.token_hex(16), secrets.token_hex(8), monthly_chars=1_000)
            if admits:
                credentials.spend_ticket(batch, str(claims.ticket_id), batch.now)
                budgets.tightest(batch, claims.budgets(settings))
            entry = Entry.new(Payer(APP, claims.subject), claims.ticket_id, "kitta/voice", _CHARS, batch.now)
            ledger.reserve(batch, entry, claims.budgets(settings))
            ledger.revise(batch, entry, Charge(_CHARS, _CHARS))

    with opened(url) as sql:
        for period in Period:
            sql.write(budgets.set_for_app, APP, period, 10**9)

        async def rate(admits: bool) -> float:
            began_at, own_cpu = time.perf_counter(), time.thread_time()
            sql.write(write, admits)
            return count / (time.perf_counter() - began_at - (time.thread_time() - own_cpu))

        sessions, segments = await alternate([True, False], rig.size(25, quick=1), rate)
    return [Row("Sessions a second", Figure(sessions)), Row("Further segments a second", Figure(segments))]


def _instances(rig: Rig, url: str) -> Iterator[Server]:
    return itertools.cycle([rig.ticketsvc(keys=2, database_url=url) for _ in range(_INSTANCES)])


async def _rate(rig: Rig, servers: Iterator[Server], each: int) -> float:
    each = rig.size(each, quick=1)
    sessions = repeat(lambda: utter(next(servers), new_text(_CHARS)), each=each, at_once=_AT_ONCE)
    return each * _AT_ONCE / await timed(sessions)


async def _attempt(server: Server) -> _Attempt:
    began_at = time.perf_counter()
    try:
        await utter(server, new_text(_CHARS))
    except Refused as refusal:
        require(str(refusal).startswith("busy"), f"A session failed with {refusal}")
        return _Attempt(False, began_at, time.perf_counter())
    return _Attempt(True, began_at, time.perf_counter())
