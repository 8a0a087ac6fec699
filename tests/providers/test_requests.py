"""Our requests beside those of each vendor's own SDK, and the test server's replies as that SDK reads them."""

import base64

import httpx
import openai
import pytest
from elevenlabs import ElevenLabs, VoiceSettings
from elevenlabs.core.api_error import ApiError
from fishaudio import FishAudio
from fishaudio.exceptions import NotFoundError
from fishaudio.types import TTSConfig

from tests.providers.attempts import TEXT, attempt, configured, speak
from tests.providers.vendors import OTHER_VOICE, VENDOR_KEY, VOICE, json_reply


def assert_alike(ours, theirs, *headers):
    """An SDK may also send defaults."""
    assert (ours.method, ours.path, ours.query) == (theirs.method, theirs.path, theirs.query)
    assert [ours.headers[name] for name in headers] == [theirs.headers[name] for name in headers]
    assert (ours.body or {}).items() <= (theirs.body or {}).items()


async def our_pages(server, *cursors):
    async with configured(server.settings) as (_, [provider]):
        return [await provider.engine.voice_page(cursor) for cursor in cursors]


@pytest.fixture
def http():
    with httpx.Client(trust_env=False) as client:
        yield client


async def test_elevenlabs(serve, http):
    server, context = serve("elevenlabs"), {"previous_text": "Before.", "next_text": "After."}
    sdk = ElevenLabs(api_key=VENDOR_KEY, base_url=server.url, httpx_client=http)
    heard = await attempt(server, speed=1.1, language="en-GB", **context)
    tuning = {"model_id": "eleven_flash_v2_5", "voice_settings": VoiceSettings(speed=1.1), "language_code": "en"}
    stream = sdk.text_to_speech.stream_with_timestamps
    lines = list(stream(VOICE, text=TEXT, output_format="pcm_24000", **tuning, **context))
    ours, theirs = server.requests
    assert_alike(ours, theirs, "xi-api-key", "content-type")
    assert ours.body == theirs.body
    assert b"".join(base64.b64decode(line.audio_base_64) for line in lines) == heard.samples
    assert "".join(character for line in lines for character in line.alignment.characters) == TEXT
    with pytest.raises(ApiError, match="voice_not_found"):
        list(stream("unknown", text=TEXT))


async def test_elevenlabs_voices(serve, http):
    server = serve("elevenlabs")
    sdk = ElevenLabs(api_key=VENDOR_KEY, base_url=server.url, httpx_client=http)
    first, second = await our_pages(server, None, "1")
    page = sdk.voices.search(page_size=100)
    last = sdk.voices.search(page_size=100, next_page_token=page.next_page_token)
    assert (first.further, second.further, page.has_more, last.has_more) == (["1"], [], True, False)
    assert [first.voices[0]["voiceId"], last.voices[0].voice_id] == [page.voices[0].voice_id, OTHER_VOICE]
    for ours, theirs in zip(server.requests[:2], server.requests[2:], strict=True):
        assert_alike(ours, theirs, "xi-api-key")


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("eleven_v3", {"language_code"}),
        ("eleven_multilingual_v2", {"previous_text"}),
        ("eleven_v4", {"language_code", "previous_text"}),
    ],
)
async def test_an_elevenlabs_model_gets_only_what_it_takes(serve, model, fields):
    server = serve("elevenlabs")
    await attempt(server, own={"model": model}, language="de", previous_text="Before.")
    assert server.requests[0].body.keys() == {"text", "model_id", *fields}


async def test_fish_audio(serve):
    server = serve("fish")
    heard = await attempt(server, speed=1.5, language="es-MX")
    with FishAudio(api_key=VENDOR_KEY, base_url=server.url) as sdk:
        tuning = {"format": "pcm", "latency": "balanced", "language": "es-MX", "config": TTSConfig(sample_rate=44_100)}
        read = sdk.tts.convert_with_timestamps(text=TEXT, reference_id=VOICE, speed=1.5, **tuning)
        with pytest.raises(NotFoundError):
            sdk.tts.convert_with_timestamps(text=TEXT, reference_id="unknown", **tuning)
    ours, theirs, _ = server.requests
    assert ours.body.pop("prosody").items() <= theirs.body["prosody"].items()
    assert_alike(ours, theirs, "authorization", "content-type", "accept", "model")
    assert read.audio == heard.samples
    assert [(word.text, round(word.start, 3)) for word in read.segments] == heard.words


async def test_fish_audios_voices(serve):
    server = serve("fish")
    public, own = await our_pages(server, None, 1)
    with FishAudio(api_key=VENDOR_KEY, base_url=server.url) as sdk:
        theirs = sdk.voices.list(page_size=100, self_only=True)
    assert (public.further, own.further, own.voices[0]["voiceId"]) == ([1], [], theirs.items[0].id)
    assert server.requests[1].path == server.requests[2].path
    assert server.requests[1].query.items() <= server.requests[2].query.items()


async def test_openai_and_azure(serve):
    server, query = serve("openai"), {"api-version": "2025-03-01"}
    speech = {"model": "openai", "input": TEXT, "voice": VOICE, "response_format": "wav"}
    await attempt(server)
    with openai.OpenAI(api_key=VENDOR_KEY, base_url=f"{server.url}/v1") as sdk:
        sdk.audio.speech.create(**speech)
    await attempt(server, own={"url": f"{server.url}/openai/deployments/openai/?api-version=2025-03-01"})
    server.script.append(json_reply(200, {}))
    with openai.AzureOpenAI(api_key=VENDOR_KEY, azure_endpoint=server.url, api_version=query["api-version"]) as sdk:
        sdk.audio.speech.create(**speech)
    ours, theirs, ours_to_azure, theirs_to_azure = server.syntheses
    assert_alike(ours, theirs, "authorization", "content-type")
    assert_alike(ours_to_azure, theirs_to_azure, "api-key")
    assert (ours.body, ours_to_azure.query, "api-key" in ours.headers) == (speech, query, False)


async def test_a_url_may_end_in_the_route_and_need_no_key(serve):
    server = serve("openai")
    await attempt(server, own={"url": f"{server.url}/v1/audio/speech", "keys": ()})
    [sent] = server.syntheses
    assert (sent.path, "authorization" in sent.headers) == ("/v1/audio/speech", False)


@pytest.mark.parametrize("status", [200, 401, 404, 405, 500])
async def test_a_server_without_captions_is_asked_once_and_gets_its_text_once(serve, monkeypatch, status):
    server = serve("openai")
    usual = server.answer
    monkeypatch.setattr(server, "answer", lambda it: json_reply(status, {}) if it.method == "GET" else usual(it))
    async with configured(server.settings) as (_, [provider]):
        await speak(provider)
        asked = len(server.requests)
        assert (await speak(provider)).ending.fault is None
    assert (len(server.requests), [it.path for it in server.syntheses]) == (asked + 1, ["/v1/audio/speech"] * 2)


async def test_captions_are_found_on_a_server_that_starts_late(serve):
    server = serve("kokoro")
    async with configured(server.settings) as (_, [provider]):
        server.is_down = True
        assert (await speak(provider)).ending.fault
        server.is_down = False
        assert (await speak(provider)).words
