"""Each sentence is paid for once."""

import concurrent.futures
import contextlib
import textwrap
import time

import httpx
import pytest

from tests.support.delay import DistantDatabase
from tests.support.processes import http, wait_until
from tests.support.readings import (
    SENTENCE_CHARS,
    asking,
    billed,
    create,
    frozen,
    hear,
    let_claims_lapse,
    listing,
    prose,
    sentences,
    stored_value,
    through,
    wait_for_status,
)
from tests.support.relay import close_sockets, speak


@pytest.fixture
def contended(launch):
    """Its one lane always has listeners waiting: enough of them for a while, should the disk stall."""
    service = launch({"first_audio_delay": 0.1}, CONNECTIONS_PER_KEY=1, OVERFLOW="off", TRUSTED_PROXIES="127.0.0.1")
    with contextlib.ExitStack() as stack:
        for number in range(6):
            url = create(service, text=prose(300))["audio_url"]
            stack.enter_context(asking(f"{url}?rate=4", header=f"X-Forwarded-For: 192.0.2.{number}"))
        wait_until(lambda: holds(service) >= 16)
        yield service


def test_on_a_full_provider_a_long_reading_waits_and_a_short_one_slips_in(launch):
    service = launch({"seconds_per_char": 1, "pace": 1}, CONNECTIONS_PER_KEY=2, OVERFLOW="off")
    playing, long, short = (create(service, text=text)["url"] + "/sentences/0" for text in (prose(9), prose(9), "Hi."))
    with asking(playing, "POST"):
        wait_until(lambda: billed(service))
        with asking(long, "POST"):
            wait_until(lambda: service.metric("queue_depth") == 1)
            with asking(short, "POST"):
                wait_until(lambda: billed(service) > SENTENCE_CHARS)
                assert billed(service) == SENTENCE_CHARS + len("Hi.")


def holds(service):
    return stored_value(service, "SELECT count(*) FROM holds")


def test_two_instances_asked_at_once_pay_once(launch, database_url):
    first = launch({"first_audio_delay": 0.02, "connections": 8}, DATABASE_URL=database_url)
    instances, text = [first, launch(beside=first, DATABASE_URL=database_url)], prose(12)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        heard = list(pool.map(lambda service: hear(create(service, text=text)), instances * 4))
    assert len(set(heard)) == 1
    assert billed(first) == first.usage()["characters"] == 12 * SENTENCE_CHARS


def test_audio_is_shared_within_an_app_and_a_subjects_with_nobody(service):
    first, second, third = sentences(3)

    def cost(text, token=None, **fields):
        before = billed(service)
        hear(create(service, token, text=text, **fields))
        return (billed(service) - before) / SENTENCE_CHARS

    assert cost(f"{first} {second} {first}") == 2
    assert cost(f"{third}\n\n**{second}**", markup="markdown") == 1
    assert [cost(first, subject=subject) for subject in ("ada", "eve", "ada")] == [1, 1, 0]
    assert (cost(first, speed=1.5), cost(first, service.cli("keys", "create", "other"))) == (1, 1)
    assert service.usage(subject="eve")["characters"] == SENTENCE_CHARS


def test_an_edit_that_rewraps_a_paragraph_pays_only_for_what_changed(service):
    text = " ".join(f"The {animal} went down to the river and had a long drink." for animal in ("ox", "cat", "goat"))
    hear(create(service, text=textwrap.fill(text, 72), markup="markdown"))
    before = billed(service)
    hear(create(service, text=textwrap.fill(f"Here is some news. {text}", 72), markup="markdown"))
    assert billed(service) - before == len("Here is some news.")


def test_every_hearing_after_the_first_is_a_saving(service):
    reading = create(service, service.cli("keys", "create", "saver"), text=prose(2))
    http.post(f"{reading['url']}/sentences/0")
    for _ in range(3):
        hear(reading)
    query = "SELECT readings FROM daily_savings WHERE app = 'saver'"
    wait_until(lambda: stored_value(service, query) == 4 * SENTENCE_CHARS)
    assert listing(reading)["paid"] == 2 * SENTENCE_CHARS


