"""Audio in S3."""

import itertools
import re

import pytest

from tests.readings.s3 import S3Server
from tests.support.processes import http, wait_until
from tests.support.readings import (
    SENTENCE_CHARS,
    asking,
    billed,
    create,
    frozen,
    hear,
    prose,
    state,
    stored_value,
    through,
)
from ticketsvc.store import schema

_numbers = itertools.count()


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def bucket(s3):
    s3.make_bucket(name := f"bucket-{next(_numbers)}")
    with s3.in_environment():
        yield name


def in_database(service):
    return stored_value(service, "SELECT count(*) FROM clip_audio")


def test_new_audio_goes_to_the_bucket_and_old_audio_still_plays(launch, s3, bucket, database_url):
    before = launch(DATABASE_URL=database_url)
    reading = create(before, text=prose(4))
    start = hear(reading, "?to=1")
    before.terminate()
    first, second = (
        launch(beside=before, DATABASE_URL=database_url, AUDIO_STORE_URL=f"s3://{bucket}/audio") for _ in range(2)
    )
    audio = hear(through(first, reading))
    assert (audio[: len(start)], hear(through(second, reading))) == (start, audio)
    assert (in_database(first), billed(first)) == (1, 4 * SENTENCE_CHARS)
    assert [name.partition("/")[0] for name in s3.clips(bucket)] == ["audio"] * 3
    first.request("DELETE", f"/v1/readings/{reading['id']}")
    wait_until(lambda: not s3.clips(bucket) and not stored_value(first, "SELECT count(*) FROM unused_objects"))


def test_eviction_reaches_the_bucket_and_an_object_that_is_lost_is_spoken_again(launch, s3, bucket):
    service = launch({"seconds_per_char": 0.25}, AUDIO_STORE_MB=1, AUDIO_STORE_URL=f"s3://{bucket}")
    hear(create(service, text=prose(12)), "?download")
    wait_until(lambda: len(s3.clips(bucket)) == stored_value(service, "SELECT count(*) FROM clips") < 11)

    reading, others = create(service, text=prose(1)), set(s3.clips(bucket))
    audio = hear(reading)
    [name] = set(s3.clips(bucket)) - others
    service.terminate()
    s3.client(bucket).delete(name)
    service.start()
    assert [http.get(reading["audio_url"]).status_code, hear(reading)] == [503, audio]


def test_an_absent_bucket_is_named_and_nothing_is_paid_for(launch, bucket):
    service = launch(AUDIO_STORE_URL=f"s3://{bucket}")
    stored, new = create(service, text=prose(1)), create(service, text=prose(1))
    audio = hear(stored)
    for setting in {"AUDIO_STORE_URL": "s3://absent"}, {}:
        misled = launch(beside=service, **setting)
        for reading in (stored, new) if setting else (stored,):
            reply = http.get(through(misled, reading)["audio_url"])
            assert (reply.status_code, "TICKETSVC_AUDIO_STORE_URL" in reply.json()["message"]) == (503, True)
        assert "canary-s3-secret" not in misled.log
    assert (state(service, stored)["status"], hear(stored), billed(service)) == ("ready", audio, SENTENCE_CHARS)


def test_a_bucket_that_hangs_stalls_no_live_speech_and_loses_no_audio(launch, s3, bucket):
    service = launch(AUDIO_STORE_URL=f"s3://{bucket}")
    reading = create(service, text=prose(2))
    hear(reading, "?to=1")
    with frozen(s3), asking(f"{reading['url']}/sentences/1", "POST") as connection:
        wait_until(lambda: stored_value(service, "SELECT count(*) FROM unused_objects"))
        live = {"model": "tts-1", "voice": "alloy", "input": "Hi."}
        assert service.request("POST", "/v1/audio/speech", json=live).content
        assert state(service, reading)["status"] == "partial"
        assert connection.recv(12).endswith(b"200")
    assert (in_database(service), state(service, reading)["paid"]) == (1, 2 * SENTENCE_CHARS)
    assert "audio_store_failed" in service.log


def test_a_crash_during_an_upload_leaves_no_row_and_its_object_is_swept(launch, s3, bucket, tmp_path):
    service = launch(AUDIO_STORE_URL=f"s3://{bucket}")
    reading = create(service, text=prose(2))
    hear(reading, "?to=1")
    with frozen(s3), asking(f"{reading['url']}/sentences/1", "POST"):
        name = wait_until(lambda: stored_value(service, "SELECT name FROM unused_objects"))
        service.kill()
    s3.client(bucket).put(name, b"as if it had arrived")
    with schema.opened(f"sqlite:///{tmp_path}/ticketsvc.db") as sql:
        sql.change("UPDATE unused_objects SET delete_at = delete_at - 600")
    assert state(service.start(), reading)["status"] == "partial"
    wait_until(lambda: len(s3.clips(bucket)) == 1)


def test_the_doctor_tries_the_bucket_and_looks_for_the_audio_that_is_in_it(launch, s3, bucket):
    service = launch(AUDIO_STORE_URL=f"s3://{bucket}/audio")
    hear(create(service, text=prose(1)))
    service.provider.kill()  # so that its own checks are over at once

    def finding(url):
        service.env["TICKETSVC_AUDIO_STORE_URL"] = url
        output = service.run("doctor").stdout
        assert "canary" not in output
        return " ".join(re.search(r"(?m)^(\w+) +bucket +(.*)", output).groups())

    assert finding(f"s3://{bucket}/audio").startswith("ok")
    assert finding(f"s3://{bucket}/misspelt").startswith("warn it lacks audio")
    assert finding("s3://absent") == "FAIL can't put an object (NoSuchBucket)"
    assert finding("").startswith("FAIL some readings' audio is in one")
    assert [each["path"] for each in s3.client(bucket).list().collect() if "doctor" in each["path"]] == []
