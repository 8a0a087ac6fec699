"""Budgets, single use, revocation and connection limits across two real instances, on both databases."""

import asyncio
import contextlib
import itertools
import json
import sqlite3

import pytest

from tests.support.processes import http
from tests.support.relay import connect, session, speak, until
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.store import schema

SLOW = {"seconds_per_char": 0.05, "pace": 1}


@pytest.fixture
def pair(launch, database_url):
    def start(provider_options=None, **settings):
        first = launch(provider_options, DATABASE_URL=database_url, **settings)
        return first, launch(beside=first, DATABASE_URL=database_url, **settings)

    return start


def billed_characters(service):
    return sum(charge["characters"] for charge in service.provider.stats()["billed"])


async def test_racing_instances_overspend_no_budget(pair):
    services = first, _ = pair({"first_audio_delay": 0.02}, SUBJECT_DAILY_CHARS=50, DAILY_CHARS=220)
    capped = first.cli("keys", "create", "capped", "--daily-chars", 70)

    async def race(token_for, whose):
        clients = [await connect(services[n % 2], token_for(n)) for n in range(18)]
        await asyncio.gather(*(client.speak(f"Number {n:03}") for n, client in enumerate(clients)))
        refused = [client for client in clients if client.error]
        assert all(client.error == "quota_exceeded" and whose in client.message for client in refused)
        return min(event["remaining"] for client in clients for event in client.named("usage")), billed_characters(
            first
        )

    assert await race(lambda _: first.issue(subject="ada")["ticket"], "subject's") == (0, 50)
    assert await race(lambda _: capped, "app's") == (0, 120)
    assert await race(lambda n: first.issue(subject=n)["ticket"], "service's") == (0, 220)
    assert (first.usage()["characters"], first.usage(subject="ada")["units"]) == (150, 25)
    assert first.request("GET", "/v1/usage?subject=ada", capped).json()["characters"] == 0
    assert json.loads(first.cli("usage", "--json"))["characters"] == 220
    assert first.cli("usage", "--app", "capped").splitlines()[-1].split() == ["total", "70", "35", "7", "0"]
    assert first.provider.stats()["refused"] == 0


async def test_a_ticket_works_once_across_instances(pair):
    services = pair()
    for _ in range(5):
        ticket = services[0].issue()["ticket"]
        clients = [await connect(service) for service in services * 5]
        await asyncio.gather(*(client.send("auth", token=ticket) for client in clients))
        await asyncio.gather(*(client.speak("Once.") for client in clients))
        assert sorted(str(client.error) for client in clients) == ["None"] + ["ticket_used"] * 9


async def test_revocation_reaches_the_other_instance(pair):
    here, there = pair()
    issued, unused = here.issue(), here.issue(subject="ada")["ticket"]
    second_key = here.cli("keys", "create", "shop")
    by_id, by_subject = await connect(there, issued["ticket"]), await session(there, subject="ada")
    by_key = await connect(there, here.request("POST", "/v1/tickets", second_key).json()["ticket"])
    by_app, bystander = await connect(there, here.key), await session(there, subject="bob")
    for client in by_id, by_subject, by_key, by_app, bystander:
        await client.read("authenticated")
    stranger = here.cli("keys", "create", "stranger")
    assert here.request("POST", "/v1/revocations", stranger, json={"subject": "bob"}).status_code == 204

    assert here.request("DELETE", f"/v1/tickets/{issued['id']}").status_code == 204
    assert here.request("POST", "/v1/revocations", json={"subject": "ada"}).status_code == 204
    fresh = there.issue(subject="ada")["ticket"]
    assert (await (await connect(there, unused)).speak("No.")).error == "unauthorized"
    await asyncio.wait_for(asyncio.gather(by_id.read(), by_subject.read()), 2)
    assert (await (await connect(there, fresh)).speak("Back again.")).error is None

    here.cli("keys", "revoke", second_key.split("_")[1])
    await asyncio.wait_for(by_key.read(), 2)
    assert (await bystander.speak("Untouched.")).error is None
    here.cli("keys", "revoke", "shop")
    await asyncio.wait_for(by_app.read(), 2)
    assert {(each.error, each.close_code) for each in (by_id, by_subject, by_key, by_app)} == {("unauthorized", 1008)}
    assert (await (await connect(there, here.cli("keys", "create", "shop"))).speak("New key.")).error is None


