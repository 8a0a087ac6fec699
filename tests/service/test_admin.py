"""The admin routes. tests/browser/test_admin_page.py uses them through the page."""

import asyncio

import pytest

from tests.conftest import launcher
from tests.integration.calls import TEXT, tts
from tests.support.processes import http, wait_until
from tests.support.relay import connect, session
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.store.schema import opened
from ticketsvc.web.admin.routes import admin_routes

TOKEN = "canary-admin-token-0123456789abcdef"
GUARDED = [(min(route.methods), route.path) for route in admin_routes() if route.path.rstrip("/") != "/admin"]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with launcher(tmp_path_factory.mktemp("admin")) as start:
        yield start(ADMIN_TOKEN=TOKEN)


def read(service, name, **query):
    return service.request("GET", f"/admin/{name}", TOKEN, params=query).raise_for_status().json()


def act(service, name, **fields):
    return service.request("POST", f"/admin/{name}", TOKEN, json=fields)


def test_without_the_setting_there_is_nothing(launch):
    service = launch()
    assert {service.request(method, path).status_code for method, path in [("GET", "/admin"), *GUARDED]} == {404}


def test_only_the_token_opens_a_route_and_only_in_its_header(launch):
    service = launch(ADMIN_TOKEN=TOKEN)
    for method, path in GUARDED:
        assert service.request(method, path).status_code in (401, 429)  # an app key
        elsewhere = {"params": {"token": TOKEN}, "headers": {"Cookie": f"token={TOKEN}"}}
        assert http.request(method, service.url + path, **elsewhere).status_code == 401
        preflight = {"Origin": "https://other.example", "Access-Control-Request-Method": method}
        assert "access-control-allow-origin" not in http.options(service.url + path, headers=preflight).headers
    assert service.request("POST", "/v1/tickets", TOKEN).status_code == 401
    page = http.get(f"{service.url}/admin/", follow_redirects=True)
    assert ("frame-ancestors 'none'" in page.headers["content-security-policy"], "shop" in page.text) == (True, False)
    assert TOKEN not in service.log


@pytest.mark.parametrize(("token", "afterwards"), [(TOKEN, 200), ("short-token", 429)])
def test_guesses_are_throttled_and_lock_out_only_a_short_token(launch, token, afterwards):
    service = launch(ADMIN_TOKEN=token, TRUSTED_PROXIES="127.0.0.1")
    guesses = [service.request("GET", "/admin/live", f"guess-{number}").status_code for number in range(12)]
    assert guesses == [401] * 10 + [429] * 2
    assert service.request("GET", "/admin/live", token).status_code == afterwards
    assert service.request("GET", "/admin/live", token, {"X-Forwarded-For": "192.0.2.1"}).status_code == 200


def test_the_figures_agree_with_what_was_spoken(launch, database_url):
    service = launch(ADMIN_TOKEN=TOKEN, DATABASE_URL=database_url, PRICE_PER_MILLION_UNITS="12.50", CURRENCY="eur")
    for subject, text in ("ada", TEXT), ("ada", TEXT), ("bob", "Hi."):
        tts(service, service.issue(subject=subject)["ticket"], text=text).raise_for_status()
    reading = service.request("POST", "/v1/readings", json={"voice": TEST_VOICE, "text": "Read.", "title": "50% Off"})
    for _ in range(3):
        http.get(reading.json()["audio_url"]).raise_for_status()
    wait_until(lambda: read(service, "spending")["saved"] == {"cache": len(TEXT), "readings": 10})

    spending = read(service, "spending", days=7)
    assert (len(spending["days"]), spending["currency"]) == (7, "EUR")
    [kitta] = spending["providers"]
    assert (kitta["price"], kitta["cost"]) == (12.5, pytest.approx(service.usage()["units"] * 12.5 / 1e6))
    assert [(day["day"], day["characters"]) for day in spending["spent"]] == [(spending["days"][-1], 20)]
    assert spending["service"] == {
        "app": "*",
        "day": {"budget": 1_000_000, "spent": 20},
        "month": {"budget": None, "spent": 20},
    }
    assert [key.keys() for key in spending["keys"]] == [{"id", "app", "created_at"}]
    subjects = read(service, "subjects")["subjects"]
    assert [(each["subject"], each["characters"]) for each in subjects] == [("ada", 12), ("bob", 3)]
    found = [read(service, "readings", search=it)["readings"] for it in (" 0% off", reading.json()["id"], "5_%")]
    assert [[(each["paid"], each["spoken_characters"]) for each in it] for it in found] == [[(5, 5)], [(5, 5)], []]
    assert found[0][0]["cost"] == pytest.approx(kitta["cost"] * 5 / 20)


