"""Tickets, retries and restarts."""

import signal
import threading

import pytest

from tests.browser.scripted import FINISH, USAGE, audio, error, scripted_relay, segment, spoken, words
from tests.browser.sound import SECONDS_PER_CHAR, heard, noise, pattern_of, samples_of
from tests.browser.waiting import load, segments, sentences, until
from tests.support.processes import Provider, Service, free_port

SOUND = noise(4_000, 1)
SPOKEN = spoken("Again.", SOUND)


@pytest.mark.parametrize(
    ("failure", "code"),
    [(error("busy", True), "busy"), (1012, "restarting"), (1013, "busy"), (1011, "connection_lost")],
)
def test_what_is_retryable_is_retried_on_a_fresh_ticket(page, site, failure, code):
    with scripted_relay(site, [failure], SPOKEN) as narrations:
        assert page.evaluate("say('Again.')") == "finished"
    assert (len(narrations), len(site.ticket_requests), page.evaluate("events.retry")) == (2, 2, [code])


@pytest.mark.parametrize(
    ("failure", "code"),
    [(error("forbidden", False), "forbidden"), (b"\xc1", "connection_lost")],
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
    with scripted_relay(site, *[[1013]] * 9) as narrations:
        assert page.evaluate("say('No.', { retries: 2 })") == {"name": "SpeechError", "code": "busy", "retryable": True}
    first, second = page.evaluate("waits")
    assert 0.25 <= first <= 0.5 <= second <= 1
    assert second != 2 * first
    assert len(narrations) == 3


def test_a_segment_that_is_cut_before_it_is_heard_is_replaced_unnoticed(page, site):
    first, second = noise(88_200, 2), noise(9_000, 3)
    cut = [segment("One. Two.", "One."), audio(first), USAGE, segment("One. Two.", "Two."), audio(second[:4_001]), 1012]
    with scripted_relay(site, cut, [segment("One. Two.", "Two."), audio(second), USAGE, FINISH]) as narrations:
        assert page.evaluate("say('One. Two.')") == "finished"
    assert [narration["from"] for narration in narrations] == [0, 4]
    assert (heard(page), sentences(page)) == (samples_of(first + second), ["One.", "Two."])


LETTERS = ["We support XML, PDF, SSH.", "Thanks.", "That is all."]


@pytest.mark.parametrize(
    ("moments", "whole"),
    [([], 0), ([0, 0.1, 0.2, 0.3, 0.4, 9, 10], 0), ([0, 0.1, 0.2, 0.3, 0.4, 0.5, 10], 1)],
    ids=["no timings", "cut in the first sentence", "cut in the second"],
)
def test_a_cut_segment_goes_on_only_from_what_is_known_to_be_whole(page, site, moments, whole):
    text, playing, part = " ".join(LETTERS), threading.Event(), noise(8 * 8000, 2)
    announced = segment(text, *LETTERS)
    cut = [announced, words(announced, *moments), audio(part), playing, 1012]
    rest = [segment(text, *LETTERS[whole:]), audio(SOUND), USAGE, FINISH]
    with scripted_relay(site, cut, rest, rate=8000) as narrations:
        page.evaluate("text => void (outcome = say(text))", text)
        until(page, "events.sentence.length")
        playing.set()
        until(page, "events.usage.length")
        assert page.evaluate("speaker.skip(8), outcome") == "finished"
    assert narrations[1]["from"] == len(" ".join(LETTERS[:whole]))
    assert sentences(page)[whole - 3 :] == LETTERS[whole:]
    assert len(page.evaluate("events.word")) == sum(at < 8 for at in moments)


def test_a_cut_that_is_not_retried_is_reported_with_its_place(page, site):
    text = "😀 One. Two."
    with scripted_relay(site, [segment(text, "One."), audio(SOUND), USAGE, segment(text, "Two."), audio(SOUND), 1012]):
        failure = "({ code, resumeFrom }) => (window.failure = [code, resumeFrom])"
        page.evaluate(f"text => speaker.speak(text, {{ retries: 0 }}).catch({failure})", text)
    assert page.evaluate("failure") == ["restarting", 7]
    for source in ("text", "new Response(text)"):
        assert page.evaluate(f"text => say({source}, {{ from: failure[1] }})", text) == "finished"
    assert heard(page) == samples_of(SOUND * 2) + pattern_of("Two.", "Two.")


def test_it_waits_half_a_minute_for_a_restart_and_says_that_it_is_one(page, site):
    page.clock.install()
    page.evaluate("window.waited = 0; void speaker.on('retry', ({ seconds }) => (waited += seconds))")
    with scripted_relay(site, [1012]):
        tickets = [site.ticket_reply, {"ticket": "unused", "url": f"ws://127.0.0.1:{free_port()}"}]
        page.evaluate("tickets => void say('Hi.', { getTicket: () => tickets.shift() })", tickets)
        until(page, "events.retry.length")
    while not page.evaluate("events.error.length"):
        page.clock.fast_forward(6000)
    assert 30 <= page.evaluate("waited") <= 36
    assert set(page.evaluate("[...events.retry, ...events.error]")) == {"restarting"}


def test_sessions_that_always_expire_too_soon_are_given_up(page, site):
    with scripted_relay(site, *[[error("session_expired", False)]] * 9):
        assert page.evaluate("say('Hi.', { retries: 1 })")["code"] == "session_expired"


def test_a_relay_that_falls_silent_is_given_up(page, site):
    page.clock.install()
    with scripted_relay(site):
        page.evaluate("void (outcome = say('Hi.', { retries: 0 }))")
        until(page, "wire.some(({ paused }) => paused === false) && wire.some(({ event }) => event === 'ready')")
        while not page.evaluate("wire.some(({ event }) => event === 'ping')"):
            page.clock.fast_forward(3000)
        page.clock.fast_forward(7000)
        assert page.evaluate("outcome")["code"] == "connection_lost"


def test_one_that_answers_pings_is_waited_for(page, provider):
    page.clock.install()
    provider.fail("hang")
    page.evaluate("void say('This provider takes its time.')")
    until(page, "segments.length")
    for pongs in 1, 2:
        while page.evaluate("wire.filter(({ event }) => event === 'ping').length") < pongs:
            page.clock.fast_forward(3000)
        until(page, f"wire.filter(({{ event }}) => event === 'pong').length === {pongs}")
    assert page.evaluate("[events.retry, speaker.state]") == [[], "loading"]


def test_audio_that_came_before_a_failure_is_heard_first(page, provider):
    provider.fail("cut_midway")
    assert page.evaluate("say('This one will be cut short by the provider.')")["code"] == "provider_failed"
    sound, whole = heard(page), pattern_of(*segments(page))
    assert 0 < len(sound) < len(whole)
    assert sound == whole[: len(sound)]


def test_it_carries_on_across_a_restart(page, site, provider, tmp_path):
    with Service(tmp_path, provider) as service:
        site.service = service
        page.evaluate("model = pipe(), outcome = say(model.stream), model.controller.enqueue('Before. Dur')")
        until(page, "events.usage.length")
        service.terminate()
        page.evaluate("model.controller.enqueue('ing. After.'), model.controller.close()")
        until(page, "events.retry.length > 1")
        service.start()
        assert page.evaluate("outcome") == "finished"
    assert " ".join(segments(page)) == "Before. During. After."
    assert heard(page) == pattern_of(*segments(page))


def test_no_sentence_is_lost_to_a_crash_in_the_middle_of_a_segment(chromium_tab, site, tmp_path):
    text = [f"This is sentence {name}." for name in ("one", "two", "three", "four", "five", "six")]
    with Provider(tmp_path, pace=1, seconds_per_char=0.03) as provider, Service(tmp_path, provider) as site.service:
        load(chromium_tab, site.url)
        chromium_tab.evaluate("void (model = pipe(), outcome = say(model.stream))")  # open, so it can't end too soon
        chromium_tab.evaluate("text => model.controller.enqueue(text)", " ".join(text))
        until(chromium_tab, "events.sentence.length > 1")
        site.service.kill()
        site.service.start()
        assert chromium_tab.evaluate("model.controller.close(), outcome") == "finished"
    assert list(dict.fromkeys(sentences(chromium_tab))) == text
    assert chromium_tab.evaluate("events.retry[0]") == "connection_lost"
    assert len(heard(chromium_tab)) / 48_000 > 0.03 * len("".join(text))


def test_a_session_that_ends_while_idle_is_replaced_quietly(page, site):
    site.claims["max_seconds"] = 2
    page.evaluate("model = pipe(), outcome = say(model.stream, { retries: 0 }), model.controller.enqueue('Hi. Sec')")
    until(page, "wire.some(({ code }) => code === 'session_expired')")
    site.claims.clear()
    assert page.evaluate("model.controller.enqueue('ond.'), model.controller.close(), outcome") == "finished"
    assert (len(site.ticket_requests), page.evaluate("events.retry")) == (2, [])


def test_a_speech_that_is_paused_takes_no_new_ticket_until_it_resumes(page, site):
    site.claims["max_seconds"] = 1
    page.evaluate("outcome = say('Held back.', { retries: 0 }), speaker.pause()")
    until(page, "wire.some(({ code }) => code === 'session_expired')")
    site.claims.clear()
    page.wait_for_timeout(800)
    assert (len(site.ticket_requests), segments(page)) == (1, [])
    assert page.evaluate("speaker.resume(), outcome") == "finished"
    assert heard(page) == pattern_of("Held back.")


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
    failure = "({ budget, renewsAt }) => [budget, renewsAt > Date.now()]"
    assert page.evaluate(f"speaker.speak('Still not covered.').catch({failure})") == ["subject", True]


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


@pytest.mark.parametrize("ending", [SPOKEN, [error("forbidden", False)]])
def test_a_place_in_the_queue_only_falls_across_a_retry(page, site, ending):
    def queued(*places):
        return [{"event": "queued", "position": place} for place in places]

    with scripted_relay(site, [*queued(9, 5), error("busy", True)], [*queued(8, 3), *ending]):
        page.evaluate("say('Again.')")
    assert page.evaluate("events.queue") == [9, 5, 5, 3, None]


def test_the_place_in_the_queue_is_reported(page, site, tmp_path):
    with (
        Provider(tmp_path, pace=1, seconds_per_char=SECONDS_PER_CHAR) as provider,
        Service(tmp_path, provider, CONNECTIONS_PER_KEY=1, OVERFLOW="off") as site.service,
    ):
        other = page.context.new_page()
        other.goto(site.url)
        other.get_by_text("Loaded").click()
        other.evaluate("void say('word '.repeat(29))")
        until(other, "wire.some(({ event }) => event === 'audio')")
        provider.process.send_signal(signal.SIGSTOP)  # so that the lane stays taken, however slow the page is
        page.evaluate("void (outcome = say('My turn.'))")
        until(page, "events.queue.length")
        provider.process.send_signal(signal.SIGCONT)
        assert page.evaluate("outcome") == "finished"
    assert page.evaluate("events.queue") == [1, None]


def test_the_allowance_is_known_before_anything_is_spent(page, site):
    site.csp += " http://127.0.0.1:*"
    site.claims = {"subject": "on-a-plan", "monthly_chars": 12}
    load(page, site.url)
    page.mouse.click(5, 5)
    before = page.evaluate("speaker.allowance()")
    assert (before["remaining"], before["budget"], before["period"]) == (12, "subject", "month")
    failure = "({ period, renewsAt }) => [period, renewsAt / 1000]"
    assert page.evaluate(f"speaker.speak('Covered. Not covered.').catch({failure})") == ["month", before["renews_at"]]
    assert page.evaluate("speaker.allowance()")["remaining"] == 4
    site.ticket_reply = {"ticket": "forged", "url": site.service.live_url}
    assert page.evaluate("speaker.allowance().catch(({ code }) => code)") == "unauthorized"
