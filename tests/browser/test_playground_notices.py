"""What the playground says when it can't speak."""

import re

import msgpack
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.support.processes import Service, wait_until


def test_a_visitor_always_sees_what_is_left_of_today(metered, provider, tmp_path):
    caps = {"PLAYGROUND_TICKET_CHARS": 20, "PLAYGROUND_VISITOR_CHARS": 30}
    with Service(tmp_path, provider, PLAYGROUND="public", **caps) as service:
        playground, left = Playground(metered, service), metered.locator("#left")
        expect(left).to_have_text("30")
        playground.speak("😀" * 21)
        expect(metered.locator("#count")).to_have_text("21 / 20 characters")
        expect(playground.notice).to_contain_text("This text is too long")
        playground.hear("Eighteen letters!!")
        expect(left).to_have_text("12")
        playground.speak("Another fifteen")
        expect(playground.notice).to_contain_text("Try one of up to 12 characters")
        playground.hear("Twelve of it")
        playground.speak("One more")
        expect(playground.notice).to_contain_text(re.compile(r"Your daily allowance is used up.*renews at \d"))
        expect(playground.notice).not_to_contain_text("Try")
        expect(left).to_have_text("0")
        assert playground.download().suggested_filename == "speech.wav"


def test_the_voice_list_leaves_a_refusal_alone(metered, service):
    key = service.cli("keys", "create", "broke", "--daily-chars", 0)
    playground = Playground(metered, service, app_key=key)
    playground.text.press("Control+Enter")
    expect(metered.locator("#voice-count")).to_contain_text("1,212")
    expect(playground.notice).to_contain_text(re.compile("This app's daily budget is zero.*ticketsvc apps set"))


def test_voices_come_back_after_an_outage(metered, provider, tmp_path):
    with Service(tmp_path, provider, PLAYGROUND="public") as service:
        provider.fail("voices_500")
        metered.clock.install(time=0)
        metered.clock.pause_at(3600)  # so that it tries again only once the message has been read
        playground, trouble = Playground(metered, service), metered.locator("#voices-trouble")
        expect(trouble).to_contain_text("The provider is not giving its voices")
        metered.clock.resume()
        expect(playground.voices).to_have_count(100)
        expect(trouble).to_be_hidden()


def test_a_wait_and_a_restart_are_named(metered, demo):
    sockets = []

    def listen(socket):
        socket.on_message(lambda frame: msgpack.unpackb(frame)["event"] == "stop" and sockets.append(socket))

    metered.route_web_socket("**/live", listen)
    metered.clock.install()
    playground = Playground(metered, demo)
    playground.speak("Hi.")
    wait_until(lambda: metered.title() and sockets, 30)  # handlers run only during a call to the browser
    for frame in ({"event": "authenticated"}, {"event": "queued", "position": 3}):
        sockets[0].send(msgpack.packb(frame))
    expect(playground.status).to_have_text("Number 3 in the queue…")
    metered.route("**/playground/tickets", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    sockets[0].close(code=1012)
    expect(playground.status).to_have_text(re.compile(r"The server is restarting\. Trying again \([2-9]\)…"))
    wait_until(lambda: metered.clock.fast_forward(2_000) or playground.notice.inner_text(), 30)
    expect(playground.notice).to_contain_text("The server is restarting")


def test_a_proxy_s_error_page_is_not_taken_for_the_server(metered, demo):
    metered.route("**/playground/tickets", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    playground = Playground(metered, demo)
    playground.speak()
    expect(playground.notice).to_contain_text(re.compile("The server could not be reached.*HTTP 502"))


def test_a_text_with_no_words_says_so(metered, demo):
    playground = Playground(metered, demo)
    playground.speak("```\ncode()\n```")
    expect(playground.notice).to_contain_text("There was nothing to read aloud")


def test_a_monthly_budget_is_named_as_one(metered, service):
    key = service.cli("keys", "create", "planned")
    service.cli("apps", "set", "planned", "--monthly-chars", 5)
    playground = Playground(metered, service, app_key=key)
    expect(metered.locator("#left-today")).to_have_text("5 left this month")
    playground.speak("More than five.")
    expect(playground.notice).to_contain_text(re.compile("This app's monthly budget is used up.*renews on.*--monthly"))
