"""<tts-player> in Chromium, Firefox and WebKit, under a strict CSP."""

import re
import time

import pytest

from tests.browser.article import Article, create_reading, ferry_lines, spoken
from tests.support.readings import hear


@pytest.fixture
def article(any_tab, site):
    return Article(any_tab, site)


def test_it_is_free_until_played_and_then_highlights_each_sentence(article):
    texts = ferry_lines(3)
    reading = article.publish(texts)
    article.evaluate("part('play').focus()")
    article.click("story.children[0]", 0.1)
    assert (article.evaluate("player.state"), spoken(reading)) == ("idle", [])
    assert "~" in article.text_of("time")

    article.use("play")
    article.until("events.ended.length")
    assert article.evaluate("[events.sentence, highlights, mutations.length]") == [[0, 1, 2], texts, 0]
    assert article.evaluate("[player.state, highlighted(), events.error]") == ["idle", "", []]
    assert article.text_of("time") == "0:00 / 0:03"


def test_it_pays_only_for_what_lies_just_ahead_and_remembers_the_place(article):
    reading = article.publish(ferry_lines(200))
    article.use("bar", 0.5)
    article.until("player.currentTime")
    assert spoken(reading) == []

    article.use("play")
    article.until("events.sentence.length > 1")
    article.use("play")
    article.until_state("paused")
    asked, place = article.evaluate("[asked, events.sentence.at(-1)]")
    time.sleep(0.5)
    paid = spoken(reading)
    assert paid[0] == article.evaluate("events.sentence[0]") == pytest.approx(100, abs=3)
    assert article.evaluate(f"player.sentences[{place}].seconds") * (paid[-1] - place) <= 31
    assert article.evaluate("asked") == asked
    assert set(paid) <= set(map(int, re.findall(r"/sentences/(\d+)", str(asked))))

    article.reload("?remember")
    article.until("player.currentTime")
    assert article.text_of("label") == "Continue listening"
    article.use("play")
    assert article.until("events.sentence")[0] == place


def test_a_stored_reading_is_one_file_that_keys_and_clicks_move_in(article):
    texts = ferry_lines(18)
    reading = create_reading(article.site.service, text=" ".join(texts))
    hear(reading, "?download")
    article.show(
        reading["url"],
        "".join(f"<p>{one} <a href=#a>{two}</a></p>" for one, two in zip(*[iter(texts)] * 2, strict=True)),
    )
    article.until("player.duration")

    article.evaluate("part('play').focus()")
    article.tab.press("Enter")
    article.until_state("speaking")
    article.tab.press("Space")
    article.until_state("paused")
    for key in ("Tab", "Home", "ArrowRight"):
        article.tab.press(key)
    article.until("Math.abs(audio.currentTime - 5) < 0.1")
    assert article.evaluate("highlighted()") == texts[4]
    for key in ("Tab", "Enter", "Enter", "Tab", "Enter"):
        article.tab.press(key)
    assert article.evaluate("highlighted()") == texts[3]

    article.click("story.querySelectorAll('a')[5]")
    assert article.evaluate("player.state") == "paused"
    article.evaluate("void (events.sentence.length = 0)")
    article.click("story.children[6]", 0.1)
    assert article.until("events.sentence.length > 1 && events.sentence")[:2] == [12, 13]
    assert article.evaluate("audio.currentSrc") == reading["audio_url"]


def test_a_speed_holds_from_clip_to_clip_at_the_same_pitch(article):
    article.publish(ferry_lines(40))
    article.evaluate("(part('speed').value = 2, part('speed').dispatchEvent(new Event('change')))")
    article.use("play")
    article.until("audio.playbackRate === 2 && audio.currentTime > 0.5 && !audio.currentSrc.includes('from=0')")
    assert article.evaluate("[audio.preservesPitch, events.error]") == [True, []]
    article.reload("?remember")
    assert article.evaluate("[player.playbackRate, part('speed').value]") == [2, "2"]
