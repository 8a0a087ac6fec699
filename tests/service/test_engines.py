"""Stand-ins, other speeds and a new provider, over real sockets."""

import json
import re
import ssl

import pytest

from tests.providers.vendors import VOICE, VendorServer, service_on
from tests.support.processes import ROOT
from tests.support.relay import session
from ticketsvc import ProviderSettings
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.http.client import HttpClient
from ticketsvc.providers.http.engine import HttpEngine
from ticketsvc.providers.keys import provider_keys
from ticketsvc.providers.lane import PieceRequest, Sound

TEXT = "The ferry leaves the north pier at nine."


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    servers = {"home": VendorServer("elevenlabs"), "spare": VendorServer("openai")}
    aliases = f"narrator=home/{VOICE}|spare/{VOICE}"
    with service_on(tmp_path_factory.mktemp("engines"), servers, VOICE_ALIASES=aliases) as service:
        yield service


def seconds_of(client):
    return len(client.audio) / 2 / client.named("ready")[0]["sample_rate"]


@pytest.mark.parametrize("speed", [0.5, 2])
async def test_words_keep_their_place_at_a_speed_that_the_provider_lacks(service, speed):
    client = await (await session(service)).speak(TEXT, voice=VOICE, speed=speed)
    times = {word["start"]: word["at"] for event in client.named("words") for word in event["words"]}
    assert times[TEXT.index("nine")] == pytest.approx(TEXT.index("nine") * 0.05 / speed, abs=0.01)
    assert seconds_of(client) == pytest.approx(len(TEXT) * 0.05 / speed, rel=0.04)


async def test_a_stand_in_has_the_stated_rate_and_shows_in_the_log_and_metrics(service):
    service.servers["home"].is_down = True
    client = await (await session(service)).speak(TEXT, voice="narrator")
    service.servers["home"].is_down = False
    assert (client.error, seconds_of(client)) == (None, pytest.approx(len(TEXT) * 0.05, rel=0.02))
    [line] = [line for line in map(json.loads, service.log.splitlines()) if line["event"] == "stand_in_speaking"]
    assert (line["provider"], line["stand_in"]) == ("home", "spare")
    names = ("provider_down", "stand_in_pieces_total", "provider_faults_total")
    assert [service.metric(name) for name in names] == [1, 1, 1]


async def test_the_provider_in_the_manual_speaks(service):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), flags=re.DOTALL)
    exec(code, names := {})
    settings = ProviderSettings(name="acme", **service.servers["spare"].settings)
    [key] = keys = provider_keys(settings.keys, 1)
    engine = HttpEngine(names["Acme"](settings), HttpClient(ssl.create_default_context(), 5), keys)
    *events, ending = [event async for event in engine.speak(PieceRequest(TEXT, VoiceSettings(VOICE, 2)), key)]
    await engine.close()
    seconds = sum(len(each.data) / 2 / each.sample_rate for each in events if isinstance(each, Sound))
    assert (ending.fault, seconds) == (None, pytest.approx(len(TEXT) * 0.05 / 2, abs=0.001))
