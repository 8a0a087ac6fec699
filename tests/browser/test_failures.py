"""Tickets, retries and restarts."""

import pytest

from tests.browser.scripted import USAGE, audio, error, scripted_relay
from tests.browser.sound import SECONDS_PER_CHAR, heard, noise, pattern_of, samples_of
from tests.browser.waiting import flushed, until
from tests.support.processes import Provider, Service, free_port

SOUND = noise(4_000, 1)
SPOKEN = [audio(SOUND), USAGE]


@pytest.mark.parametrize(("failure", "code"), [(error("busy", True), "busy"), (1012, "restarting"), (1013, "busy")])
def test_what_is_retryable_is_retried_on_a_fresh_ticket(page, site, failure, code):
    with scripted_relay(site, [failure], SPOKEN) as texts:
        assert page.evaluate("say('Again.')") == "finished"
    assert (texts, len(site.ticket_requests), page.evaluate("events.retry")) == (["Again."] * 2, 2, [code])


@pytest.mark.parametrize(
    ("failure", "code"),
    [(error("forbidden", False), "forbidden"), (1011, "connection_lost"), (b"\xc1", "connection_lost")],
)
def test_nothing_else_is_retried(page, site, failure, code):
    with scripted_relay(site, [failure], SPOKEN):
        assert page.evaluate("say('Once.')") == {"name": "SpeechError", "code": code, "retryable": False}
    assert (len(site.ticket_requests), page.evaluate("events.error")) == (1, [code])


def test_a_busy_ticket_route_is_tried_again(page, site):
    site.ticket_reply = {"code": "rate_limited", "message": "Slow down."}
    page.evaluate("void (outcome = say('Hi.'))")
    until(page, "events.retry.length")
    site.ticket_reply = None
    assert page.evaluate("outcome") == "finished"


def test_retries_back_off_with_jitter_and_give_up(page, site):
    page.evaluate("window.waits = []; void speaker.on('retry', ({ seconds }) => waits.push(seconds))")
    with scripted_relay(site, *[[1013]] * 9) as texts:
        assert page.evaluate("say('No.', { retries: 2 })") == {"name": "SpeechError", "code": "busy", "retryable": True}
    first, second = page.evaluate("waits")
    assert 0.25 <= first <= 0.5 <= second <= 1
    assert second != 2 * first
    assert len(texts) == 3


def test_a_segment_that_made_a_sound_is_never_replayed(page, site):
    with scripted_relay(site, [audio(SOUND + b"\x01"), 1012], SPOKEN) as texts:
        assert page.evaluate("say('One. Two.')") == "finished"
    assert texts == ["One.", "Two."]
    assert heard(page) == samples_of(SOUND * 2)


def test_audio_that_came_before_a_failure_is_heard_first(page, provider):
    provider.fail("cut_midway")
    assert page.evaluate("say('This one will be cut short by the provider.')")["code"] == "provider_failed"
    sound, whole = heard(page), pattern_of(*flushed(page))
    assert 0 < len(sound) < len(whole)
    assert sound == whole[: len(sound)]


def test_it_carries_on_across_a_restart(page, site, provider, tmp_path):
    with Service(tmp_path, provider) as service:
        site.service = service
        page.evaluate("model = pipe(), outcome = say(model.stream), model.controller.enqueue('Before. Dur')")
        until(page, "events.usage.length")
        service.terminate()
        page.evaluate("model.controller.enqueue('ing. After.'), model.controller.close()")
        until(page, "events.retry.includes('ticket_failed')")
        service.start()
        assert page.evaluate("outcome") == "finished"
    assert " ".join(flushed(page)) == "Before. During. After."
    assert heard(page) == pattern_of(*flushed(page))


def test_a_session_that_ends_while_idle_is_replaced_quietly(page, site):
    site.claims["max_seconds"] = 2
    page.evaluate("model = pipe(), outcome = say(model.stream, { retries: 0 }), model.controller.enqueue('Hi. Sec')")
    until(page, "wire.some(({ code }) => code === 'session_expired')")
    site.claims.clear()
    assert page.evaluate("model.controller.enqueue('ond.'), model.controller.close(), outcome") == "finished"
    assert (len(site.ticket_requests), page.evaluate("events.retry")) == (2, [])


def test_a_text_longer_than_its_ticket_goes_on_with_another(page, site):
    site.claims["max_chars"] = 25
    assert page.evaluate("say('The first ticket. The second one.')") == "finished"
    assert len(site.ticket_requests) == 2
    assert heard(page) == pattern_of("The first ticket.", "The second one.")
    assert page.evaluate("say('But no ticket is big enough for this one.')")["code"] == "quota_exceeded"


def test_a_spent_budget_ends_the_speech_after_what_it_covered(page, site):
    site.claims = {"subject": "short-of-budget", "daily_chars": 12}
    assert page.evaluate("say('Covered. Not covered.')")["code"] == "quota_exceeded"
    assert heard(page) == pattern_of("Covered.")


def test_no_ticket_or_no_server_fails_at_once(page, site):
    assert page.evaluate("say('Hi.', { getTicket() { throw new Error(); } })")["code"] == "ticket_failed"
    replies = {
        "ticket_failed": {"detail": "Log in."},
        "unauthorized": {"code": "unauthorized", "message": "Revoked."},
        "connection_failed": {"ticket": "unused", "url": f"ws://127.0.0.1:{free_port()}"},
    }
    for code, site.ticket_reply in replies.items():
        assert page.evaluate("say('Hi.')")["code"] == code
    assert page.evaluate("events.retry") == []


def test_a_ticket_route_that_never_answers_is_given_up(page):
    page.clock.install()
    page.evaluate("void (outcome = say('Hi.', { getTicket: () => new Promise(() => {}) }))")
    page.clock.fast_forward(30_000)
    until(page, "events.error.length")
    assert page.evaluate("outcome")["code"] == "ticket_failed"


def test_events_never_hold_the_ticket(page, site, service):
    site.ticket_reply = service.issue()
    assert page.evaluate("say('Hi.')") == "finished"
    assert site.ticket_reply["ticket"] not in page.evaluate("JSON.stringify([wire, events])")


def test_the_place_in_the_queue_is_reported(page, site, tmp_path):
    with (
        Provider(tmp_path, pace=1, seconds_per_char=SECONDS_PER_CHAR) as provider,
        Service(tmp_path, provider, CONNECTIONS_PER_KEY=1) as site.service,
    ):
        other = page.context.new_page()
        other.goto(site.url)
        other.get_by_text("Loaded").click()
        other.evaluate("void say('word '.repeat(29))")
        until(other, "wire.some(({ event }) => event === 'audio')")
        assert page.evaluate("say('My turn.')") == "finished"
    assert page.evaluate("events.queue") == [1, None]
