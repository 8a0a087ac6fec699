"""From the text that speak() is given to the segments that it gets."""

import itertools

import pytest

from tests.browser.sound import SECONDS_PER_CHAR
from tests.browser.waiting import segments, sentences, until

INPUTS = {
    "string": "text",
    "async iterable": "(async function* () { yield* text.split(''); })()",
    "response": "new Response(text)",
    "event stream": "new Response(`data: ${JSON.stringify({ choices: [{ delta: { content: text } }] })}\\n\\n`).body",
    "stream of text": "new Response(text).body.pipeThrough(new TextDecoderStream())",
    "bytes": "(async function* () { for (const b of new TextEncoder().encode(text)) yield Uint8Array.of(b); })()",
}


@pytest.mark.parametrize("kind", INPUTS)
def test_every_kind_of_input(page, kind):
    text = "<think>Hm 😀.</think>**Hi** 𠮷 there. Bye."
    assert page.evaluate(f"text => say({INPUTS[kind]})", text) == "finished"
    assert sentences(page) == ["Hi 𠮷 there.", "Bye."]
    assert page.evaluate("text => text.slice(events.sentence[1].start, events.sentence[1].end)", text) == "Bye."


def test_an_unknown_event_stream_is_an_error_and_buys_nothing(page):
    assert page.evaluate("""say(new Response('data: {"token": "Hello."}\\n\\n').body)""")["code"] == "input_failed"
    assert segments(page) == []


def test_reasoning_with_only_a_closing_tag_is_left_out_of_a_stream_when_asked(page):
    page.evaluate("say(new Response('They want a colour. </think> Blue.'), { opensInReasoning: true })")
    assert segments(page) == ["Blue."]


def test_a_promised_string_is_whole_however_late_it_comes(page):
    page.evaluate("void (outcome = say(new Promise((resolve) => (window.answer = resolve))))")
    until(page, "wire.some(({ event }) => event === 'ready')")
    assert page.evaluate("answer('They want a colour. Any will do. </think> Green.'), outcome") == "finished"
    assert segments(page) == ["Green."]


def test_a_text_past_the_limit_is_refused_at_once(page, site):
    assert page.evaluate("say('word '.repeat(100_001))")["code"] == "limit_exceeded"
    assert not site.ticket_requests


def test_options_reach_the_provider_and_cleaning_can_be_turned_off(page, provider):
    page.evaluate("say('**Hi**', { clean: false, speed: 1.5, request: { chunk_length: 120, latency: 'balanced' } })")
    assert segments(page) == ["**Hi**"]
    wanted = {"format": "pcm", "speed": 1.5, "chunk_length": 120, "latency": "balanced"}
    assert wanted.items() <= provider.stats()["last_start"].items()


def test_a_ticket_s_speed_is_the_default(page, site, provider):
    site.claims["speed"] = 1.25
    assert page.evaluate("say('Hi.')") == "finished"
    assert provider.stats()["last_start"]["speed"] == 1.25


def test_nothing_to_say_costs_nothing_and_says_so(page, site):
    assert page.evaluate("say(' \\n')") == "empty"
    assert not site.ticket_requests
    assert page.evaluate("say('```\\ncode\\n```')") == "empty"
    assert segments(page) == []


def test_a_pause_in_the_stream_speaks_the_finished_sentence_and_stop_cancels_the_stream(page):
    page.evaluate("model = pipe(), outcome = say(model.stream), model.controller.enqueue('Let me check.')")
    until(page, "events.sentence.length")
    page.evaluate("model.controller.enqueue(' It costs about')")
    page.wait_for_timeout(800)
    assert page.evaluate("speaker.stop(), outcome") == "stopped"
    assert (segments(page), page.evaluate("model.cancelled")) == (["Let me check."], True)


def test_a_stream_that_fails_is_heard_as_far_as_it_got(page):
    outcome = page.evaluate("say((async function* () { yield 'So far so good. And th'; throw new Error(); })())")
    assert outcome["code"] == "input_failed"
    assert sentences(page) == ["So far so good.", "And th"]
    assert page.evaluate("say(42)")["code"] == "input_failed"


def test_even_an_endless_stream_stays_seconds_ahead(page):
    page.evaluate("void say((async function* () { for (;;) yield 'Round and round it goes. '; })())")
    until(page, "speaker.currentTime > 2")
    made = page.evaluate("segments")
    lengths = [len(segment["text"]) for segment in made]
    assert len(lengths) > 1
    for segment, made_before in zip(made[1:], itertools.accumulate(lengths), strict=False):
        assert made_before * SECONDS_PER_CHAR - segment["at"] < 6.5


def test_with_no_seconds_ahead_each_segment_waits_for_silence(page):
    page.evaluate("void say('This sentence is one of several that are alike. '.repeat(9), { secondsAhead: 0 })")
    until(page, "segments.length === 2")
    first, second = page.evaluate("segments")
    assert second["at"] == pytest.approx(len(first["text"]) * SECONDS_PER_CHAR, abs=0.3)


@pytest.mark.parametrize("kind", ["string", "async iterable"])
def test_a_bound_text_is_sent_whole_and_unchanged(page, site, kind):
    text = site.claims["text"] = "  # **Bound** 😀.\r\n\r\n" + "😀 Again. " * 300
    page.evaluate(f"text => void say({INPUTS[kind]})", text)
    until(page, "events.usage.length || events.error.length")
    assert ("**Bound**" in segments(page)[0], page.evaluate("events.error")) == (True, [])
