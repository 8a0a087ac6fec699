"""The playground in Chromium, on real servers."""

import re

import msgpack
import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.browser.waiting import until
from tests.support.processes import Service, wait_until
from ticketsvc.web.samples import SAMPLES

STEPS = ["Ticket", "Connect", "Authenticated", "Ready", "First audio", "Usage", "Finish"]
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
def public(metered, demo):
    playground = Playground(metered, demo)
    expect(playground.voices).to_have_count(11)
    return playground


@pytest.fixture
def private(metered, service):
    return Playground(metered, service, app_key=service.key)


def test_the_demo_speaks_at_one_click_and_shows_how(public):
    page = public.page
    with page.expect_response("**/playground/tickets") as reply:
        public.speak()
    public.wait_for_sound()
    expect(public.steps_reached()).to_have_text(STEPS)
    expect(page.locator("#timeline")).to_contain_text(re.compile(r"First audio[\d,]+ ms"))
    expect(page.locator("#log")).to_contain_text("token: [hidden]")
    expect(page.locator("#log")).not_to_contain_text("Hello")
    expect(page.locator("#limits")).to_contain_text("this sample only")
    expect(page.locator("mark")).to_contain_text("This page is speaking to you")
    assert reply.value.json()["ticket"] not in page.content()


def test_a_sample_brings_its_language_and_is_paid_for_once(public):
    public.button("Español").click()
    expect(public.text).to_have_value(SAMPLES["spanish"].text)
    expect(public.page.get_by_role("radio", name="Spanish")).to_be_checked()
    for billed in ["units", "from the cache"]:
        public.speak()
        expect(public.page.locator("#limits")).to_contain_text(billed)


def test_pause_resume_and_stop_by_keyboard(public):
    keyboard = public.page.keyboard
    public.text.press("Control+Enter")
    expect(public.status).to_have_text("Speaking")
    public.button("Pause").press("Space")
    expect(public.status).to_have_text("Paused")
    public.button("Resume").press("Space")
    expect(public.status).to_have_text("Speaking")
    keyboard.press("Escape")
    expect(public.status).to_have_text("Ready")
    expect(public.button("Speak")).to_be_focused()
    expect(public.page.locator("mark")).to_have_count(0)


def test_the_waveform_is_drawn_and_replay_is_free(public):
    page, requests = public.page, []
    flat = page.evaluate("waveform.toDataURL()")
    public.hear("Once more. And again.")
    assert page.evaluate("waveform.toDataURL()") != flat
    page.on("request", lambda request: requests.append(request))
    page.on("websocket", lambda socket: requests.append(socket))
    page.evaluate("secondsOfSound = 0")
    public.button("Replay").click()
    until(page, "document.querySelector('mark')?.textContent === 'And again.'")
    public.wait_for_sound()
    assert not requests


def test_word_by_word_reads_a_chat_answer_without_its_marks(private):
    private.page.evaluate("""() => {
        window.marked = new Set();
        window.dimmed = false;
        new MutationObserver(() => {
            marked.add(document.querySelector("mark")?.textContent);
            dimmed ||= Boolean(document.querySelector(".unfed").textContent);
        }).observe(backdrop, { childList: true });
    }""")
    private.button("Chat answer").click()
    expect(private.page.get_by_role("switch", name="Word by word")).to_be_checked()
    private.hear()
    marked = " ".join(private.page.evaluate("[...marked].filter(Boolean)"))
    assert "2. Steep the leaves for 2.5 minutes." in marked
    assert not re.search("think|brew|##", marked)
    assert private.page.evaluate("dimmed")


def test_every_sample_fits_the_text_box_on_a_desktop(public):
    public.page.set_viewport_size({"width": 1280, "height": 800})
    for sample in public.page.get_by_role("group", name="Samples").get_by_role("button").all():
        sample.click()
        assert public.page.evaluate("editor.scrollHeight <= editor.clientHeight"), sample.inner_text()


def test_a_private_page_asks_for_a_key_and_keeps_it_in_memory(metered, service):
    playground = Playground(metered, service)
    playground.speak("Hi.")
    expect(playground.notice).to_contain_text("An app key is needed")
    expect(metered.get_by_label("App key")).to_be_focused()
    metered.keyboard.insert_text("tsk_wrong")
    expect(playground.notice).to_contain_text("That credential was refused")
    metered.get_by_label("App key").fill(service.key)
    playground.hear()
    expect(playground.notice).to_be_hidden()
    assert metered.context.storage_state() == {"cookies": [], "origins": []}
    assert metered.evaluate("sessionStorage.length") == 0
    assert service.key not in metered.content() + metered.url


