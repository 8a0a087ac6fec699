"""Monthly budgets, allowances, usage, erasure and listeners' budgets, across two instances on both databases."""

import asyncio
import datetime
import json
import time
from urllib.parse import quote

import pytest

from tests.support.processes import http, settings_for
from tests.support.readings import billed, create, hear, prose, through
from tests.support.relay import connect, session, speak, until
from ticketsvc import Refusal, Settings, TicketIssuer, TicketService
from ticketsvc.store import credentials, schema
from ticketsvc.store.drivers import is_sqlite


@pytest.fixture
def pair(launch, database_url):
    def start(**settings):
        first = launch(DATABASE_URL=database_url, **settings)
        return first, launch(beside=first, DATABASE_URL=database_url, **settings)

    return start


def allowance(service, token):
    return service.request("GET", "/v1/allowance", token).raise_for_status().json()


def everything_in(url):
    sqlite = "SELECT name FROM sqlite_master WHERE type = 'table'"
    with schema.opened(url) as sql:
        tables = sql.rows(sqlite if is_sqlite(url) else "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return str([sql.rows(f"SELECT * FROM {table}") for (table,) in tables])


async def test_monthly_budgets_hold_and_raise_alerts(pair):
    services = first, _ = pair(MONTHLY_CHARS=150)
    capped = first.cli("keys", "create", "capped")
    first.cli("apps", "set", "capped", "--monthly-chars", 40)

    async def race(token):
        clients = [await connect(services[n % 2], token()) for n in range(12)]
        await asyncio.gather(*(client.speak(f"Number {n:03}") for n, client in enumerate(clients)))
        [refused] = {(each["budget"], each["period"]) for client in clients for each in client.named("error")}
        return *refused, billed(first)

    assert await race(lambda: first.issue(subject="ada", monthly_chars=50)["ticket"]) == ("subject", "month", 50)
    assert await race(lambda: capped) == ("app", "month", 90)
    assert await race(lambda: first.key) == ("service", "month", 150)
    assert first.metric('spent_characters{app="capped",period="month"}') == 40
    assert (first.metric("monthly_budget_characters"), first.metric("monthly_budget_remaining_characters")) == (190, 0)

    def alerts():
        lines = [json.loads(line) for each in services for line in each.log.splitlines() if "budget_low" in line]
        return sorted((line["app"], line["period"], line["state"]) for line in lines)

    await until(lambda: len(alerts()) >= 4)
    assert alerts() == [(app, "month", state) for app in ("*", "capped") for state in ("low", "spent")]


async def test_a_page_learns_its_allowance_without_spending_its_ticket(service):
    issuer = TicketIssuer(secret=service.env["TICKETSVC_SECRET"], url=service.url, app="shop")
    ticket = issuer.issue(subject="bo", monthly_chars=30, renews_on=15, origin="https://shop.example")["ticket"]
    assert service.request("GET", "/v1/allowance", ticket).status_code == 403
    reply = service.request("GET", "/v1/allowance", ticket, {"Origin": "https://shop.example"})
    assert (reply.headers["access-control-allow-origin"], reply.headers["cache-control"]) == ("*", "no-store")
    assert time.gmtime((left := reply.json()).pop("renews_at"))[2:6] == (15, 0, 0, 0)
    assert left == {"remaining": 30, "characters": 30, "budget": "subject", "period": "month"}

    assert (await (await connect(service, ticket, origin="https://shop.example")).speak("Hello.")).error is None
    left = allowance(service, service.issue(subject="bo", monthly_chars=30, daily_chars=10)["ticket"])
    assert (left["remaining"], left["period"]) == (4, "day")
    assert allowance(service, service.key)["budget"] == "service"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"monthly_chars": 5}, "needs a subject"),
        ({"subject": "a", "monthly_chars": -1}, "monthly_chars"),
        ({"subject": "a", "renews_on": 32}, "renews_on"),
    ],
)
def test_a_bad_plan_is_refused(service, fields, cause):
    assert cause in service.request("POST", "/v1/tickets", json=fields).json()["message"]


