"""Speeches that follow one another, and sessions that are opened ahead."""

from array import array

from tests.browser.scripted import error, scripted_relay, spoken
from tests.browser.sound import heard, noise, pattern_of, rendered, samples_of
from tests.browser.waiting import segments, sentences, until

FIRST, SECOND, THIRD = noise(22_050, 1), noise(9_000, 2), noise(5_000, 3)


def test_a_queued_speech_follows_with_no_gap(page, site):
    with scripted_relay(site, spoken("One.", FIRST), spoken("Two.", SECOND)):
        page.evaluate("outcomes = Promise.all([say('One.'), say('Two.', { queue: true })]), speaker.pause()")
        until(page, "events.usage.length === 2")
        assert page.evaluate("events.state.length = 0, speaker.resume(), outcomes") == ["finished"] * 2
    assert FIRST + SECOND in array("h", rendered(page)).tobytes()
    assert page.evaluate("events.state.filter((state) => state !== 'blocked')") == ["speaking", "idle"]
    assert page.evaluate("events.sentence.at(-1)") == {"text": "Two.", "start": 0, "end": 4}


def test_many_queued_speeches_keep_their_order_and_open_few_sessions_at_once(page):
    texts = [f"Number {name}." for name in ("one", "two", "three", "four", "five", "six")]
    page.evaluate("texts => Promise.all(texts.map((text) => say(text, { queue: true })))", texts)
    assert (heard(page), sentences(page)) == (pattern_of(*texts), texts)
    sessions = 0
    for frame in page.evaluate("wire"):
        sessions += {"open": 1, "finish": -1}.get(frame["event"], 0)
        assert sessions <= 2


def test_a_failure_ends_only_its_own_speech(page, site):
    with scripted_relay(site, [error("forbidden", False)], spoken("Two.", SECOND)):
        first, second = page.evaluate("Promise.all([say('One.'), say('Two.', { queue: true })])")
    assert (first["code"], second, heard(page)) == ("forbidden", "finished", samples_of(SECOND))


def test_a_signal_takes_one_speech_out_of_the_line(page, site):
    with scripted_relay(site, spoken("One.", FIRST), spoken("Two.", SECOND), spoken("Three.", THIRD)):
        page.evaluate("""() => {
            const controller = new AbortController();
            speaker.on("usage", () => events.usage.length === 3 && (controller.abort(), speaker.resume()));
            const [queue, { signal }] = [true, controller];
            window.outcomes = Promise.all([say("One."), say("Two.", { queue, signal }), say("Three.", { queue })]);
            speaker.pause();
        }""")
        first, second, third = page.evaluate("outcomes")
    assert (first, second["name"], third) == ("finished", "AbortError", "finished")
    assert heard(page) == samples_of(FIRST + THIRD)


def test_when_the_first_is_aborted_the_next_is_heard_whole(page, site):
    with scripted_relay(site, spoken("One.", FIRST * 60), spoken("Two.", SECOND)):
        page.evaluate("void say('One.', { signal: (controller = new AbortController()).signal })")
        page.evaluate("void (outcome = say('Two.', { queue: true }))")
        until(page, "events.usage.length === 2 && speaker.currentTime > 0")
        assert page.evaluate("controller.abort(), outcome") == "finished"
    assert heard(page).tobytes().endswith(SECOND)


def test_queueing_keeps_a_pause_and_stop_empties_the_line(page):
    page.evaluate("first = say('One.'), speaker.pause(), void (second = say('Two.', { queue: true }))")
    assert page.evaluate("speaker.state") == "paused"
    assert page.evaluate("speaker.stop(), Promise.all([first, second])") == ["stopped"] * 2
    assert page.evaluate("say('Three.', { queue: true })") == "finished"
    assert segments(page) == ["Three."]


def test_a_prepared_session_buys_nothing_and_serves_the_next_speech(page, site, provider):
    billed = provider.stats()["billed"]
    page.evaluate("speaker.prepare({ speed: 1.1 }), speaker.prepare({ speed: 1.1 })")
    until(page, "wire.some(({ event }) => event === 'ready')")
    assert (provider.stats()["billed"], page.evaluate("events.state")) == (billed, [])
    assert page.evaluate("say('Hi.', { speed: 1.1 })") == "finished"
    assert len(site.ticket_requests) == 1


def test_a_prepared_session_that_does_not_suit_or_has_failed_is_replaced(page, site):
    page.evaluate("speaker.prepare({ speed: 1.2 })")
    until(page, "wire.some(({ event }) => event === 'ready')")
    assert page.evaluate("say('Hi.')") == "finished"
    assert heard(page) == pattern_of("Hi.")
    site.ticket_reply = {"ticket": "forged", "url": site.service.live_url}
    page.evaluate("speaker.prepare()")
    until(page, "wire.some(({ event }) => event === 'error')")
    site.ticket_reply = None
    assert page.evaluate("say('Hi.').then((outcome) => [outcome, events.error])") == ["finished", []]
