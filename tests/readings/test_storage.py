"""What is evicted, what is kept, and what is deleted."""

import concurrent.futures
import time

import pytest

from tests.support.delay import DistantDatabase
from tests.support.processes import http, wait_until
from tests.support.readings import (
    SENTENCE_CHARS,
    billed,
    clean_up_now,
    create,
    hear,
    prose,
    sentences,
    state,
    stored_value,
    through,
    try_to_create,
    wait_for_status,
)
from ticketsvc.store import readings, schema
from ticketsvc.store.sentences import first_keys, purge

MIB = 1024 * 1024
LARGE = {"seconds_per_char": 0.25}
"""A sentence takes 100 kB."""


def stored_bytes(service):
    return stored_value(service, "SELECT coalesce(sum(length(audio)), 0) FROM clip_audio")


def spoken(service, count, **fields):
    reading = create(service, text=prose(count), **fields)
    hear(reading, "?download")
    return reading


def test_the_least_recently_heard_audio_goes_and_is_simply_spoken_again(launch, database_url):
    service = launch(LARGE, AUDIO_STORE_MB=1, DATABASE_URL=database_url)
    other = launch(beside=service, DATABASE_URL=database_url)
    oldest, forgotten = spoken(service, 4), spoken(service, 4)
    assert "Content-Length" in http.head(through(other, forgotten)["audio_url"]).headers
    hear(oldest)
    spoken(service, 4)
    wait_until(lambda: stored_bytes(service) <= MIB)
    assert 800_000 < stored_bytes(service) == stored_value(service, "SELECT size FROM audio_total")
    assert [state(service, each)["status"] for each in (oldest, forgotten)] == ["ready", "partial"]
    wait_until(lambda: service.metric("evicted_bytes_total") > 200_000)
    assert len(hear(through(other, forgotten), "?download")) > 400_000


def test_subjects_audio_goes_first(launch):
    service = launch(LARGE, AUDIO_STORE_MB=1)
    article, answer = spoken(service, 4), spoken(service, 4, subject="ada")
    spoken(service, 3)
    wait_until(lambda: stored_bytes(service) <= MIB)
    assert [state(service, each)["status"] for each in (article, answer)] == ["ready", "partial"]


def test_kept_audio_outlasts_other_apps_until_it_is_let_go(launch, database_url):
    service, text = launch(LARGE, AUDIO_STORE_MB=1, DATABASE_URL=database_url), prose(3)
    episode, other = create(service, name="episode", text=text, keep=True), service.cli("keys", "create", "other")
    audio = hear(episode, "?download")
    assert stored_value(service, "SELECT sum(kept_bytes) FROM text_totals") == stored_bytes(service)
    spoken(service, 12, token=other)
    assert (hear(episode), billed(service)) == (audio, 15 * SENTENCE_CHARS)
    create(service, name="episode", text=text)
    spoken(service, 11, token=other)
    wait_for_status(service, episode, "unspoken")
    assert stored_value(service, "SELECT sum(kept_bytes) FROM text_totals") == 0


def test_kept_audio_is_bounded_by_its_estimate_and_by_what_it_comes_to(launch):
    service = launch(LARGE, AUDIO_STORE_MB=1)
    refused = try_to_create(service, text=prose(30), keep=True).json()
    assert (refused["code"], "TICKETSVC_AUDIO_STORE_MB" in refused["message"]) == ("limit_exceeded", True)
    clean_up_now(service)
    wait_until(lambda: stored_value(service, "SELECT count(*) FROM sentences") == 0)
    modest = create(service, service.cli("keys", "create", "other"), text=prose(1), keep=True)
    slow = create(service, text=prose(20), keep=True, prepare="all")
    wait_until(lambda: state(service, slow)["status"] == "failed")
    assert "no room to keep" in state(service, slow)["error"]
    assert hear(modest)
    assert stored_bytes(service) <= MIB


def test_deletion_and_expiry_take_the_audio_that_nothing_else_uses(launch, database_url):
    service, (shared, own) = launch(DATABASE_URL=database_url), sentences(2)
    reading, unheard = create(service, text=f"{shared} {own}"), create(service, text=shared)
    hear(reading)
    service.request("DELETE", f"/v1/readings/{reading['id']}")
    assert (stored_bytes(service), billed(service)) == (len(hear(unheard)), 2 * SENTENCE_CHARS)
    create(service, text=shared, title="Brief", ttl=1)
    service.request("DELETE", f"/v1/readings/{unheard['id']}")
    wait_until(lambda: stored_bytes(service) == 0)
    assert stored_value(service, "SELECT size FROM text_totals") == 0


