"""From the text that speak() is given to the segments that it sends."""

import itertools

import pytest

from tests.browser.sound import SECONDS_PER_CHAR
from tests.browser.waiting import flushed, until
from tests.support.processes import Provider, Service

INPUTS = {
    "string": "text",
    "async iterable": "(async function* () { yield* text.split(''); })()",
    "stream of text": "new Response(text).body.pipeThrough(new TextDecoderStream())",
    "bytes": "(async function* () { for (const b of new TextEncoder().encode(text)) yield Uint8Array.of(b); })()",
}


@pytest.mark.parametrize("kind", INPUTS)
def test_every_kind_of_input(page, kind):
    assert page.evaluate(f"text => say({INPUTS[kind]})", "<think>Hm.</think>**Hi** 😀 𠮷. Bye.") == "finished"
    assert flushed(page) == ["Hi 😀 𠮷.", "Bye."]


def test_options_reach_the_provider_and_cleaning_can_be_turned_off(page, provider):
    page.evaluate("say('**Hi**', { clean: false, speed: 1.5, request: { chunk_length: 120, latency: 'balanced' } })")
    assert flushed(page) == ["**Hi**"]
    wanted = {"format": "pcm", "speed": 1.5, "chunk_length": 120, "latency": "balanced"}
    assert wanted.items() <= provider.stats()["last_start"].items()


def test_nothing_to_say_costs_nothing(page, site):
    assert page.evaluate("say(' \\n')") == "finished"
    assert not site.ticket_requests
    assert page.evaluate("say('```\\ncode\\n```')") == "finished"
    assert flushed(page) == []


def test_a_pause_in_the_stream_speaks_the_finished_sentence_and_stop_cancels_the_stream(page):
    page.evaluate("model = pipe(), outcome = say(model.stream), model.controller.enqueue('Let me check.')")
    until(page, "events.sentence.length")
    page.evaluate("model.controller.enqueue(' It costs about')")
    page.wait_for_timeout(800)
    assert page.evaluate("speaker.stop(), outcome") == "stopped"
    assert (flushed(page), page.evaluate("model.cancelled")) == (["Let me check."], True)


def test_a_stream_that_fails_is_heard_as_far_as_it_got(page):
    outcome = page.evaluate("say((async function* () { yield 'So far so good. And th'; throw new Error(); })())")
    assert outcome["code"] == "input_failed"
    assert page.evaluate("events.sentence.map(({ text }) => text)") == ["So far so good."]
    assert page.evaluate("say(42)")["code"] == "input_failed"


def test_segments_grow_and_even_an_endless_stream_stays_seconds_ahead(page):
    page.evaluate("void say((async function* () { for (;;) yield 'Round and round it goes. '; })())")
    until(page, "speaker.currentTime > 2")
    flushes = page.evaluate("flushes")
    lengths = [len(flush["text"]) for flush in flushes]
    assert lengths[0] < lengths[1] < lengths[2] <= max(lengths) <= 300
    for flush, sent_before in zip(flushes[1:], itertools.accumulate(lengths), strict=False):
        assert sent_before * SECONDS_PER_CHAR - flush["at"] < 6.1


def test_with_no_seconds_ahead_each_segment_waits_for_silence(page):
    page.evaluate("void say('One. Two.', { secondsAhead: 0 })")
    until(page, "speaker.state === 'idle'")
    first, second = page.evaluate("flushes")
    assert second["at"] == pytest.approx(len(first["text"]) * SECONDS_PER_CHAR, abs=0.001)


def test_the_next_segment_is_sent_before_a_slow_provider_ends_this_one(page, site, tmp_path):
    options = {"first_audio_delay": 0.3, "pace": 1, "seconds_per_char": 0.06}
    with Provider(tmp_path, **options) as provider, Service(tmp_path, provider) as site.service:
        page.evaluate("say('The first one. The second.')")
    order = page.evaluate("wire.map(({ event }) => event).filter((event) => /flush|usage/.test(event))")
    assert order == ["flush", "flush", "usage", "usage"]


@pytest.mark.parametrize("kind", ["string", "async iterable"])
def test_a_bound_text_is_sent_whole_and_unchanged(page, site, kind):
    text = site.claims["text"] = "  # **Bound** 😀.\r\n\r\n" + "😀 Again. " * 300
    page.evaluate(f"text => void say({INPUTS[kind]})", text)
    until(page, "events.usage.length || events.error.length")
    assert (flushed(page), page.evaluate("events.error")) == ([text], [])
