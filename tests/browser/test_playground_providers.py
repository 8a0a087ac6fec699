"""The playground on other providers than Kitta AI, and on several at once."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.browser.waiting import is_in_order
from tests.providers.vendors import VOICE, VendorServer, service_on, service_on_piper
from tests.support.processes import Service

TEXT = "😀 Tea is **very** good. Drink it."
WORDS = ["Tea", "is", "very", "good", "Drink", "it"]


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    servers = {"home": VendorServer(seconds_per_char=0.08), "spare": VendorServer("kokoro", seconds_per_char=0.02)}
    settings = {"PLAYGROUND": "public", "VOICE_ALIASES": f"narrator={VOICE}|spare/{VOICE}", "DEFAULT_VOICE": "narrator"}
    with service_on(tmp_path_factory.mktemp("providers"), servers, **settings) as it:
        yield it


def words_marked(playground):
    return [mark.strip(".") for mark in playground.marks("tts-word")]


def test_without_kitta_nothing_of_it_shows_and_each_provider_speaks(metered, public):
    playground = Playground(metered, public)
    expect(playground.voices).to_have_count(4)
    expect(metered.get_by_role("radio", name=re.compile("Default voice.*home or spare"))).to_be_checked()
    assert not re.search("Kitta|Direct|Latency|fishaudio", metered.locator("body").inner_text())
    assert "fishaudio" not in metered.content()
    playground.hear("One.")
    metered.get_by_label("Provider", exact=True).select_option("spare")
    expect(playground.voices).to_have_count(2)
    playground.voices.first.check()
    playground.hear("Two.")
    assert (public.servers["home"].texts[-1], public.servers["spare"].texts[-1]) == ("One.", "Two.")
    expect(metered.locator("#files")).to_contain_text(f'"spare/{VOICE}"')


def test_each_word_is_marked_live_and_in_a_replay(metered, public):
    playground = Playground(metered, public)
    playground.hear(TEXT)
    assert words_marked(playground) == WORDS
    playground.replay()
    playground.wait_for_mark("Drink it.")
    expect(playground.button("Replay")).to_be_enabled()
    again = words_marked(playground)
    assert (len(again) > 1, is_in_order(again, WORDS)) == (True, True)
    assert playground.marks()[0].endswith("Tea is **very** good.")


def test_the_words_of_an_article_are_marked(tab, public):
    playground = Playground(tab, public, view="article")
    playground.listen(TEXT)
    playground.wait_for_mark("Drink it.")
    expect(tab.locator("tts-player")).to_have_attribute("state", "idle")
    marked = words_marked(playground)
    assert (len(marked) > 1, is_in_order(marked, WORDS)) == (True, True)


@pytest.mark.parametrize(
    "start",
    [service_on_piper, lambda folder: service_on(folder, {"fish": VendorServer("fish", seconds_per_char=0.03)})],
    ids=["Piper", "fish.audio"],
)
def test_a_provider_that_is_alone_lists_its_voices_speaks_and_has_its_words_marked(metered, tmp_path, start):
    with start(tmp_path) as service:
        playground = Playground(metered, service, app_key=service.key)
        playground.voices.last.check()
        playground.hear("Tea is **very** good.")
        playground.wait_for_sound()
        assert words_marked(playground) == WORDS[:4]
        assert playground.download().suggested_filename == "speech.wav"
        expect(playground.notice).to_be_hidden()


def test_kitta_s_own_settings_go_only_with_its_voices(metered, provider, tmp_path):
    with VendorServer("openai") as home:
        own = {f"HOME_{name.upper()}": value for name, value in home.settings.items() if name != "kind"}
        with Service(tmp_path, provider, PROVIDERS="home:openai,kitta", HOME_VOICES="anna", **own) as service:
            playground = Playground(metered, service, app_key=service.key)
            metered.get_by_role("radio", name="British English").check()
            metered.get_by_label("Chunk length").fill("150")
            playground.go_direct(provider.key)
            playground.hear("Straight there.")
            expect(metered.locator("#limits")).to_contain_text("no budget applies")
            metered.get_by_role("radio", name="anna").check()
            expect(metered.get_by_role("radio", name="Direct")).to_be_hidden()
            playground.hear("By the relay.")
            assert home.texts == ["By the relay."]
            expect(metered.locator("#log")).not_to_contain_text("chunk_length")