async def test_idle_connections_go_to_the_instance_that_needs_them(pair):
    first, second = pair({"first_audio_delay": 0.3}, QUEUE_SECONDS=4)
    for service in first, second, first:
        clients = await asyncio.gather(*(speak(service, f"Number {n}.") for n in range(12)))
        assert {client.error for client in clients} == {None}
        assert service.metric("provider_connections") == 3
    assert [first.provider.stats()[name] for name in ("peak_open", "refused", "abrupt")] == [3, 0, 0]


async def test_busy_instances_share_the_connections(pair):
    services = pair({"first_audio_delay": 0.2, "connections": 4}, CONNECTIONS_PER_KEY=4)
    for service in services:
        for number in range(8):
            await (await (await session(service)).start()).say(*(f"{number}, {k}." for k in range(100)))
        await until(lambda service=service: service.metric("provider_connections") >= 2)
    await until(lambda: [service.metric("provider_connections") for service in services] == [2, 2])
    assert services[0].provider.stats()["refused"] == 0


async def test_a_killed_instance_forgets_nothing_and_its_connections_come_back(pair, database_url):
    endless = {"seconds_per_char": 0.5, "pace": 1}
    doomed, survivor = pair(endless, SUBJECT_DAILY_CHARS=300, CONNECTIONS_PER_KEY=1, OVERFLOW="off")
    ticket = doomed.issue(subject="ada")["ticket"]
    await (await (await (await connect(doomed, ticket)).start()).say("x" * 300)).read("audio")
    doomed.kill()
    assert (await (await connect(survivor, ticket)).speak("Again.")).error == "ticket_used"
    assert (await speak(survivor, "More.", subject="ada")).error == "quota_exceeded"
    assert (await speak(survivor, "I")).error is None
    with schema.opened(database_url) as sql:
        assert sql.rows("SELECT outcome, units FROM ledger WHERE subject = 'ada'") == [("reserved", None)]


async def test_a_race_through_a_kill_and_a_database_restart(launch, postgres):
    settings = {"DATABASE_URL": postgres.new_database(), "DAILY_CHARS": 900, "MAX_SESSIONS": 100}
    first = launch({"first_audio_delay": 0.1}, **settings)
    services = first, launch(beside=first, **settings)
    tickets = itertools.cycle([first.issue(ttl=600)["ticket"] for _ in range(400)])
    admitted, errors = [], []
    outage_begins, outage_is_over = asyncio.Event(), asyncio.Event()

    async def use(service, ticket):
        with contextlib.suppress(OSError, EOFError):
            client = await (await connect(service, ticket)).speak("Ten chars.")
            admitted.extend(ticket for _ in client.named("authenticated"))
            errors.append(client.error)

    async def racer():
        while not (outage_is_over.is_set() and "quota_exceeded" in errors):
            if len(admitted) > 40:  # so that half of the budget is left for the outage, however slow the restart is
                await outage_begins.wait()
            ticket = next(tickets)
            await asyncio.gather(*(use(service, ticket) for service in services), return_exceptions=True)
            await asyncio.sleep(0.1)

    racers = asyncio.gather(*(racer() for _ in range(6)))
    await until(lambda: len(admitted) > 10)
    first.kill()
    await asyncio.to_thread(first.start)
    await until(lambda: len(admitted) > 30, 30)
    outage_begins.set()
    await asyncio.to_thread(postgres.stop)
    try:
        await until(lambda: "busy" in errors)
        assert http.get(f"{first.url}/readyz").status_code == 503
    finally:
        await asyncio.to_thread(postgres.start)
    errors.clear()
    outage_is_over.set()
    await racers
    assert len(admitted) == len(set(admitted))
    assert 800 <= billed_characters(first) <= first.usage()["characters"] <= 900
    assert http.get(f"{first.url}/readyz").status_code == 200


async def test_a_locked_database_stalls_no_audio_spends_nothing_and_recovers(launch):
    service = launch(SLOW)
    text = "This goes on playing while the database is locked, and it is settled afterwards."
    playing, waiting = await (await session(service)).start(), await (await session(service)).start()
    await waiting.read("ready")
    await (await playing.say(text)).read("audio")
    with contextlib.closing(sqlite3.connect(service.folder / "ticketsvc.db")) as lock:
        lock.execute("BEGIN IMMEDIATE")
        await waiting.say("Refused.")
        newcomer, *_ = await asyncio.gather(speak(service, "Refused."), playing.finish(), waiting.read())
        assert playing.audio == pattern_audio(text, seconds_per_char=0.05)
        assert {(client.error, client.close_code) for client in (newcomer, waiting)} == {("busy", 1013)}
    assert (await speak(service, "Back.")).error is None
    await until(lambda: service.usage()["units"] == service.provider.stats()["units"])
    assert service.usage()["characters"] == billed_characters(service) == len(text) + 5
