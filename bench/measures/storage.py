"""What the database's size and kind cost."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Sequence

from bench.listener import utter
from bench.meters import Cost, cost_of
from bench.report import Figure, Row, cost_rows
from bench.rig import APP, Rig, Server
from bench.rounds import alternate, repeat
from bench.speech import INSTANT, new_text, require
from tests.support.postgres import Postgres
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.store import budgets
from ticketsvc.store.periods import Period
from ticketsvc.store.schema import opened

_CHARS = 20
_DAYS = 80
_SUBJECTS = 5_000


async def large_ledger(rig: Rig) -> list[Row]:
    """SQLite with a million ledger rows and their daily totals (5,000 subjects over 80 days), beside an empty one.
    A session is a ticket, a connection, one short segment and a close, on a provider with no delays. A usage reply
    lists each day, so it has 80 entries against at most one."""
    rig.provider(INSTANT)
    url, rows = f"sqlite:///{rig.folder() / 'large.db'}", rig.size(1_000_000, quick=10_000)
    fill_ledger(url, rows)
    large, empty, labels = rig.ticketsvc(database_url=url), rig.ticketsvc(), (f"{rows:,} rows", "empty")

    def usage(query: str, segments: int) -> Callable[[Server], Awaitable[None]]:
        return lambda server: _check_usage(server, query, segments if server is large else 0)

    return [
        *await _compare(rig, "per app's usage query", [large, empty], labels, usage("", rows)),
        *await _compare(rig, "per subject's query", [large, empty], labels, usage("?subject=7", rows // _SUBJECTS)),
        *await _compare(rig, "per session", [large, empty], labels, _short_session),
    ]


async def plans(rig: Rig) -> list[Row]:
    """On the database of `ledger`: the sessions of a subject who has spoken every day, with a subject's, an app's and
    the service's monthly budgets, beside daily ones alone. Then the erasure of a subject who has a tenth of the rows,
    beside one who has 200."""
    rig.provider(INSTANT)
    rows, limit = rig.size(1_000_000, quick=10_000), 10**9
    urls = [f"sqlite:///{rig.folder() / 'large.db'}" for _ in range(2)]
    for url in urls:
        fill_ledger(url, rows)
    with opened(urls[0]) as sql:
        sql.write(budgets.set_for_app, APP, Period.MONTH, limit)
        sql.change("UPDATE ledger SET subject = 'heavy' WHERE rowid % 10 = 0")
    monthly, daily = rig.ticketsvc(database_url=urls[0], MONTHLY_CHARS=limit), rig.ticketsvc(database_url=urls[1])
    subjects = itertools.cycle(range(_SUBJECTS))

    async def speak(service: Server) -> None:
        plan = {"monthly_chars": limit} if service is monthly else {}
        await utter(service, new_text(_CHARS), subject=next(subjects), **plan)

    async def erase(subject: str, label: str) -> Figure:
        began_at = time.perf_counter()
        reply = await asyncio.to_thread(monthly.process.request, "DELETE", f"/v1/subjects/{subject}")
        require(reply.status_code == 204, f"The erasure got a {reply.status_code}.")
        return Figure([time.perf_counter() - began_at], "ms", label)

    return [
        *await _compare(rig, "per session", [monthly, daily], ("monthly budgets", "daily only"), speak),
        Row("Erasing a subject", await erase("heavy", f"{rows // 10:,} rows"), await erase("4000", "a usual one")),
    ]


async def postgres(rig: Rig) -> list[Row]:
    """The sessions of `ledger` on a local PostgreSQL beside SQLite, both flushing every commit to disk. CPU is
    ticketsvc's alone, so it includes SQLite's and not PostgreSQL's. Time at 12 at once is the inverse of throughput."""
    rig.provider(INSTANT)
    url = rig.enter_context(Postgres(rig.folder())).new_database()
    with opened(url) as sql:
        is_durable = sql.value("SHOW fsync") == sql.value("SHOW synchronous_commit") == "on"
        require(is_durable, "PostgreSQL is not flushing its commits, so the comparison would flatter it.")
        labels = (f"PostgreSQL {sql.value('SHOW server_version').split()[0]}", "SQLite")
    services = [rig.ticketsvc(keys=4, database_url=url), rig.ticketsvc(keys=4)]
    return [
        *await _compare(rig, "per session, 1 at once", services, labels, _short_session),
        *await _compare(rig, "per session, 12 at once", services, labels, _short_session, at_once=12),
    ]


async def _compare(
    rig: Rig,
    what: str,
    services: Sequence[Server],
    labels: tuple[str, str],
    action: Callable[[Server], Awaitable[None]],
    at_once: int = 1,
) -> list[Row]:
    count = rig.size(120, quick=12)

    async def run(service: Server) -> Cost:
        return await cost_of(service, repeat(lambda: action(service), each=count // at_once, at_once=at_once), count)

    first, second = await alternate(services, rig.size(5, quick=1), run)
    return cost_rows(what, first, second, labels, "ms")


async def _short_session(service: Server) -> None:
    await utter(service, new_text(_CHARS))


async def _check_usage(service: Server, query: str, segments: int) -> None:
    usage = await service.http.get(f"/v1/usage{query}", service.key)
    require(usage["segments"] == segments, f"Usage shows {usage['segments']:,} segments, not {segments:,}.")


def fill_ledger(url: str, rows: int) -> None:
    """In bulk, since a million reservations would take minutes. Ids begin with their time, as the ledger's do."""
    span = _DAYS * 86_400
    with opened(url) as sql:
        sql.change(
            "WITH RECURSIVE series (n, at) AS (SELECT 0, ? UNION ALL SELECT n + 1, at + ? FROM series LIMIT ?)"
            " INSERT INTO ledger SELECT printf('%018d%016x', at * 1e6, n), at, ?, n % ?, printf('%032x', n), ?, ?, ?,"
            " 'spoken', FALSE FROM series",
            *(time.time() - span, span / rows, rows, APP, _SUBJECTS, TEST_VOICE, _CHARS, _CHARS // 2),
        )
        for subject, app in ("subject", "app"), ("''", "app"), ("''", "''"):
            sql.change(
                f"INSERT INTO daily_totals SELECT {subject}, {app}, date(reserved_at, 'unixepoch'), 'kitta',"
                " sum(characters), sum(units), count(*), 0 FROM ledger GROUP BY 1, 2, 3"
            )
