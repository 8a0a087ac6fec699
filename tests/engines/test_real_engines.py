"""One service on Piper, on local-tts-studio, and on a LiteLLM proxy in front of that."""

import contextlib
import difflib
import re
import subprocess
from pathlib import Path

import pytest

from tests.engines.programs import LiteLlm, Studio, installed
from tests.providers.vendors import PIPER_VOICE, service_of

pytestmark = pytest.mark.timeout(600)
TEXT = "The train leaves the station in the morning. Please bring a warm coat, because the wind will be cold."
VOICES = [f"piper/{PIPER_VOICE}", "studio/alloy", "proxy/alloy"]
RATE = 16_000


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        studio = stack.enter_context(Studio(tmp_path_factory.mktemp("studio")))
        proxy = stack.enter_context(LiteLlm(tmp_path_factory.mktemp("proxy"), studio.url))
        providers = {
            "studio": studio.settings,
            "proxy": proxy.settings,
            "piper": {"kind": "piper"},
            "misnamed": proxy.settings | {"model": "absent"},
        }
        yield stack.enter_context(service_of(tmp_path_factory.mktemp("service"), providers))


def speak(service, voice, **fields):
    body = {"input": TEXT, "voice": voice, "response_format": "pcm", "sample_rate": RATE}
    return service.request("POST", "/v1/audio/speech", json=body | fields)


def words_of(text):
    return re.findall(r"\w+", text.lower())


def test_whisper_hears_the_words_from_each(service, tmp_path):
    files = [tmp_path / f"{number}.pcm" for number in range(len(VOICES))]
    for voice, file in zip(VOICES, files, strict=True):
        file.write_bytes(speak(service, voice).raise_for_status().content)
    command = [installed("whisper", "python"), Path(__file__).with_name("transcribe.py"), *files]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    likeness = [difflib.SequenceMatcher(None, words_of(TEXT), words_of(line)).ratio() for line in lines]
    assert [each > 0.85 for each in likeness] == [True] * len(VOICES), lines


@pytest.mark.parametrize("voice", VOICES)
def test_a_speed_is_obeyed_though_the_server_would_ignore_it(service, voice):
    usual, fast = (len(speak(service, voice, speed=speed).raise_for_status().content) for speed in (1, 2))
    assert usual / fast == pytest.approx(2, rel=0.2)


def test_a_server_whose_list_is_a_web_page_still_offers_a_voice(service):
    voices = service.request("GET", "/v1/audio/voices").raise_for_status().json()["voices"]
    assert [voice["id"] for voice in voices] == ["alloy", f"piper/{PIPER_VOICE}"]


def test_a_model_that_the_proxy_lacks_is_not_blamed_on_the_voice(service):
    assert speak(service, "misnamed/alloy").json()["error"]["code"] == "provider_failed"
    assert "does not have the model" in service.log
