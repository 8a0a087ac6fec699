"""The voices of several providers, through a running service."""

import pytest

from tests.providers.attempts import TEXT, configured
from tests.providers.vendors import OTHER_VOICE, VOICE, VendorServer, service_of, service_on
from tests.support.processes import wait_until
from ticketsvc.errors import Refusal
from ticketsvc.protocol.limits import VOICES_PATH
from ticketsvc.providers.voice_catalog import VoiceCatalog


def listed(service, token=None, **query):
    page = service.request("GET", VOICES_PATH, token, params=query).raise_for_status().json()
    return [(voice["voiceId"], voice["provider"]) for voice in page["items"]]


def speak(service, voice):
    return service.request("POST", "/v1/audio/speech", json={"input": TEXT, "voice": voice})


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    servers = {name: VendorServer(kind) for name, kind in (("a", "elevenlabs"), ("b", "fish"), ("c", "kokoro"))}
    servers["d"] = VendorServer("fish")
    servers["d"].is_down = True
    settings = {"C_VOICES": "af_heart", "VOICE_ALIASES": f"narrator=b/{VOICE}|{VOICE}"}
    with service_on(tmp_path_factory.mktemp("service"), servers, **settings) as running:
        wait_until(lambda: len(listed(running)) == 3, 60)  # a list that is slow to come is left out at first
        yield running


def test_the_list_has_every_provider_that_answers_and_keeps_personal_voices_back(service):
    assert listed(service) == [(VOICE, "a"), (f"b/{VOICE}", "b"), ("c/af_heart", "c")]
    assert {(OTHER_VOICE, "a"), (f"b/{OTHER_VOICE}", "b")} < set(listed(service, includePersonal="true"))


def test_a_ticket_sees_the_voices_that_it_names_however_they_are_spelt(service):
    ticket = service.issue(voices=[f"a/{OTHER_VOICE}", "narrator", "c/af_heart"])["ticket"]
    assert listed(service, ticket) == [(OTHER_VOICE, "a"), ("narrator", "b"), ("c/af_heart", "c")]
    menu = service.request("GET", "/v1/audio/voices", ticket).json()["voices"]
    assert sorted(voice["id"] for voice in menu) == ["c/af_heart", OTHER_VOICE, "narrator"]


@pytest.mark.parametrize("voice", [f"c/{VOICE}", f"e/{VOICE}"])
def test_a_voice_that_the_settings_do_not_allow_reaches_no_provider(service, voice):
    before = [len(server.syntheses) for server in service.servers.values()]
    assert speak(service, voice).status_code == 400
    assert [len(server.syntheses) for server in service.servers.values()] == before


def test_the_default_voice_comes_from_the_list_once_that_can_be_had(tmp_path, serve):
    server = serve("elevenlabs")
    server.is_down = True
    with service_of(tmp_path, {"home": server.settings}) as service:
        assert speak(service, "alloy").json()["error"]["code"] == "provider_unavailable"
        server.is_down = False
        wait_until(lambda: speak(service, "alloy").status_code == 200, 20)
    assert {request.path.split("/")[3] for request in server.syntheses} == {VOICE}


@pytest.mark.parametrize(
    ("kind", "voice", "is_refused"),
    [
        ("kokoro", "af_haert", True),
        ("kokoro", "af_bella(2)+af_sky", False),
        ("openai", "af_haert", False),
        ("elevenlabs", "Rachel", True),
        ("elevenlabs", "aVoiceOfTheLibrary20", False),
        ("fish", VOICE[1:], True),
        ("fish", "a" * 32, False),
    ],
)
async def test_a_voice_is_refused_only_where_the_list_shows_that_it_cannot_exist(serve, kind, voice, is_refused):
    async with configured(serve(kind).settings | {"name": "home"}) as (settings, [home]):
        try:
            await VoiceCatalog(settings.voice_names, [home.voices]).check(f"home/{voice}")
        except Refusal:
            assert is_refused
        else:
            assert not is_refused