def test_a_budget_stops_new_speech_but_not_what_is_stored(service):
    reading = create(service, text=prose(2), subject="frugal", daily_chars=SENTENCE_CHARS + 10)
    heard = hear(reading, "?to=1")
    for _ in range(3):
        reply = http.get(f"{reading['audio_url']}?from=1")
        assert (reply.status_code, "subject's daily budget" in reply.json()["message"]) == (402, True)
    received = bytearray()
    with http.stream("GET", reading["audio_url"]) as reply, pytest.raises(httpx.RemoteProtocolError):
        for chunk in reply.iter_raw():
            received += chunk
    assert (received, listing(reading)["paid"]) == (heard, SENTENCE_CHARS)


def test_however_often_the_provider_fails_a_link_plays_to_its_end(launch):
    service = launch({"frame_bytes": 1_000})
    reading = create(service, text=prose(2))
    service.provider.fail("error_midway", "error_midway")
    assert [http.post(f"{reading['url']}/sentences/0").json()["code"] for _ in range(2)] == ["provider_failed"] * 2
    assert hear(reading)
    assert listing(reading)["paid"] == billed(service) == 4 * SENTENCE_CHARS


def test_a_lost_connection_is_retried_and_the_link_still_reaches_its_end(service):
    reading, before = create(service, text=prose(2)), service.usage()["characters"]
    service.provider.fail("cut")
    assert hear(reading)
    assert listing(reading)["paid"] == service.usage()["characters"] - before == 3 * SENTENCE_CHARS
    assert all(each["seconds"] for each in listing(reading)["sentences"])


def test_a_sentence_under_way_is_stored_though_its_listener_leaves_and_the_service_stops(launch):
    service = launch({"seconds_per_char": 0.02, "pace": 1})
    reading = create(service, text=prose(1))
    with asking(reading["audio_url"]) as connection:
        assert connection.recv(12).endswith(b"200")
    service.terminate()
    service.start()
    assert listing(reading)["sentences"][0]["seconds"] > 1
    assert billed(service) == SENTENCE_CHARS


def test_another_instance_finishes_what_a_crash_interrupted(launch):
    slow, quick = launch({"seconds_per_char": 1, "pace": 1}), launch()  # on one database
    reading = create(quick, text=prose(2))
    start = hear(reading, "?to=1")
    with asking(f"{through(slow, reading)['audio_url']}?from=1") as connection:
        assert connection.recv(12).endswith(b"200")
        slow.kill()
    let_claims_lapse(quick, 7.5)
    assert hear(reading).startswith(start)
    assert (billed(slow), billed(quick)) == (SENTENCE_CHARS, 2 * SENTENCE_CHARS)


def test_a_sentence_that_waits_for_a_lane_is_withdrawn_when_its_listener_leaves(launch):
    service = launch({"connections": 1}, CONNECTIONS_PER_KEY=1, OVERFLOW="off")
    reading = create(service, text=prose(3))
    hear(reading, "?to=1")
    with contextlib.ExitStack() as stack:
        with frozen(service.provider):
            staying = stack.enter_context(asking(f"{reading['url']}/sentences/1", "POST"))
            wait_until(lambda: stored_value(service, "SELECT count(*) FROM ledger") == 2)
            with asking(f"{reading['url']}/sentences/2", "POST"):
                wait_until(lambda: holds(service) == 2)
            wait_until(lambda: holds(service) == 1)
        assert staying.recv(12).endswith(b"200")
    assert billed(service) == service.usage()["characters"] == listing(reading)["paid"] == 2 * SENTENCE_CHARS


async def test_many_sockets_and_downloads_on_one_link_hold_up_neither_live_speech_nor_its_other_listeners(launch):
    service = launch({"first_audio_delay": 0.3}, OVERFLOW="off", TRUSTED_PROXIES="127.0.0.1")
    reading = create(service, text=prose(400))
    with contextlib.ExitStack() as stack:
        for first in range(0, 400, 4):
            stack.enter_context(asking(f"{reading['audio_url']}?from={first}{'&download' * (first % 8 > 0)}"))
        wait_until(lambda: billed(service))
        before = billed(service)
        assert (await speak(service, "Me too.")).audio
        assert (billed(service) - before) / SENTENCE_CHARS < 25
        before = billed(service)
        assert http.post(f"{reading['url']}/sentences/392", headers={"X-Forwarded-For": "192.0.2.1"}).is_success
        assert (billed(service) - before) / SENTENCE_CHARS < 25
    await close_sockets()


