import json
import time
from contextlib import ExitStack

import msgpack
import pytest

from tests.builtin.client import bearer, get_voices, play, post_speech
from tests.support.processes import Provider, http, wait_until
from ticketsvc.audio import wav
from ticketsvc.builtin.app import create_app
from ticketsvc.builtin.options import Options
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.builtin.voices import PERSONAL_VOICE, VOICES
from ticketsvc.protocol.limits import TEST_VOICE


def test_synthesis_returns_audio_and_its_cost(provider):
    first = post_speech(provider)
    second = post_speech(provider, text="Canary", prosody={"speed": 2}, top_p=0.7, latency="normal", colour="red")
    assert second.content == pattern_audio("Canary", speed=2)
    assert second.headers["X-OpenAPI-Credits-Used"] == "3"
    assert int(second.headers["X-OpenAPI-Quota-Remaining"]) == int(first.headers["X-OpenAPI-Quota-Remaining"]) - 3
    assert provider.stats()["last_http"] == {
        "engine": "fishaudio-s21pro-flash",
        "reference_id": TEST_VOICE,
        "format": "mp3",
        "prosody": {"speed": 2},
        "top_p": 0.7,
        "unknown_fields": ["colour"],
    }


def test_the_body_can_be_messagepack(provider):
    body = msgpack.packb({"text": "Packed", "reference_id": TEST_VOICE})
    headers = bearer(provider.key) | {"Content-Type": "application/msgpack"}
    assert http.post(f"{provider.url}/v1/tts", content=body, headers=headers).content == pattern_audio("Packed")


@pytest.mark.parametrize(("asked", "given"), [("wav", "audio/wav"), ("pcm", "audio/pcm"), ("opus", "audio/mpeg")])
def test_formats_fall_back_to_mp3(provider, asked, given):
    assert post_speech(provider, format=asked).headers["Content-Type"] == given


@pytest.mark.parametrize(
    ("label", "engine"),
    [
        ("s2.1-pro", "fishaudio-s21pro"),
        ("speech-1.6", "fishaudio-s1"),
        ("fishaudio-s2pro", "fishaudio-s2pro"),
        ("unheard-of", "fishaudio-s21pro-flash"),
    ],
)
def test_the_model_header_picks_an_engine(provider, label, engine):
    post_speech(provider, headers={"model": label}).raise_for_status()
    assert provider.stats()["last_http"]["engine"] == engine


@pytest.mark.parametrize("field", [{"text": " "}, {"reference_id": None}, {"reference_id": "nobody"}, {"speed": 9}])
def test_a_bad_field_is_refused_by_name(provider, field):
    reply = post_speech(provider, **field)
    assert (reply.status_code, set(reply.json())) == (400, {"code", "message", "requestId"})
    assert next(iter(field)) in reply.json()["message"]


@pytest.mark.parametrize(
    "route", ["POST /v1/tts", "GET /api/open/v1/voices", "GET /builtin/stats", "POST /builtin/faults"]
)
def test_every_route_needs_a_key(provider, route):
    method, path = route.split()
    statuses = [http.request(method, provider.url + path, headers=sent).status_code for sent in ({}, bearer("wrong"))]
    assert statuses == [401, 401]


def test_personal_voices_are_listed_only_when_asked_for(provider):
    public = [voice["voiceId"] for voice in get_voices(provider).json()["items"]]
    assert public[0] == TEST_VOICE
    assert PERSONAL_VOICE not in public
    assert get_voices(provider, includePersonal="true").json()["items"] == VOICES


def test_a_long_voice_list_is_paged_and_requests_are_rate_limited(tmp_path):
    with Provider(tmp_path, extra_voices=200, rate_limit=4) as provider:
        pages = [get_voices(provider, page=page, pageSize=500).json() for page in (1, 2, 3)]
        identifiers = [voice["voiceId"] for page in pages for voice in page["items"]]
        assert (pages[0]["totalPages"], pages[0]["total"]) == (3, len(set(identifiers)))
        assert post_speech(provider, reference_id=identifiers[-1]).status_code == 200
        refused = post_speech(provider)
    assert refused.status_code == 429
    assert "Retry-After" in refused.headers


def test_syntheses_overlap_up_to_a_limit(tmp_path):
    endless = {"text": "a" * 100, "reference_id": TEST_VOICE, "format": "pcm"}
    with Provider(tmp_path, seconds_per_char=1, pace=1, http_limit=3) as provider:
        with ExitStack() as stack:
            for _ in range(3):
                stack.enter_context(
                    http.stream("POST", f"{provider.url}/v1/tts", json=endless, headers=bearer(provider.key))
                )
            assert post_speech(provider).status_code == 429
        wait_until(lambda: provider.stats()["http_open"] == 0)
        stats = provider.stats()
    assert (stats["http_peak"], stats["http_refused"], stats["units"]) == (3, 1, 150)


async def test_a_synthesis_that_is_abandoned_before_its_audio_is_free():
    app = create_app(Options(keys=("key",), engine="pattern", quota=100))
    headers = [(b"authorization", b"Bearer key"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": "/v1/tts", "headers": headers}
    body = {"type": "http.request", "body": json.dumps({"text": "Hello.", "reference_id": TEST_VOICE}).encode()}
    assert await play(app, scope, body, {"type": "http.disconnect"}) == []
    start, *_ = await play(app, scope, body)
    assert dict(start["headers"])[b"x-openapi-quota-remaining"] == b"97"


def test_a_slow_route_answers_whole_after_its_delay_and_pace(tmp_path):
    with Provider(tmp_path, http_delay=0.1, pace=1) as provider:
        began = time.monotonic()
        assert post_speech(provider, text="a" * 50, format="wav").content == wav.header(44_100) + pattern_audio(
            "a" * 50
        )
        assert time.monotonic() - began > 0.19