def test_a_purge_takes_work_in_step_with_its_size_and_goes_on_where_it_stopped(launch, tmp_path):
    """SQLite counts the steps of its own programs, which no machine's speed changes."""
    service = launch()

    def steps_to_purge(count):
        reading = create(service, text="Yes.\n\n" * count)
        http.post(f"{reading['url']}/sentences/0").raise_for_status()
        create(service, text="Yes.\n\n" * count + "No.")
        service.kill()
        steps = []
        with schema.opened(f"sqlite:///{tmp_path}/ticketsvc.db") as sql:
            version = sql.read(readings.find, reading["id"]).version
            sql.write(readings.delete, "shop", reading["id"])
            sql._connection.set_progress_handler(lambda: steps.append(None), 100)
            for _ in range(count // 400):
                sql.write(purge, version, sql.read(first_keys, version, 200))
            left = f"SELECT count(*) FROM sentences WHERE version = '{version}'"
        assert stored_value(service, left) == count // 2
        service.start()
        wait_until(lambda: stored_value(service, left) == 0)
        return len(steps)

    assert steps_to_purge(8_000) < 12 * steps_to_purge(800)
    assert billed(service) == len("Yes.")


@pytest.fixture
def distant(launch, postgres):
    with DistantDatabase(postgres.new_database()) as database:
        service = launch(DATABASE_URL=database.url)
        yield service, database
        service.kill()


def test_a_popular_link_costs_few_queries_and_still_ends_at_once(distant):
    service, database = distant
    reading = spoken(service, 3, subject="ada")
    database.round_trip, began = 0.03, time.monotonic()
    database.messages.clear()
    with concurrent.futures.ThreadPoolExecutor(25) as pool:
        assert set(pool.map(lambda _: http.head(reading["audio_url"]).status_code, range(300))) == {200}
    lookups = sum(message.count(b"FROM links JOIN") for message in database.messages)
    assert 0 < lookups <= 6 * (time.monotonic() - began + 1)
    service.request("POST", "/v1/revocations", json={"subject": "ada"})
    assert http.head(reading["audio_url"]).status_code == 404


def test_an_app_that_asks_after_a_book_again_and_again_has_few_short_queries_under_way(distant):
    service, database = distant
    book = create(service, text="Yes.\n\n" * 2_000)
    http.post(f"{book['url']}/sentences/0").raise_for_status()
    database.round_trip = 0.03
    database.messages.clear()
    with concurrent.futures.ThreadPoolExecutor(30) as pool:
        assert {each["status"] for each in pool.map(lambda _: state(service, book), range(30))} == {"ready"}
    queries = [message.count(b"FROM sentences JOIN clips") for message in database.messages]
    assert (sum(queries), max(queries) <= 8 * 15) == (30 * 20, True)


def test_one_address_starts_twenty_new_articles_on_a_distant_database(distant):
    service, database = distant
    articles = [create(service, text=prose(10)) for _ in range(20)]
    database.round_trip = 0.03
    urls = [f"{article['url']}/sentences/{number}" for article in articles for number in range(3)]
    with concurrent.futures.ThreadPoolExecutor(len(urls)) as pool:
        assert {reply.status_code for reply in pool.map(http.post, urls)} == {200}
    assert billed(service) == len(urls) * SENTENCE_CHARS


def test_page_views_of_one_article_share_round_trips(distant):
    service, database = distant
    fields = {"name": "front-page", "text": prose(2)}
    article = create(service, **fields)
    database.round_trip = 0.2
    database.messages.clear()
    with concurrent.futures.ThreadPoolExecutor(30) as pool:
        assert list(pool.map(lambda _: create(service, **fields), range(30))) == [article] * 30
    assert sum(b"FROM links WHERE reading =" in message for message in database.messages) < 30


def test_an_erasure_leaves_nothing_of_a_subjects_readings_and_all_of_anothers(launch, database_url):
    service, text = launch(DATABASE_URL=database_url), prose(1)
    adas, eves = (create(service, text=text, name="answer", subject=each) for each in ("ada", "eve"))
    create(service, open=True, text="Half of an", subject="ada")
    hear(adas)
    audio, ended = hear(eves), create(service, text=prose(1), subject="ada")
    hear(ended)
    with schema.opened(database_url) as sql:  # as when another instance has begun to delete it
        sql.write(readings.delete, "shop", ended["id"])
    service.request("DELETE", "/v1/subjects/ada").raise_for_status()
    tables = "readings", "links", "sentences", "clips", "fragments"
    assert [stored_value(service, f"SELECT count(*) FROM {table}") for table in tables] == [1, 1, 1, 1, 0]
    assert (http.get(adas["url"]).status_code, hear(eves)) == (404, audio)
