"""`tts.read()`, in an app under its own uvicorn."""

import pytest

from tests.integration.uvicorn_host import Host
from tests.support.processes import Provider, http, wait_until
from tests.support.readings import hear, listing, stored_value, texts


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    with Provider(folder) as provider, Host(folder, provider, "tests.readings.host:app", IDLE_SECONDS=4.5) as running:
        yield running


def read(host, text):
    return http.post(f"{host.root}/read", json=text).raise_for_status().json()


def test_a_string_is_read_and_its_link_stays_out_of_the_access_log(host):
    reading = read(host, "One is here. Two is there.")
    assert reading["url"].startswith(f"{host.url}/v1/listen/")
    assert listing(reading)["audio_url"] == reading["audio_url"]
    assert hear(reading)
    http.options(reading["url"], headers={"Origin": "https://shop.example", "Access-Control-Request-Method": "GET"})
    wait_until(lambda: "OPTIONS /tts/v1/listen/- " in host.log)
    assert "GET /tts/v1/listen/-/audio.mp3" in host.log
    assert reading["url"].rpartition("/")[2][:20] not in host.log


def test_an_iterable_is_read_as_it_comes_however_long_it_pauses(host):
    reading = read(host, ["One ", None, "is here. ", "Two", "wait", " is there."])
    last_fed = f"SELECT fed_at FROM readings WHERE id = '{reading['id']}' AND characters = {len('One is here. Two')}"
    paused_at = wait_until(lambda: stored_value(host, last_fed))
    wait_until(lambda: stored_value(host, last_fed) > paused_at)  # so it is never taken for abandoned
    assert not listing(reading)["done"]
    http.post(f"{host.root}/go")
    assert hear(reading)
    assert texts(reading) == ["One is here.", "Two is there."]


@pytest.mark.parametrize("fault", ["fail", {"not": "text"}])
def test_what_came_before_a_failure_is_spoken(host, fault):
    warnings = host.log.count("reading_cut_short")
    reading = read(host, ["One is here. Two", fault, "never"])
    assert hear(reading)
    assert texts(reading) == ["One is here.", "Two"]
    assert (host.log.count("reading_cut_short"), "canary-private-words" in host.log) == (warnings + 1, False)


def test_deleting_the_reading_closes_the_iterable(host):
    steps = ["Hello. ", "hang"]
    http.delete(f"{host.root}/read/{read(host, steps)['id']}")
    wait_until(lambda: steps in http.get(f"{host.root}/closed").json())
