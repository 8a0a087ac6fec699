"""The audio of a link, as media elements, podcast apps and CDNs ask for it."""

import concurrent.futures
import contextlib
import itertools
import time

import pytest

from tests.conftest import launcher
from tests.support.processes import http, wait_until
from tests.support.readings import SENTENCE_CHARS, asking, billed, create, hear, listing, prose, wait_for_status
from tests.support.sound import decode

SENTENCE_SECONDS = 4


@pytest.fixture(scope="module")
def stored(service):
    reading = create(service, text=prose(5), ttl=600, title='Ünë "title"/..')
    return reading, hear(reading)


@pytest.fixture(scope="module")
def lifelike(tmp_path_factory):
    with launcher(tmp_path_factory.mktemp("lifelike")) as start:
        yield start({"seconds_per_char": SENTENCE_SECONDS / SENTENCE_CHARS})


def spoken(reading):
    return [number for number, each in enumerate(listing(reading)["sentences"]) if each["seconds"] is not None]


def test_sentences_lie_in_the_file_exactly_as_listed(stored):
    reading, audio = stored
    seconds = [sentence["seconds"] for sentence in listing(reading)["sentences"]]
    parts = [hear(reading, f"?from={number}&to={number + 1}") for number in range(5)]
    assert b"".join(parts) == hear(reading, "?from=0") == audio[-sum(map(len, parts)) :]
    assert [decode(part, "mp3").seconds for part in parts] == pytest.approx(seconds, abs=1e-5)
    assert decode(audio, "mp3").seconds == pytest.approx(sum(seconds), abs=1e-4)
    assert len(audio) / sum(seconds) * 60 < 500_000


def test_stored_audio_is_a_cacheable_file_and_costs_nothing(service, stored):
    (reading, audio), usage = stored, service.usage()
    asked_at, reply = time.time(), http.get(reading["audio_url"])
    etag, (scope, lifetime) = reply.headers["ETag"], reply.headers["Cache-Control"].split(", max-age=")
    assert (scope, reply.headers["Content-Length"]) == ("public", str(len(audio)))
    assert 0 < int(lifetime) <= reading["expires_at"] + 1 - asked_at
    assert http.head(reading["audio_url"]).headers["Content-Length"] == str(len(audio))
    assert http.get(reading["audio_url"], headers={"If-None-Match": f'"x", W/{etag}'}).status_code == 304
    for validator, status in (etag, 206), ('"other"', 200):
        assert (
            http.get(reading["audio_url"], headers={"Range": "bytes=5-", "If-Range": validator}).status_code == status
        )
    disposition = http.get(f"{reading['audio_url']}?download").headers["Content-Disposition"]
    assert disposition.endswith("''%C3%9Cn%C3%AB%20%22title%22%2F...mp3")
    assert [service.usage()[name] for name in ("characters", "segments")] == [usage["characters"], usage["segments"]]


def test_parts_of_a_book_that_are_asked_for_at_once_each_have_their_own_length(service):
    book = create(service, text="Yes.\n\n" * 1_500)
    size = len(hear(book, "?to=1"))
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        stops = [1, 1_400, 600, 1_400, 2, 1_001]
        replies = pool.map(lambda stop: http.head(f"{book['audio_url']}?to={stop}"), stops)
    assert [int(reply.headers["Content-Length"]) for reply in replies] == [stop * size for stop in stops]


def test_a_subjects_audio_is_kept_out_of_shared_caches(service):
    reading = create(service, text=prose(1), subject="ada")
    hear(reading)
    assert http.get(reading["audio_url"]).headers["Cache-Control"].startswith("private")


@pytest.mark.parametrize(
    ("wanted", "status", "part"),
    [
        ("0-1", 206, slice(2)),
        ("0-", 206, slice(None)),
        ("900-3999", 206, slice(900, 4_000)),
        ("-700", 206, slice(-700, None)),
        ("10-99999999", 206, slice(10, None)),
        ("0-1,5-6", 200, slice(None)),
        ("9-2", 200, slice(None)),
    ],
)
def test_a_range_gets_its_bytes(stored, wanted, status, part):
    reading, audio = stored
    reply = http.get(reading["audio_url"], headers={"Range": f"bytes={wanted}"})
    assert (reply.status_code, reply.content) == (status, audio[part])
    if status == 206:
        span = range(len(audio))[part]
        assert reply.headers["Content-Range"] == f"bytes {span[0]}-{span[-1]}/{len(audio)}"