def test_an_app_with_no_key_is_listed_on_a_day_when_it_is_silent(service):
    with opened(f"sqlite:///{service.folder}/ticketsvc.db") as sql:
        sql.change("INSERT INTO daily_totals VALUES ('', 'embedded', '2020-01-01', 'kitta', 9, 9, 1, 0)")
    idle = {"budget": None, "spent": 0}
    assert {"app": "embedded", "day": idle, "month": idle} in read(service, "spending")["apps"]


def test_a_title_is_found_in_any_case_and_script(service):
    service.request("POST", "/v1/readings", json={"voice": TEST_VOICE, "text": "Hi.", "title": "Über Москва"})
    assert [each["title"] for each in read(service, "readings", search="über москва")["readings"]] == ["Über Москва"]


async def test_live_figures_show_sessions_lanes_the_queue_and_faults(launch):
    service = launch({"first_audio_delay": 5}, ADMIN_TOKEN=TOKEN, CONNECTIONS_PER_KEY=1, OVERFLOW="off")
    service.provider.fail("handshake_503")
    for number, subject in enumerate(["ada", "ada", "bob"]):
        await (await (await session(service, subject=subject)).start()).say(f"Number {number}.")

    def busy():
        live = read(service, "live")
        return live["providers"][0]["lanes"][0]["busy"] == 1 and live["queue"] and live

    live = await asyncio.to_thread(wait_until, busy)
    assert [(each["subject"], each["sessions"]) for each in live["subjects"]] == [("ada", 2), ("bob", 1)]
    assert (live["sessions"], [fault["detail"] for fault in live["faults"]]) == (3, ["answered HTTP 503"])


async def test_each_action_takes_hold_and_is_logged(service):
    key = act(service, "create-key", app=" blog ").json()["key"]
    act(service, "set-budgets", app="blog", daily_chars="1,000", monthly_chars="unlimited").raise_for_status()
    assert tts(service, key, text="x" * 1_001).status_code == 402

    by_key, by_subject = await connect(service, key), await session(service, subject=" eve")
    for client in by_key, by_subject:
        await client.read("authenticated")
    act(service, "revoke-key", id=key.split("_")[1]).raise_for_status()
    assert act(service, "revoke-subject", app="shop", subject=" eve").json()["sessions"] == 1
    await asyncio.wait_for(asyncio.gather(by_key.read(), by_subject.read()), 5)
    assert by_key.error == by_subject.error == "unauthorized"

    reading = service.request("POST", "/v1/readings", json={"voice": TEST_VOICE, "text": TEXT}).json()
    assert [act(service, "delete-reading", app="shop", id=reading["id"]).status_code for _ in range(2)] == [200, 404]
    assert http.get(reading["url"]).status_code == 404
    act(service, "erase-subject", app="shop", subject="forget-me").raise_for_status()
    assert (service.log.count("admin_action"), key in service.log, "forget-me" in service.log) == (6, False, False)


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("set-budgets", {"app": "shop"}, "whole number"),
        ("set-budgets", {"app": "shop", "daily_chars": "5.000"}, "whole number"),
        ("set-budgets", {"app": "shop", "daily_chars": "5", "monthly_chars": "-1"}, "monthly budget must be"),
        ("change-pronunciation", {"app": "shop", "add": [{"text": "a", "say": "?"}]}, "a letter or a digit"),
        ("say", {"app": "shop", "text": " "}, "white space"),
        ("set-budgets", {"app": "playground", "daily_chars": 5}, "taken"),
        ("create-key", {"app": "my app"}, "letters"),
        ("revoke-key", {"id": "nothing"}, "No key"),
        ("revoke-subject", {"app": "shop"}, "subject is required"),
    ],
)
def test_a_bad_action_says_why(service, name, fields, cause):
    reply = act(service, name, **fields)
    assert (reply.status_code, cause in reply.json()["message"]) == (400, True)
