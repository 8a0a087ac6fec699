"""What an operator relies on: a bounded bill, a pooled database, readiness, and a log that no stranger can fill."""

import asyncio
import contextlib
import resource
import signal
import sqlite3

import pytest

from tests.support.postgres import Pooler
from tests.support.processes import http
from tests.support.relay import connect, session, speak, until
from ticketsvc.telemetry.logs import LINES_A_MINUTE


@pytest.mark.parametrize(("settings", "remaining"), [({}, 999_994), ({"DAILY_CHARS": "Unlimited"}, None)])
async def test_the_bill_is_bounded_unless_that_is_lifted(launch, settings, remaining):
    service = launch(**settings)
    client = await (await connect(service, service.key)).speak("Hello.")
    assert client.named("usage")[0].get("remaining") == remaining


async def test_sessions_work_behind_a_transaction_pooler(launch, postgres, tmp_path):
    with Pooler(tmp_path, postgres) as pooler:
        url = postgres.new_database().replace(f":{postgres.port}/", f":{pooler.port}/")
        service = launch(DATABASE_URL=f"{url}?pgbouncer=true&sslmode=disable")
        for batch in range(6):
            clients = await asyncio.gather(*(speak(service, f"{batch} and {n}.") for n in range(10)))
            assert {client.error for client in clients} == {None}
        assert service.usage()["segments"] == 60


async def test_a_full_disk_is_not_ready_until_there_is_room(launch):
    service = launch()
    for number in range(3):
        await speak(service, f"Number {number}.")
    service.usage()  # the ledger is settled
    size = 8_000  # less than any write needs in the database's log, and enough for the service's own
    before = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    assert (await speak(service, "No room.")).error == "busy"
    assert http.get(f"{service.url}/readyz").status_code == 503
    resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, before)
    assert http.get(f"{service.url}/readyz").status_code == 200
    assert (await speak(service, "Room again.")).error is None


async def test_a_second_ctrl_c_cuts_the_drain_short(launch):
    service = launch({"seconds_per_char": 1, "pace": 1}, DRAIN_SECONDS=100)
    client = await (await (await session(service)).start()).say("x" * 90)
    await client.read("audio")
    service.process.send_signal(signal.SIGINT)
    await until(lambda: "draining" in service.log)
    service.process.send_signal(signal.SIGINT)
    await client.read()
    assert (client.close_code, await asyncio.to_thread(service.process.wait, 30)) == (1012, 0)


async def flood(service, request, count):
    async def one():
        reader, writer = await asyncio.open_connection("127.0.0.1", service.port)
        with contextlib.closing(writer):
            writer.write(request + b"\r\nConnection: close\r\n\r\n")
            return int((await reader.read()).split()[1])

    return set(await asyncio.gather(*(one() for _ in range(count))))


async def test_a_crowd_of_readiness_checks_shares_a_few_writes(launch):
    service = launch()
    assert await flood(service, b"GET /readyz HTTP/1.1", 300) == {200}
    with contextlib.closing(sqlite3.connect(service.folder / "ticketsvc.db")) as database:
        assert database.execute("SELECT count(*) FROM spent_tickets").fetchone()[0] < 30


async def test_strangers_cannot_fill_the_log(launch):
    service = launch(FAILED_LOGINS_PER_MINUTE=10_000)
    assert await flood(service, b"POST /v1/tickets HTTP/1.1", LINES_A_MINUTE + 50) == {401}
    assert await flood(service, b"NOT HTTP", LINES_A_MINUTE + 50) == {400}
    assert service.log.count("request_refused") == service.log.count("Invalid HTTP request") == LINES_A_MINUTE
    assert service.metric("errors_total") == LINES_A_MINUTE + 50