@pytest.mark.parametrize("query", ["", "download"])
async def test_a_crawler_of_many_links_holds_up_neither_live_speech_nor_their_readers(launch, query):
    service = launch({"first_audio_delay": 0.3}, OVERFLOW="off", TRUSTED_PROXIES="127.0.0.1", QUEUE_SIZE=60)
    readings = [create(service, text=prose(8)) for _ in range(100)]
    with contextlib.ExitStack() as stack:
        for reading in readings:
            stack.enter_context(asking(f"{reading['audio_url']}?{query}"))
        wait_until(lambda: service.metric("link_requests") == len(readings) and billed(service))
        before = billed(service)
        assert (await speak(service, "Me too.")).audio
        assert http.post(f"{readings[-1]['url']}/sentences/0", headers={"X-Forwarded-For": "192.0.2.1"}).is_success
        assert (billed(service) - before) / SENTENCE_CHARS < 25
    await close_sockets()


def test_many_readers_behind_one_address_wait_rather_than_fail(launch):
    service = launch(CONNECTIONS_PER_KEY=1, HTTP_REQUESTS_PER_KEY=1)
    readings = [create(service, text=prose(2)) for _ in range(30)]
    with concurrent.futures.ThreadPoolExecutor(len(readings)) as pool:
        assert all(pool.map(hear, readings))
    assert billed(service) == 60 * SENTENCE_CHARS


@pytest.mark.parametrize("title", [None, "Other"], ids=["of its own reading", "of another reading"])
def test_a_sentence_that_waits_for_a_spare_lane_is_hurried_for_a_listener(contended, title):
    text = prose(1)
    prepared = create(contended, text=text, prepare="all")
    holding = "holds JOIN sentences ON clip = key JOIN readings USING (version)"
    held = f"SELECT count(*) FROM {holding} WHERE id = '{prepared['id']}'"
    wait_until(lambda: stored_value(contended, held))
    before = billed(contended)
    wait_until(lambda: billed(contended) >= before + 3 * SENTENCE_CHARS)
    assert listing(prepared)["sentences"][0]["seconds"] is None
    assert hear(create(contended, text=text, title=title))
    assert listing(prepared)["paid"] == SENTENCE_CHARS


def test_one_address_causes_only_so_much_speech_in_a_day_and_stored_audio_stays_free(launch):
    service = launch(LISTENER_DAILY_CHARS=2 * SENTENCE_CHARS, TRUSTED_PROXIES="127.0.0.1")
    stored, unheard = create(service, text=prose(2)), create(service, text=prose(3))
    crawler, reader = ({"X-Forwarded-For": f"93.184.216.{number}"} for number in (1, 2))
    audio = http.get(f"{stored['audio_url']}?download", headers=crawler).content
    refused = http.get(f"{unheard['audio_url']}?download", headers=crawler)
    assert (refused.status_code, refused.json()["budget"]) == (402, "listener")
    assert http.get(stored["audio_url"], headers=crawler).content == audio
    assert http.post(f"{unheard['url']}/sentences/0", headers=reader).is_success
    assert wait_for_status(service, create(service, text=prose(5), prepare="all"), "ready")


def test_an_address_with_no_budget_left_spoils_no_sentence_for_those_who_join_it(launch, postgres):
    with DistantDatabase(postgres.new_database()) as database:
        service = launch(DATABASE_URL=database.url, LISTENER_DAILY_CHARS=SENTENCE_CHARS, TRUSTED_PROXIES="127.0.0.1")
        url, spent = create(service, text=prose(2))["url"], {"X-Forwarded-For": "93.184.216.1"}
        http.post(f"{url}/sentences/0", headers=spent).raise_for_status()
        database.messages.clear()
        database.passes = lambda message: b"INTO holds" not in message
        with asking(f"{url}/sentences/1", "POST", "X-Forwarded-For: 93.184.216.1"):
            wait_until(lambda: any(b"INTO holds" in message for message in database.messages))
            with asking(f"{url}/sentences/1", "POST", "X-Forwarded-For: 93.184.216.2") as joiner:
                wait_until(lambda: service.metric("link_requests") == 2)
                database.passes = None
                assert joiner.recv(12).endswith(b"200")
        service.kill()


def test_a_subjects_monthly_plan_holds_on_a_reading(service):
    reading = create(service, text=prose(2), subject="monthly", monthly_chars=SENTENCE_CHARS, renews_on=15)
    assert hear(reading, "?to=1")
    refused = http.post(f"{reading['url']}/sentences/1").json()
    assert (refused["budget"], refused["period"], time.gmtime(refused["renews_at"]).tm_mday) == ("subject", "month", 15)