async def test_usage_takes_a_range_of_days(service):
    await speak(service, "Today.", subject="cy")
    today = service.usage(subject="cy")["days"][0]["day"]
    ranges = {"from": today, "to": today}, {"from": "2999-01-01"}, {"to": "2020-01-01"}
    assert [service.usage(subject="cy", **days)["characters"] for days in ranges] == [6, 0, 0]
    for days, cause in ({"from": "May"}, "from must be a date"), ({"from": today, "to": "2020-01-01"}, "is after"):
        assert cause in service.request("GET", "/v1/usage", params=days).json()["message"]


async def test_an_erased_subject_is_gone_from_every_instance_and_the_totals_stay(pair, database_url):
    (here, there), subject = pair(), "team/canary é"
    for who in subject, "bob":
        await speak(there, "Private words.", "Private words.", subject=who)
    reading = through(there, create(here, text="A private answer.", subject=subject))
    hear(reading)
    here.request("POST", "/v1/revocations", json={"subject": subject}).raise_for_status()
    unused, live = here.issue(subject=subject)["ticket"], await session(there, subject=subject)
    await live.read("authenticated")
    assert "canary" in everything_in(database_url)

    assert here.request("DELETE", f"/v1/subjects/{quote(subject, safe='')}").status_code == 204
    await live.read()
    assert live.error == (await (await connect(there, unused)).speak("No.")).error == "unauthorized"
    assert http.get(reading["url"]).status_code == 404
    assert there.usage()["characters"] == billed(here)
    stored = everything_in(database_url)
    assert "canary" not in stored
    assert "private answer" not in stored
    again = [await speak(there, "Private words.", subject=who) for who in (subject, "bob")]
    assert [client.named("usage")[0]["cached"] for client in again] == [False, True]


async def test_an_app_that_embeds_the_service_reads_usage_and_erases(service):
    await speak(service, "Mine.", subject=42)
    settings = {name.lower(): value for name, value in settings_for(service.provider).items()}
    tts = TicketService(Settings(**settings, database_url=f"sqlite:///{service.folder}/ticketsvc.db"), app_name="shop")
    async with tts.lifespan():
        total = service.usage()
        assert await tts.usage(42, from_=datetime.date(2020, 1, 1), to="2999-01-01") == service.usage(subject=42)
        with pytest.raises(Refusal, match="subject"):
            await tts.erase("")
        await tts.erase(42)
        assert ((await tts.usage(42))["characters"], await tts.usage()) == (0, total)


async def test_one_address_cannot_spend_the_day_and_an_unlisted_proxy_stops_nobody_else(pair, database_url):
    first, second = pair(LISTENER_DAILY_CHARS=100)

    def listen(service, reading, address):
        return http.get(through(service, reading)["audio_url"], headers={"X-Forwarded-For": address})

    *heard, unheard = (create(first, text=prose(1)) for _ in range(3))
    assert [listen(first, reading, "198.51.100.7").status_code for reading in heard] == [200, 200]
    refusal = listen(second, unheard, "192.0.2.1, 198.51.100.7")
    assert (refusal.status_code, refusal.json()["budget"]) == (402, "listener")
    assert listen(second, heard[0], "198.51.100.7").status_code == 200
    assert listen(first, unheard, "198.51.100.8").status_code == 200
    assert first.log.count("untrusted_proxy") == 1
    assert "198.51" not in everything_in(database_url)
    assert (first.usage()["characters"], len(first.cli("usage", "--top").splitlines())) == (150, 1)


def test_the_log_suspects_a_proxy_when_a_private_address_has_spent_its_budget(launch):
    service = launch(LISTENER_DAILY_CHARS=50)
    hear(create(service, text=prose(1)))
    assert "untrusted_proxy" not in service.log
    assert [http.get(create(service, text=prose(1))["audio_url"]).status_code for _ in range(2)] == [402, 402]
    assert service.log.count("untrusted_proxy") == 1


def test_revoking_an_app_ends_its_readings_a_batch_at_a_time(launch, monkeypatch):
    service = launch()
    readings = [create(service, text=prose(1)) for _ in range(5)]
    others = create(service, service.cli("keys", "create", "blog"), text=prose(1))
    monkeypatch.setattr(credentials, "_READINGS_AT_ONCE", 2)
    with schema.opened(f"sqlite:///{service.folder}/ticketsvc.db") as sql:
        credentials.revoke_app(sql, "shop")
    assert [http.get(each["url"]).status_code for each in (*readings, others)] == [404] * 5 + [200]
