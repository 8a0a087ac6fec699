import pytest

from tests.support.processes import SECRET
from ticketsvc.config.providers import ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Refusal, SetupError
from ticketsvc.protocol.limits import TEST_VOICE


def settings(**given):
    return Settings(secret=SECRET, provider_keys="key", **given)


@pytest.mark.parametrize("aliases", [" Nova = id-1,\n narrator=ID-2, ", {"Nova": "id-1", "narrator": "ID-2"}])
def test_an_alias_wins_over_the_default_voice_and_an_id_stays(aliases):
    resolved = map(settings(voice_aliases=aliases).voice_names.resolve, ["nova", "NARRATOR", "Alloy", "ID-3"])
    assert list(resolved) == ["kitta/id-1", "kitta/ID-2", f"kitta/{TEST_VOICE}", "kitta/ID-3"]


@pytest.mark.parametrize("default", ["id-1", "narrator"])
def test_the_default_voice_is_an_id_or_an_alias(default):
    assert settings(voice_aliases="narrator=id-1", default_voice=default).voice_names.resolve("ash") == "kitta/id-1"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"voice_aliases": "nova"}, "name=voice-id"),
        ({"voice_aliases": "a=1;b=2"}, "name=voice-id"),
        ({"voice_aliases": "a=1,A=2"}, "each name once"),
        ({"voice_aliases": "a=b,b=1"}, "not another name"),
        ({"voice_aliases": "a=alloy"}, "not another name"),
        ({"default_voice": "alloy"}, "DEFAULT_VOICE must give a voice's id"),
        ({"voice_aliases": "a=1|"}, "name=voice-id"),
        ({"voice_aliases": "a=1|kokoro/af_heart"}, "VOICE_ALIASES names a voice whose provider is not in"),
        ({"providers": "piper,kitta", "default_voice": TEST_VOICE}, "belongs to piper"),
    ],
)
def test_a_mistake_stops_the_start(given, cause):
    with pytest.raises(SetupError, match=cause):
        settings(**given)


def home(**given):
    return ProviderSettings("openai", "home", url="http://127.0.0.1:1/v1", model="kokoro", **given)


def test_an_alias_names_its_stand_ins_in_order():
    names = settings(providers=["kitta", home()], voice_aliases="narrator = id-1 | Home/af_heart").voice_names
    assert names.resolve("narrator") == "kitta/id-1|home/af_heart"
    assert names.for_clients(names.resolve("narrator")) == "narrator"


@pytest.mark.parametrize("name", ["gone/af_heart", "home/af_sky", "af_sky", "home/"])
def test_a_voice_that_is_not_allowed_is_refused(name):
    with pytest.raises(Refusal, match="lists the voices"):
        settings(providers=[home(voices="af_heart"), "kitta"]).voice_id(name)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"providers": [home()]}, "home/onyx"),
        ({"providers": [home()], "default_voice": "nova"}, "home/onyx"),
        ({"providers": [home()], "default_voice": "autumn"}, "home/autumn"),
        ({"providers": [home(voices="nova,onyx")]}, "home/onyx"),
        ({"providers": [home(voices="af_heart,af_sky")]}, "home/af_heart"),
        ({"providers": "piper"}, "piper/en_US-ljspeech-medium"),
    ],
)
def test_a_name_of_openais_means_the_default_unless_the_provider_has_that_voice(given, meant):
    assert settings(**given).voice_id("onyx") == meant


@pytest.mark.parametrize(
    ("providers", "full"), [("kitta", "kitta/id-1"), ("piper,cloud:kitta", "cloud/id-1"), ("piper", "kitta/id-1")]
)
def test_a_stored_bare_id_is_kitta_ais_whatever_is_listed(providers, full):
    names = settings(providers=providers).voice_names
    assert (names.from_stored("id-1"), names.to_stored(full)) == (full, "id-1")


@pytest.mark.parametrize("voice", ["home/af_heart", "home/narrator", "home/org/model", "home/alloy", "kitta/id-1"])
def test_the_name_that_clients_are_given_leads_back_to_its_voice(voice):
    given = {"providers": [home(), "kitta"], "voice_aliases": "narrator=af_sky", "default_voice": "af_sky"}
    names = settings(**given).voice_names
    assert names.resolve(names.for_clients(voice)) == voice
