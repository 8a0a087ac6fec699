"""OpenAI's dialect, and the default requests of apps that speak it."""

import base64
import io
import json
import wave

import av
import httpx
import openai
import pytest

from tests.conftest import launcher
from tests.integration.calls import outcomes
from tests.support.processes import http
from tests.support.sound import assert_is_tone, decode
from ticketsvc.audio.formats import CONTENT_TYPES
from ticketsvc.builtin.voices import OTHER_VOICE, PERSONAL_VOICE, VOICES
from ticketsvc.protocol.limits import TEST_VOICE

TEXT = "Twenty characters..."
GERMAN = VOICES[2]["voiceId"]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with launcher(tmp_path_factory.mktemp("service")) as start:
        aliases = f"nova={OTHER_VOICE},boss={PERSONAL_VOICE}"
        yield start(
            {"engine": "tone", "seconds_per_char": 0.05}, VOICE_ALIASES=aliases, DEFAULT_VOICE=GERMAN, CACHE_MB=0
        )


@pytest.fixture
def client(service):
    with openai.OpenAI(base_url=f"{service.url}/v1", api_key=service.key) as client:
        yield client


def speech(service, token=None, **fields):
    body = {"model": "tts-1", "voice": "alloy", "input": TEXT} | fields
    return service.request("POST", "/v1/audio/speech", token, json=body)


def last_bill(service):
    return service.provider.stats()["billed"][-1]


@pytest.mark.parametrize("name", CONTENT_TYPES)
def test_each_format_has_the_right_length_and_pitch_whole_and_as_events(service, name):
    reply = speech(service, service.issue(formats=[name])["ticket"], response_format=name)
    assert reply.headers["Content-Type"] == CONTENT_TYPES[name]
    assert_is_tone(decode(reply.content, name, pcm_rate=24_000), 1)

    reply = speech(service, response_format=name, stream_format="sse")
    assert (reply.headers["Content-Type"], reply.text[-2:]) == ("text/event-stream", "\n\n")
    *deltas, done = [json.loads(event.removeprefix("data: ")) for event in reply.text.strip().split("\n\n")]
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    assert (done["type"], done["usage"]["input_tokens"]) == ("speech.audio.done", len(TEXT))
    assert_is_tone(decode(b"".join(base64.b64decode(delta["audio"]) for delta in deltas), name, pcm_rate=24_000), 1)


@pytest.mark.parametrize("name", ["wav", "opus", "flac"])
def test_a_text_of_many_pieces_is_one_file(service, name):
    text = " ".join(f"This is sentence number {number} of a long text." for number in range(9))
    before = len(service.provider.stats()["billed"])
    audio = speech(service, input=text, response_format=name, speed=2).content
    assert len(service.provider.stats()["billed"]) - before > 1
    assert decode(audio, name).seconds == pytest.approx(len(text) * 0.025, abs=0.3)


def test_a_file_that_is_complete_before_it_is_sent_states_its_length(service):
    speech(service)  # from which it learns that the provider is quick
    reply = speech(service, response_format="wav")
    with wave.open(io.BytesIO(reply.content)) as file:
        assert file.getnframes() / file.getframerate() == decode(reply.content, "wav").seconds < 1.1
    assert int(reply.headers["Content-Length"]) == len(reply.content)
    flac = speech(service, response_format="flac").content
    with av.open(io.BytesIO(flac)) as container:
        assert container.streams.audio[0].duration == len(decode(flac, "flac").samples) > 40_000


def test_the_sdk_does_not_repeat_a_request_whose_body_is_cut(service, client):
    before = len(service.provider.stats()["billed"])
    service.provider.fail("cut_midway")
    with pytest.raises(openai.APIConnectionError):
        client.audio.speech.create(model="tts-1", voice="alloy", input=TEXT, response_format="wav")
    assert len(service.provider.stats()["billed"]) == before + 1


ANSWER = "<think>Be brief.</think>It is **big** [news](https://example.com/a)."


@pytest.mark.parametrize(
    ("path", "fields", "spoken"),
    [
        ("/v1/audio/speech", {}, "It is big news."),
        ("/v1/audio/speech", {"markup": "plain"}, ANSWER),
        ("/v1/audio/speech", {"input": "Son **80 m²**.", "language": "es"}, "Son 80 m²."),
        ("/v1/tts", {}, ANSWER),
        ("/v1/tts", {"markup": "markdown"}, "It is big news."),
    ],
)
def test_only_what_is_read_of_a_text_is_spoken_and_billed(service, path, fields, spoken):
    body = {"input": ANSWER, "voice": "alloy", "text": ANSWER, "reference_id": "alloy"} | fields
    before = service.usage()["characters"]
    assert service.request("POST", path, json=body).status_code == 200
    assert last_bill(service)["characters"] == service.usage()["characters"] - before == len(spoken)


def test_markup_hides_nothing_of_a_ticket_s_own_text(service):
    assert speech(service, service.issue(text=ANSWER)["ticket"], input=ANSWER, markup="html").status_code == 200
    assert last_bill(service)["characters"] == len(ANSWER)


def test_markdown_with_nothing_to_read_is_refused(service):
    reply = speech(service, input="<think>Only this.</think>")
    assert (reply.status_code, "nothing to say" in reply.json()["message"]) == (400, True)


def test_a_caller_s_request_id_is_kept_unless_it_could_be_a_secret(service):
    def kept(given):
        reply = service.request("POST", "/v1/tickets", headers={"X-Request-Id": given}, json={"ttl": 0})
        assert reply.headers["X-Request-Id"] == reply.json()["requestId"]
        return reply.json()["requestId"] == given, given in service.log

    assert kept("7b0c2f5e-trace") == (True, True)
    assert kept(service.key) == kept(service.issue()["ticket"]) == kept("some spoken words") == (False, False)