def test_every_page_of_voices_is_searched_and_the_settings_are_sent(private, provider):
    page = private.page
    expect(page.locator("#voice-count")).to_have_text("100 of 1,212")
    page.get_by_label("Search voices").fill("no such thing")
    expect(page.get_by_text("No voice matches")).to_be_visible()
    page.get_by_label("Search voices").fill("EXTRA 1200 voice english")
    voice = page.get_by_role("radio", name="Extra voice 1200")
    voice.check()
    for name, value in {"Speed": "1.25", "Volume": "0", "Chunk length": "150"}.items():
        page.get_by_label(name).fill(value)
    private.choose("balanced")
    private.hear("Hi.")
    wanted = {"model_id": voice.get_attribute("value"), "speed": 1.25, "volume": 0, "chunk_length": 150}
    assert (wanted | {"latency": "balanced"}).items() <= provider.stats()["last_start"].items()


def test_the_public_caps_are_explained(metered, provider, tmp_path):
    caps = {"PLAYGROUND_TICKET_CHARS": 20, "PLAYGROUND_VISITOR_CHARS": 25}
    with Service(tmp_path, provider, PLAYGROUND="public", **caps) as service:
        playground = Playground(metered, service)
        playground.speak("😀" * 21)
        expect(metered.locator("#count")).to_have_text("21 / 20 characters")
        expect(playground.notice).to_contain_text("too long for one ticket")
        playground.hear("Fifteen letters")
        expect(metered.locator("#left")).to_have_text("5")
        playground.speak("Another fifteen")
        expect(playground.notice).to_contain_text("The budget is spent")
        expect(playground.button("Replay")).to_be_enabled()
        expect(playground.button("Download")).to_be_enabled()


def test_titles_errors_and_text_stay_text(metered, demo):
    voices = [{"voiceId": "a", "title": MARKUP, "description": MARKUP, "primaryLanguage": MARKUP}]
    metered.route("**/playground/voices", lambda route: route.fulfill(json={"items": voices}))
    metered.route("**/playground/tickets", lambda route: route.fulfill(json={"code": "new", "message": MARKUP}))
    playground = Playground(metered, demo)
    playground.speak(MARKUP)
    for place in ["#voices", "#notice", "#backdrop"]:
        expect(metered.locator(place)).to_contain_text(MARKUP)
    expect(metered.locator("main img")).to_have_count(0)


def test_the_direct_route_sends_the_key_to_the_provider_alone(private, provider, service):
    page, sockets, to_our_server = private.page, [], []
    page.on("websocket", lambda socket: sockets.append(socket.url))
    page.on("request", lambda request: to_our_server.append((request.url, request.headers, request.post_data)))
    private.go_direct(provider.key)
    abrupt = provider.stats()["abrupt"]
    private.hear("Straight there. No ticket.")
    private.wait_for_sound()
    expect(private.steps_reached()).to_have_text(STEPS[1:])
    private.speak("A speech that is stopped must still end its session in order. " * 9)
    expect(private.status).to_have_text("Speaking")
    private.button("Stop").click()
    expect(private.steps_reached()).to_have_text(STEPS[1:])
    assert (sockets, provider.stats()["abrupt"]) == ([provider.live_url] * 2, abrupt)
    assert provider.key not in f"{to_our_server} {service.log} {page.content()}"


def test_a_refused_provider_key_is_no_reason_to_fall_back(private):
    private.go_direct("not-the-key")
    private.speak("Hi.")
    expect(private.notice).to_contain_text("That credential was refused")
    expect(private.steps_reached()).to_have_text(["Connect"])


def test_an_unreachable_provider_falls_back_to_the_relay(private, provider):
    private.go_direct(provider.key)
    provider.fail("handshake_503")
    private.hear("By another road.")
    expect(private.notice).to_contain_text("goes through the relay instead")
    expect(private.steps_reached()).to_have_text(STEPS)


def test_a_fallback_that_lacks_an_app_key_says_both(metered, service, provider):
    playground = Playground(metered, service)
    playground.go_direct(provider.key)
    provider.fail("handshake_503")
    playground.speak("Hi.")
    expect(playground.notice).to_contain_text(re.compile("An app key is needed.*could not be reached directly"))


def test_a_wait_is_explained(metered, demo):
    sockets = []

    def listen(socket):
        socket.on_message(lambda frame: b"flush" in frame and sockets.append(socket))

    metered.route_web_socket("**/live", listen)
    playground = Playground(metered, demo)
    playground.speak("Hi.")
    wait_until(lambda: metered.title() and sockets, 30)  # handlers run only during a call to the browser
    sockets[0].send(msgpack.packb({"event": "queued", "position": 3}))
    expect(playground.status).to_have_text("Number 3 in the queue…")
    sockets[0].close(code=1012)
    expect(playground.status).to_have_text("Reconnecting, attempt 1…")


@pytest.mark.parametrize("width", [320, 768, 1280])
def test_nothing_overflows_and_speak_stays_in_view(public, width):
    public.page.set_viewport_size({"width": width, "height": 740})
    public.text.fill("Unbroken" * 40 + " and a long text." * 300)
    public.go_direct("key")
    public.page.evaluate("scrollTo(0, 0)")
    assert public.page.evaluate("document.documentElement.scrollWidth") <= width
    expect(public.button("Speak")).to_be_in_viewport(ratio=1, timeout=5000)
