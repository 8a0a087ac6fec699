"""The word that is being spoken, in <tts-player> and listen()."""

import pytest

from tests.browser.article import Article, create_reading
from tests.browser.tabs import ChromiumTab
from tests.browser.waiting import is_in_order, load, on_a_click
from tests.browser.website import Site
from tests.providers.vendors import VOICE, service_on
from tests.support.readings import hear, listing

BODY = "<p>A 𠮷 <b>café</b> of 85% rye.</p><ol><li>Add salt.</ol>"
WORDS = ["A", "𠮷", "café", "of", "85%", "rye", "Add", "salt"]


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
    article.use("play")
    article.until("events.ended.length")
    words, sentences = article.evaluate("words"), listing(reading, "?words")["sentences"]
    assert (len(words) > 2, is_in_order([word["marked"].strip(".") for word in words], WORDS)) == (True, True)
    for word in words:
        sentence = sentences[word["index"]]
        assert word["text"] == word["marked"]
        assert word["said"] in [sentence["text"][it["start"] : it["end"]] for it in sentence["words"]]
    assert article.evaluate("highlighted('word')") == ""

    # A playing page may miss a short word, so each is also looked at while it is paused, just before and just after.
    starts = [
        at + word["at"] for at, it in zip([0, sentences[0]["seconds"]], sentences, strict=True) for word in it["words"]
    ]
    article.evaluate("(player.play(), player.pause())")
    look = "times => times.map((time) => (player.currentTime = time, highlighted('word').replace('.', '')))"
    assert article.evaluate(look, [at + 0.01 for at in starts]) == [*WORDS[:6], "", *WORDS[6:]]
    assert article.evaluate(look, [at - 0.01 for at in starts[1:6]]) == WORDS[:5]


def test_listen_gives_the_words_too(chromium_tab, timed, reading):
    timed.html = '<script type="module" src="/speaker.js"></script>'
    timed.csp = "default-src 'none'; script-src http://127.0.0.1:*; connect-src http://127.0.0.1:*"
    load(chromium_tab, timed.url)
    chromium_tab.evaluate("void (window.heard = [], speaker.on('word', ({ text }) => heard.push(text)))")
    assert on_a_click(chromium_tab, f"speaker.listen('{reading['url']}')") == "finished"
    assert [word.strip(".") for word in chromium_tab.evaluate("heard")][-2:] == ["Add", "salt"]