def test_an_event_stream_that_fails_midway_does_not_look_complete(service):
    service.provider.fail("cut_midway")
    with pytest.raises(httpx.RemoteProtocolError):
        speech(service, response_format="pcm", stream_format="sse")


@pytest.mark.parametrize(
    ("name", "voice"),
    [
        ("alloy", GERMAN),
        ("Nova", OTHER_VOICE),
        ("boss", PERSONAL_VOICE),
        ({"id": "nova"}, OTHER_VOICE),
        (TEST_VOICE,) * 2,
    ],
)
def test_a_name_means_its_alias_or_the_default_voice(service, name, voice):
    speech(service, voice=name).raise_for_status()
    assert last_bill(service)["voice"] == voice


@pytest.mark.parametrize(
    ("allowed", "asked", "status"),
    [
        (OTHER_VOICE, "nova", 200),
        ("nova", OTHER_VOICE, 200),
        ("ash", "alloy", 200),
        ("nova", "alloy", 403),
        (GERMAN, "boss", 403),
    ],
)
def test_a_tickets_voices_are_checked_after_aliases(service, allowed, asked, status):
    assert speech(service, service.issue(voices=[allowed])["ticket"], voice=asked).status_code == status


@pytest.mark.parametrize("voice", ["nobody", "My Voice", "", None])
def test_an_unknown_voice_is_told_where_the_list_is(client, voice):
    with pytest.raises(openai.BadRequestError, match="GET /v1/audio/voices") as raised:
        client.audio.speech.create(model="tts-1", voice=voice, input=TEXT)
    assert raised.value.code == "invalid_request"


@pytest.mark.parametrize(
    ("name", "value"), [("response_format", "ogg"), ("stream_format", "ndjson"), ("speed", 4.5), ("input", None)]
)
def test_a_bad_field_is_named_in_both_shapes_of_error(service, name, value):
    reply = speech(service, **{name: value})
    assert (reply.status_code, name in reply.json()["message"]) == (400, True)
    assert reply.json()["error"]["message"] == reply.json()["message"]


def test_instructions_are_named_as_ignored(service):
    assert speech(service, instructions="Whisper.").headers["X-OpenAPI-Ignored-Parameters"] == "instructions"
    assert "X-OpenAPI-Ignored-Parameters" not in speech(service, instructions="").headers


def test_every_listed_model_speaks_and_only_another_engine_takes_the_slow_route(service, client):
    routes = {}
    for model in client.models.list():
        client.audio.speech.create(model=model.id, voice="alloy", input=TEXT)
        routes[model.id] = last_bill(service)["route"]
        assert routes[model.id] == "realtime" or service.provider.stats()["last_http"]["engine"] == model.id
    quick = {model for model, route in routes.items() if route == "realtime"}
    assert quick == {"tts-1", "tts-1-hd", "gpt-4o-mini-tts", "fishaudio-s21pro-flash"} != routes.keys()


def test_the_menu_has_only_the_aliases_and_voices_that_the_caller_may_use(service):
    def listed(token=None, **query):
        voices = service.request("GET", "/v1/audio/voices", token, params=query).json()["voices"]
        return {voice["id"]: voice["name"] for voice in voices}

    assert listed() == {"nova": "nova", "boss": "boss"} | {voice["voiceId"]: voice["title"] for voice in VOICES}
    assert listed(page=2) == {}
    assert PERSONAL_VOICE not in listed(service.issue()["ticket"])
    ticket = service.issue(voices=["nova"])["ticket"]
    assert list(listed(ticket)) == ["nova", OTHER_VOICE]
    assert speech(service, ticket, voice="nova").status_code == 200


def test_openais_client_repeats_nothing_that_may_have_been_billed(service, client):
    before = len(outcomes(service))
    service.provider.fail("http_500")
    with pytest.raises(openai.InternalServerError):
        client.audio.speech.create(model="s2-pro", voice="alloy", input=TEXT)
    assert outcomes(service)[before:] == ["provider_failed"]


APPS = {
    "Open WebUI": {"input": TEXT, "voice": "alloy", "model": "tts-1"},
    "LibreChat": {"input": TEXT, "model": "tts-1", "voice": "nova"},
    "SillyTavern": {"input": TEXT, "response_format": "mp3", "voice": "alloy", "speed": 1, "model": "tts-1"},
    "Home Assistant's openai_tts": {
        "model": "tts-1",
        "input": TEXT,
        "voice": "shimmer",
        "response_format": "wav",
        "speed": 1,
    },
    "Home Assistant's OpenAI integration": {
        "model": "gpt-4o-mini-tts",
        "voice": "marin",
        "input": TEXT,
        "instructions": "None",
        "speed": 1.0,
        "response_format": "mp3",
    },
}


@pytest.mark.parametrize("app", APPS)
def test_an_apps_default_request_is_spoken_on_a_realtime_connection(service, app):
    reply = service.request("POST", "/v1/audio/speech", json=APPS[app])
    assert_is_tone(decode(reply.content, APPS[app].get("response_format", "mp3")), 1)
    assert last_bill(service)["route"] == "realtime"


def test_open_webuis_lists_come_without_a_key_and_fail_so_that_it_offers_openais_names(service):
    assert [http.get(f"{service.url}/v1/audio/{name}").status_code for name in ("voices", "models")] == [401, 404]
