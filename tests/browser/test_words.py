"""When a Speaker reports sentences and words, and where it marks them."""

import threading

import pytest

from tests.browser.scripted import FINISH, USAGE, audio, scripted_relay, segment, words
from tests.browser.sound import heard, noise, samples_of
from tests.browser.waiting import load, marked, on_a_click, sentences, until
from tests.providers.vendors import VOICE, service_on
from tests.support.processes import wait_until

TEXT = "😀 A long first one. Hi."
ANNOUNCED = segment(TEXT, "A long first one.", "Hi.")
TIMED = words(ANNOUNCED, 0.05, 0.1, 0.15, 0.2, 0.3)
SOUND = noise(44_100, 1)
RECORD = """() => {
    window.moments = [];
    for (const name of ["sentence", "word"]) {
        speaker.on(name, ({ text }, at) => moments.push({ text, at, heard: speaker.currentTime }));
    }
}"""


@pytest.mark.parametrize("events", [[TIMED, audio(SOUND)], [audio(SOUND[:882]), TIMED, audio(SOUND[882:])]])
def test_words_are_reported_as_they_are_heard_and_time_their_sentences(page, site, events):
    page.evaluate(RECORD)
    with scripted_relay(site, [ANNOUNCED, *events, USAGE, FINISH]):
        assert page.evaluate("text => say(text)", TEXT) == "finished"
    first, *moments = page.evaluate("moments")
    assert first["text"] == "A long first one."
    expected = [("A", 0.05), ("long", 0.1), ("first", 0.15), ("one", 0.2), ("Hi.", 0.3), ("Hi", 0.3)]
    assert [(it["text"], it["at"]) for it in moments] == expected
    assert all(it["heard"] >= it["at"] for it in moments)
    assert page.evaluate("text => events.word.every((it) => text.slice(it.start, it.end) === it.text)", TEXT)


def test_words_wait_for_the_sound_to_reach_wireless_headphones(page, site):
    page.evaluate("void Object.defineProperty(AudioContext.prototype, 'outputLatency', { value: 0.3 })")
    page.evaluate(RECORD)
    with scripted_relay(site, [ANNOUNCED, TIMED, audio(SOUND), USAGE, FINISH]):
        assert page.evaluate("text => say(text)", TEXT) == "finished"
    moments = page.evaluate("moments")
    assert len(moments) == 7
    assert all(it["heard"] >= min(it["at"] + 0.3, 0.499) for it in moments)


def test_a_sentence_is_not_estimated_while_its_words_may_still_come(page, site):
    asked = threading.Event()
    with scripted_relay(site, [ANNOUNCED, words(ANNOUNCED, 0), audio(SOUND * 3), asked, USAGE, FINISH]):
        page.evaluate("text => void (outcome = say(text))", TEXT)
        until(page, "speaker.skip(1), speaker.currentTime > 2.99")
        assert sentences(page) == ["A long first one."]
        asked.set()
        assert page.evaluate("outcome") == "finished"
    assert sentences(page) == ["A long first one.", "Hi."]


def test_skipping_goes_on_from_the_very_sample_and_reports_what_it_passed(page, site):
    with scripted_relay(site, [ANNOUNCED, TIMED, audio(SOUND), USAGE, FINISH]):
        page.evaluate("text => void (outcome = say(text), speaker.pause())", TEXT)
        until(page, "events.usage.length")
        assert page.evaluate("speaker.skip(0.5), [speaker.currentTime, events.word.length]") == [0.5, 5]
        assert page.evaluate("speaker.resume(), outcome") == "finished"
    assert heard(page) == samples_of(SOUND[44_100:])


@pytest.mark.parametrize("target", ["answer", "ref"])
def test_a_rendered_answer_is_marked_while_it_grows_and_across_a_retry(page, site, target):
    text, cut = "Go on. Go **on**.", threading.Event()
    first, again = segment(text, "Go on."), segment(text, "Go **on**.")
    again["sentences"][0] |= {"text": "Go forth.", "written": "Go on."}
    timed = {"event": "words", "words": [{"start": 12, "end": 14, "at": 0, "sentence": 0, "written": [3, 5]}]}
    sessions = [first, audio(SOUND[:8000]), USAGE, again, audio(SOUND[:8000]), cut, 1012], [again, timed, audio(SOUND)]
    with scripted_relay(site, *sessions):
        page.evaluate("answer = document.body.appendChild(document.createElement('div')), ref = { current: null }")
        page.evaluate(f"text => void say(text, {{ highlight: {target} }})", text)
        page.evaluate("ref.current = answer, answer.append('Go on.')")
        until(page, "events.sentence.length === 2")
        cut.set()
        until(page, "events.word.length")
        page.evaluate("answer.innerHTML = '<p>Go on. Go <b>on</b>.<p>Go on.'")
        wait_until(lambda: marked(page) == [["Go on."], ["on"]], 30)
        assert page.evaluate("[...CSS.highlights.get('tts-word')][0].startContainer.parentNode.localName") == "b"
        page.evaluate("speaker.stop()")
    assert marked(page) == [[], []]


def test_a_provider_s_words_point_at_the_markdown_and_mark_its_html(chromium_tab, site, tmp_path):
    text = "# 😀 Rooms\n\nA **café** of 40 m² is [big](https://example.com)."
    with service_on(tmp_path) as site.service:
        load(chromium_tab, site.url)
        chromium_tab.evaluate("""() => {
            window.answer = document.body.appendChild(document.createElement("div"));
            answer.innerHTML = "<h1>😀 Rooms</h1><p>A <b>café</b> of 40 m² is <a>big</a>.";
            window.lit = [];
            speaker.on("word", () => lit.push([...CSS.highlights.get("tts-word")].join()));
            return import(`${service}/static/marking/marker.js`).then(() => {});
        }""")
        assert on_a_click(chromium_tab, f"say({text!r}, {{ voice: {VOICE!r}, highlight: answer }})") == "finished"
    sliced = chromium_tab.evaluate("text => events.word.map(({ start, end }) => text.slice(start, end))", text)
    assert {"Rooms", "café", "40"} <= set(sliced)
    assert chromium_tab.evaluate("lit") == chromium_tab.evaluate("events.word.map(({ text }) => text)")
