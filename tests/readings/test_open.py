"""Readings that are heard while they are written."""

import concurrent.futures
import itertools

from tests.support.processes import http, wait_until
from tests.support.readings import (
    billed,
    create,
    feed,
    hear,
    listing,
    prose,
    state,
    stored_value,
    texts,
    through,
    wait_for_status,
)
from ticketsvc.store.schema import opened


def test_it_is_fed_through_either_instance_and_heard_through_the_other(launch, database_url):
    first = launch({"connections": 8}, DATABASE_URL=database_url)
    second = launch(beside=first, DATABASE_URL=database_url)
    reading, instances = create(first, open=True, markup="markdown"), itertools.cycle([first, second])

    def send(text):
        for start in range(0, len(text), 5):
            assert feed(next(instances), reading, text=text[start : start + 5]).status_code == 204

    with http.stream("GET", through(second, reading)["audio_url"]) as reply:
        chunks = reply.iter_raw()
        send("It is **warm** today. Take\0 some")
        audio = next(chunks)
        send(" [water](https://example.com).")
        wait_until(lambda: len(texts(reading)) == 2)  # a pause lets it out
        send(" And a hat 🎩, please")
        feed(first, reading, done=True)
        audio += b"".join(chunks)
    heard = texts(reading)
    assert [text.split()[-1] for text in heard] == ["today.", "water.", "please"]
    assert (audio, billed(first)) == (hear(reading), len("".join(heard)))


def test_an_offset_makes_a_repeat_harmless_and_a_gap_an_error(service):
    reading = create(service, open=True, text="Öne ")
    for fields in {"text": "is ", "offset": 4}, {"text": "is ", "offset": 4}, {"text": "is here", "offset": 4}:
        assert feed(service, reading, **fields).status_code == 204
    assert "11 characters have arrived" in feed(service, reading, text="!", offset=12).json()["message"]
    assert [feed(service, reading, text=".", offset=11, done=True).status_code for _ in range(2)] == [204, 204]
    assert [feed(service, reading, text="More.", offset=each).status_code for each in (None, 12)] == [400, 400]
    assert texts(reading) == ["Öne is here."]


def test_new_words_at_a_miscounted_offset_are_refused_rather_than_dropped(launch, database_url):
    service = launch(DATABASE_URL=database_url)
    reading = create(service, open=True, text="One is ")
    feed(service, reading, text="hëre. ")
    for offset in 0, 7, 12:
        assert "doesn't repeat them" in feed(service, reading, text="Two", offset=offset).json()["message"]
    assert feed(service, reading, text="is hëre. Two.", offset=4, done=True).status_code == 204
    assert feed(service, reading, text="Three.", offset=0).status_code == 400
    assert texts(reading) == ["One is hëre.", "Two."]


def test_once_it_is_done_it_takes_the_room_of_a_closed_one(launch, database_url):
    service, text = launch(DATABASE_URL=database_url), prose(3)
    reading = create(service, open=True)
    for start in range(0, len(text), 10):
        feed(service, reading, text=text[start : start + 10], done=start + 10 >= len(text))
    create(service, text=text)
    with opened(database_url) as sql:
        [(fed,), (whole,)] = sql.rows("SELECT size FROM readings")
        assert fed == whole == sql.value("SELECT size FROM text_totals") / 2


def test_a_closed_reading_takes_no_text_and_an_open_one_no_more_than_the_limit(service):
    assert feed(service, create(service, text="Hi."), text="More.").status_code == 400
    reading = create(service, open=True, text="Hi. ")
    assert feed(service, reading, text="a" * 199_997).json()["code"] == "limit_exceeded"
    feed(service, reading, done=True)
    assert texts(reading) == ["Hi."]


def test_a_part_with_too_many_marks_is_refused_each_time_and_leaves_no_trace(service):
    reading, part = create(service, open=True, text="One\nis"), " lost" + "\n" * 100_000
    assert [feed(service, reading, text=part, offset=6).json()["code"] for _ in range(2)] == ["limit_exceeded"] * 2
    assert feed(service, reading, text=" here.", offset=6, done=True).status_code == 204
    assert " ".join(texts(reading)).split() == ["One", "is", "here."]


def test_text_shows_at_once_on_a_link_that_is_asked_for_often(service):
    reading = create(service, open=True)
    assert [texts(reading) for _ in range(6)] == [[]] * 6
    feed(service, reading, text="One is here.", done=True)
    assert texts(reading) == ["One is here."]


def test_a_listing_waits_for_the_next_sentence_or_the_end(service):
    reading = create(service, open=True, text="One is here. Two")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        second, third = (pool.submit(listing, reading, f"?from={number}&wait") for number in (1, 2))
        assert not concurrent.futures.wait([second, third], 0.2).done
        feed(service, reading, text=" is there.", done=True)
        assert [each["text"] for each in second.result()["sentences"]] == ["Two is there."]
        assert (third.result()["sentences"], third.result()["done"]) == ([], True)


def test_it_is_prepared_as_it_is_written(service):
    reading = create(service, open=True, prepare="all")
    for count, words in enumerate(["One is here. Two", " is there. Three"], 1):
        feed(service, reading, text=words)
        wait_until(
            lambda count=count: [bool(each["seconds"]) for each in listing(reading)["sentences"]] == [True] * count
        )
        assert state(service, reading)["status"] == "preparing"
    feed(service, reading, done=True)
    assert wait_for_status(service, reading, "ready")["paid"] == len("One is here.Two is there.Three")


def test_open_readings_stay_within_their_subjects_room_however_they_are_fed(launch, database_url):
    service = launch(DATABASE_URL=database_url, APP_TEXT_MB=1)
    readings = [create(service, open=True, subject="greedy") for _ in range(6)]
    with concurrent.futures.ThreadPoolExecutor(len(readings)) as pool:
        replies = list(pool.map(lambda each: feed(service, each, text="Go.\n\n" * 1_500, done=True), readings))
    assert all("cut short" in reply.json()["message"] and "subject's" in reply.text for reply in replies)
    assert stored_value(service, "SELECT size FROM text_totals") <= 1024 * 1024 // 16
    assert "cut short" in state(service, readings[0])["error"]
    assert listing(readings[0])["done"]
    assert hear(create(service, text=prose(1), subject="another"))


def test_one_that_ends_with_no_text_has_empty_audio(service):
    reading = create(service, open=True)
    feed(service, reading, done=True)
    assert (hear(reading), listing(reading)["done"]) == (b"", True)


def test_one_that_is_left_open_ends_by_itself_with_all_its_words_even_after_a_crash(launch):
    service = launch()
    reading = create(service, open=True, text="One is here. Two was cut")
    service.kill()
    service.env["TICKETSVC_IDLE_SECONDS"] = "0.5"
    service.start()
    assert hear(reading)
    assert (texts(reading), feed(service, reading, text=" off.").status_code) == (["One is here.", "Two was cut"], 400)
