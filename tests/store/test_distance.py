"""The service with its database at a distance."""

import asyncio

import pytest

from tests.support.delay import DistantDatabase
from tests.support.relay import connect, session, speak


@pytest.fixture
def distant(postgres):
    with DistantDatabase(postgres.new_database()) as proxy:
        yield proxy


def is_on_the_way_to_speech(message):
    return b"INTO ledger" in message or b"spent_tickets VALUES" in message or b"column2 AS budget" in message


async def test_one_round_trip_admits_and_one_lies_between_a_flush_and_the_provider(launch, distant):
    service = launch(DATABASE_URL=distant.url, MONTHLY_CHARS=1_000)
    await asyncio.gather(*(speak(service, f"Connection {number}.") for number in range(12)))
    service.usage()  # waits for their last writes, which would be held back below
    distant.messages.clear()
    client = await (await session(service, subject="ada", monthly_chars=100)).start()
    await client.read("ready")
    assert sum(map(is_on_the_way_to_speech, distant.messages)) == 1

    distant.messages.clear()
    distant.passes = lambda message: b"INTO ledger" in message  # speech that needed any other would never come
    assert await asyncio.wait_for((await client.say("Hello.")).read("usage"), 10)
    assert sum(map(is_on_the_way_to_speech, distant.messages)) == 1


async def test_a_burst_is_served_in_far_fewer_round_trips_than_it_has_sessions(launch, distant):
    service = launch(DATABASE_URL=distant.url)
    tickets = [service.issue(subject=number)["ticket"] for number in range(100)]
    clients = [await connect(service) for _ in tickets]
    distant.round_trip = 0.2
    await asyncio.gather(*(client.send("auth", token=ticket) for client, ticket in zip(clients, tickets, strict=True)))
    await asyncio.gather(*(client.speak("Hello.") for client in clients))
    assert {client.error for client in clients} == {None}
    assert sum(map(is_on_the_way_to_speech, distant.messages)) < len(clients)


async def test_the_news_of_a_revocation_waits_for_no_other_work(launch, postgres):
    url = postgres.new_database()
    near = launch(DATABASE_URL=url)
    with DistantDatabase(url) as distant:
        far = launch(beside=near, DATABASE_URL=distant.url)
        client = await session(far, subject="ada")
        await client.read("authenticated")
        distant.passes = lambda message: b"FROM revocations WHERE revision >" in message
        paths = ["/v1/usage", "/v1/allowance", "/v1/readings"]
        stuck = [asyncio.create_task(asyncio.to_thread(far.request, "GET", path)) for path in paths]
        near.request("POST", "/v1/revocations", json={"subject": "ada"}).raise_for_status()
        await asyncio.wait_for(client.read(), 10)
        distant.passes = None
        await asyncio.wait(stuck)
    assert client.error == "unauthorized"
