"""Other people's clients, changed only in URL and key, against `ticketsvc demo`."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import fish_audio_sdk
import fishaudio
import pytest

from tests.integration.calls import TEXT, tts
from tests.integration.manual import code_block
from tests.support.processes import ROOT, environment, need
from tests.support.sound import assert_is_tone, decode
from ticketsvc.protocol.limits import TEST_VOICE


def assert_is_speech(data, format="mp3"):
    sound = decode(data, format)
    assert 0.5 < sound.seconds < 4
    assert sound.loudness > 0.01


def run_recipe(demo, folder, heading, language):
    command = {"sh": ["sh", "-e"], "python": [sys.executable], "js": ["node", "--input-type=module"]}[language]
    if language != "python":
        need({"sh": "curl", "js": "node"}[language])
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    env = environment() | {"TTS_URL": demo.url, "TTS_KEY": demo.key, "no_proxy": "127.0.0.1"}
    recipe = code_block("recipes.md", heading, language)
    return subprocess.check_output(command, input=recipe, env=env, cwd=folder, text=True)


@pytest.mark.parametrize(
    ("heading", "language"),
    [
        ("curl", "sh"),
        ("fish-audio-sdk", "python"),
        ("fish-audio-sdk's WebSocket", "python"),
        ("openai", "python"),
        ("A realtime client in Node", "js"),
    ],
)
def test_a_recipe_saves_speech(demo, tmp_path, heading, language):
    run_recipe(demo, tmp_path, heading, language)
    assert_is_speech((tmp_path / "hello.mp3").read_bytes())


def test_the_backend_recipe_gets_a_ticket_that_speaks(demo, tmp_path):
    reply = json.loads(run_recipe(demo, tmp_path, "A backend in another language", "sh"))
    assert_is_speech(tts(demo, reply["ticket"], format="wav").content, "wav")


def test_requests_shaped_like_rikkahubs(demo):
    fields = {"temperature": 0.699999988, "top_p": 0.699999988, "prosody": {"speed": 1.100000023}, "chunk_length": 300}
    fields |= {"format": "mp3", "normalize": True, "latency": "normal"}
    with ThreadPoolExecutor(5) as pool:
        for reply in pool.map(lambda _: tts(demo, headers={"model": "s2.1-pro"}, **fields), range(5)):
            assert_is_speech(reply.content)


def test_fish_audio_streams_and_reads_our_errors(demo):
    request = {"text": TEXT, "reference_id": TEST_VOICE}
    with fishaudio.FishAudio(base_url=demo.url, api_key=demo.issue()["ticket"]) as client:
        with pytest.raises(fishaudio.APIError, match="references"):
            client.tts.convert(**request, references=[fishaudio.ReferenceAudio(audio=bytes(1_000), text="Hi")])
        assert_is_speech(b"".join(client.tts.stream(**request, format="pcm", speed=0.8)), "pcm")
        with pytest.raises(fishaudio.AuthenticationError, match="has been used"):
            client.tts.convert(**request)


def test_fish_audios_older_client(demo):
    request = fish_audio_sdk.TTSRequest(text=TEXT, reference_id=TEST_VOICE, prosody=fish_audio_sdk.Prosody(speed=0.8))
    with fish_audio_sdk.Session(demo.key, base_url=demo.url) as session:
        assert_is_speech(b"".join(session.tts(request)))


def test_fish_audios_sockets_keep_length_and_pitch_and_read_our_errors(launch):
    service, words = launch({"engine": "tone", "seconds_per_char": 0.05}), ["Twenty ", "characters..."]
    with fishaudio.FishAudio(base_url=service.url, api_key=service.key) as client:
        assert_is_tone(decode(b"".join(client.tts.stream_websocket(words, reference_id=TEST_VOICE)), "mp3"), 1)
        with pytest.raises(fishaudio.WebSocketError, match="GET /v1/audio/voices"):
            list(client.tts.stream_websocket(words, reference_id="nobody"))
    request = fish_audio_sdk.TTSRequest(text="", reference_id=TEST_VOICE, format="pcm", sample_rate=48_000)
    with fish_audio_sdk.WebSocketSession(service.key, base_url=service.url) as session:
        assert_is_tone(decode(b"".join(session.tts(request, words)), "pcm", 48_000), 1)
    assert {bill["route"] for bill in service.provider.stats()["billed"]} == {"realtime"}
