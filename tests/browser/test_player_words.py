"""The word that is being spoken, in <tts-player> and listen()."""

import pytest

from tests.browser.article import Article, create_reading
from tests.browser.tabs import ChromiumTab
from tests.browser.waiting import load, on_a_click
from tests.browser.website import Site
from tests.providers.vendors import VOICE, service_on
from tests.support.readings import hear, listing

BODY = "<p>A 𠮷 <b>café</b> of 85% rye.</p><ol><li>Add salt.</ol>"


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    with service_on(tmp_path_factory.mktemp("timed")) as service, Site(service) as site:
        yield site


@pytest.fixture
def reading(timed):
    reading = create_reading(timed.service, text=BODY, markup="html", voice=VOICE)
    hear(reading, "?download")
    return reading


def test_each_word_is_marked_as_it_sounds(tab, timed, reading):
    article = Article(ChromiumTab(tab), timed)
    article.show(reading["url"], BODY)
    article.until("player.duration")
    article.evaluate("player.playbackRate = 0.5")  # so that a busy machine skips no word
    article.use("play")
    article.until("events.ended.length")
    words, sentences = article.evaluate("words"), listing(reading, "?words")["sentences"]
    assert [word["marked"].strip(".") for word in words] == ["A", "𠮷", "café", "of", "85%", "rye", "", "Add", "salt"]
    assert [word["text"] for word in words] == [word["marked"] for word in words]
    assert article.evaluate("player.sentences[0].text.slice(words[2].start, words[2].end)") == "café"
    for word, given in zip(words, sentences[0]["words"], strict=False):
        assert word["at"] >= given["at"]
    assert article.evaluate("highlighted('word')") == ""


def test_listen_gives_the_words_too(chromium_tab, timed, reading):
    timed.html = '<script type="module" src="/speaker.js"></script>'
    timed.csp = "default-src 'none'; script-src http://127.0.0.1:*; connect-src http://127.0.0.1:*"
    load(chromium_tab, timed.url)
    chromium_tab.evaluate("void (window.heard = [], speaker.on('word', ({ text }) => heard.push(text)))")
    assert on_a_click(chromium_tab, f"speaker.listen('{reading['url']}')") == "finished"
    assert [word.strip(".") for word in chromium_tab.evaluate("heard")][-2:] == ["Add", "salt"]