def test_a_range_past_the_end_is_refused(stored):
    reading, audio = stored
    reply = http.get(reading["audio_url"], headers={"Range": f"bytes={len(audio)}-"})
    assert (reply.status_code, reply.headers["Content-Range"]) == (416, f"bytes */{len(audio)}")


def test_looking_costs_nothing_and_a_player_buys_one_sentence_at_a_time(service):
    reading, before = create(service, text=prose(5)), billed(service)
    headers = http.head(reading["audio_url"]).headers
    assert (headers["Content-Type"], headers["Cache-Control"], spoken(reading)) == ("audio/mpeg", "no-store", [])
    replies = [http.post(f"{reading['url']}/sentences/{number}?buffered=2") for number in (3, 3, 5)]
    assert [reply.json() for reply in replies[:2]] == [{"seconds": listing(reading)["sentences"][3]["seconds"]}] * 2
    assert (replies[2].status_code, spoken(reading)) == (400, [3])
    assert billed(service) - before == listing(reading)["paid"] == SENTENCE_CHARS


@pytest.mark.parametrize("header", ["Accept: */*", "Range: bytes=0-1", "Range: bytes=9999999-"])
def test_speech_stays_under_30_seconds_ahead_however_a_client_reads_and_reconnects(lifelike, header):
    reading, began_at = create(lifelike, text=prose(100)), time.monotonic()
    for _ in range(3):
        with asking(f"{reading['audio_url']}?from=40", header=header) as connection:
            connection.settimeout(0.3)
            wait_until(lambda: len(spoken(reading)) >= 6)
            with contextlib.suppress(TimeoutError):
                while connection.recv(1 << 20):
                    pass
    heard = spoken(reading)
    assert heard == list(range(40, 40 + len(heard)))
    assert len(heard) * SENTENCE_SECONDS <= 30 + time.monotonic() - began_at


def test_a_stream_keeps_up_with_a_fast_listener(lifelike):
    reading = create(lifelike, text=prose(8))
    with http.stream("GET", f"{reading['audio_url']}?rate=4") as reply:
        assert (reply.headers["Accept-Ranges"], "Content-Length" in reply.headers) == ("none", False)
        assert reply.read() == hear(reading)


def test_a_download_gets_it_all_at_once(lifelike):
    reading = create(lifelike, text=prose(17))
    assert hear(reading, "?download") == hear(reading)
    assert len(spoken(reading)) == 17


def test_a_reading_is_prepared_as_far_as_asked(lifelike):
    text = prose(6)
    reading = create(lifelike, text=text, prepare="start")
    wait_for_status(lifelike, reading, "partial")
    assert spoken(reading) == [0, 1, 2]
    create(lifelike, text=text, prepare="all")
    wait_until(lambda: len(spoken(reading)) == 6)


def test_a_start_is_prepared_though_its_first_sentence_is_stored(lifelike):
    opening = prose(1)
    hear(create(lifelike, text=opening))
    reading = create(lifelike, text=f"{opening} {prose(5)}", prepare="start")
    wait_until(lambda: spoken(reading) == [0, 1, 2])


def test_one_address_leaves_places_for_others(launch):
    service = launch(MAX_SESSIONS=8, TRUSTED_PROXIES="127.0.0.1")
    crowded, other = create(service, open=True), create(service, text="Hi.")
    with contextlib.ExitStack() as stack:

        def status(reading, address):
            return int(
                stack.enter_context(asking(reading["audio_url"], header=f"X-Forwarded-For: {address}")).recv(12)[9:]
            )

        assert [status(crowded, "192.0.2.1") for _ in range(5)] == [200, 200, 200, 200, 503]
        addresses = (f"192.0.2.{number}" for number in itertools.count(2))
        assert [status(crowded, next(addresses)) for _ in range(3)] == [200, 200, 503]
        assert service.metric("link_requests") == 6
        assert status(other, next(addresses)) == 200
