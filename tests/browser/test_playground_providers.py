"""The playground on other providers than Kitta AI, and on several at once."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.providers.vendors import VOICE, VendorServer, service_on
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
    return [mark.strip(".") for mark in playground.marks()]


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
    playground.watch_marks("tts-word")
    playground.hear(TEXT)
    assert words_marked(playground) == WORDS
    metered.evaluate("marks.clear()")
    playground.button("Replay").click()
    playground.wait_for_mark("very", "tts-word")
    assert playground.marked().endswith("Tea is **very** good.")


def test_each_word_of_an_article_is_marked(tab, public):
    playground = Playground(tab, public, view="article")
    playground.watch_marks("tts-word")
    playground.listen(TEXT)
    playground.wait_for_mark("it", "tts-word")
    assert words_marked(playground)[-3:] == WORDS[-3:]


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
