"""The playground in Chromium, on real servers."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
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
    public.wait_for_mark("This page is speaking to you")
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
    expect(public.button("Stop")).to_be_disabled()
    expect(public.button("Speak")).to_be_focused()
    assert not public.marked()


def test_the_waveform_is_drawn_and_replay_is_free(public):
    page, requests = public.page, []
    flat = page.evaluate("waveform.toDataURL()")
    public.hear("Once more. And again.")
    assert page.evaluate("waveform.toDataURL()") != flat
    page.on("request", lambda request: requests.append(request))
    page.on("websocket", lambda socket: requests.append(socket))
    public.replay()
    public.wait_for_mark("And again.")
    public.wait_for_sound()
    assert not requests


def test_word_by_word_reads_a_chat_answer_without_its_marks(private):
    private.button("Chat answer").click()
    expect(private.page.get_by_role("switch", name="Word by word")).to_be_checked()
    private.speak()
    private.wait_for_mark("That is all", "unfed")
    expect(private.button("Replay")).to_be_enabled()
    marked = " ".join(private.marks())
    assert "2. Steep the leaves for 2.5 minutes." in marked
    assert not re.search("think|brew|##", marked)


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
    expect(metered.locator("#voices-trouble")).to_contain_text("That app key was refused")
    playground.speak()
    expect(playground.notice).to_contain_text("That app key was refused")
    metered.get_by_label("App key").fill(f' "{service.key}" ')
    playground.hear()
    expect(playground.notice).to_be_hidden()
    assert metered.context.storage_state() == {"cookies": [], "origins": []}
    assert service.key not in metered.content() + metered.url + metered.evaluate("JSON.stringify(sessionStorage)")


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


def test_titles_errors_and_text_stay_text(metered, demo):
    voices = [{"voiceId": "a", "title": MARKUP, "description": MARKUP, "primaryLanguage": MARKUP}]
    refusal = {"code": "new", "message": MARKUP}
    metered.route("**/playground/voices", lambda route: route.fulfill(json={"items": voices}))
    metered.route("**/playground/tickets", lambda route: route.fulfill(status=400, json=refusal))
    playground = Playground(metered, demo)
    playground.speak(MARKUP)
    for place in ["#voices", "#notice", "#backdrop"]:
        expect(metered.locator(place)).to_contain_text(MARKUP)
    playground.button("Story").click()
    expect(metered.locator("#drafts")).to_contain_text(MARKUP)
    expect(metered.locator("main img")).to_have_count(0)


def test_a_text_can_be_had_back_after_a_sample_a_reload_and_back(public, demo):
    page, long = public.page, "A line of my own.\n" * 80
    public.text.fill("My first words.")
    public.button("Story").click()
    public.text.fill(long)
    page.reload()
    expect(public.text).to_have_value(long)
    page.goto(f"{demo.url}/healthz")
    page.go_back()
    expect(public.text).to_have_value(long)
    assert page.evaluate("editor.scrollHeight > 2 * editor.clientHeight")
    public.button("My first words.").click()
    expect(public.text).to_have_value("My first words.")
    page.get_by_role("button", name="A line of my own.").click()
    expect(public.text).to_have_value(long)


def test_a_text_comes_back_with_its_voice_and_settings(public, demo):
    page = public.page

    def expect_mine():
        expect(public.text).to_have_value("Guten Tag.")
        expect(page.get_by_role("radio", name="German")).to_be_checked()
        expect(page.get_by_label("Speed")).to_have_value("1.5")
        expect(page.get_by_role("radio", name="wav")).to_be_checked()
        expect(page.get_by_role("switch", name="Word by word")).to_be_checked()

    public.text.fill("Guten Tag.")
    page.get_by_role("radio", name="German").check()
    page.get_by_label("Speed").fill("1.5")
    public.choose("wav")
    page.get_by_role("switch", name="Word by word").check()
    public.button("中文").click()
    page.get_by_label("Speed").fill("0.5")
    public.button("Guten Tag.").click()
    expect_mine()
    page.reload()
    expect_mine()
    page.get_by_role("link", name="Article").click()
    page.get_by_role("radio", name="French").check()
    page.go_back()
    expect_mine()


def test_the_voice_is_chosen_by_what_will_be_spoken(public):
    page = public.page
    mandarin = page.get_by_role("radio", name="Mandarin").get_attribute("value")
    link = "详见[快速入门](https://example.com/zh-cn/tutorial/index.html)。"
    for text in link, "用 React 和 TypeScript 写。", "<think>Keep it short.</think>好。":
        public.text.fill("Hello.")
        public.text.fill(text)
        with page.expect_request("**/playground/tickets") as request:
            public.text.press("Control+Enter")
        assert request.value.post_data_json["voice"] == mandarin
    page.get_by_role("switch", name="Skip Markdown").uncheck()
    expect(page.get_by_role("radio", name="American")).to_be_checked()


def test_a_click_on_the_selected_voice_is_a_choice(public):
    mandarin = public.page.get_by_role("radio", name="Mandarin")
    public.text.fill("春天到了。")
    mandarin.click()
    public.text.fill("Spring has come.")
    expect(public.page.locator("#mismatch")).to_be_visible()
    expect(mandarin).to_be_checked()


def test_private_speech_has_a_subject(private, service):
    before = service.usage(subject="playground")["characters"]
    private.hear("Mine alone.")
    assert service.usage(subject="playground")["characters"] - before == len("Mine alone.")
    expect(private.page.locator("#left-of")).to_contain_text("the playground's 100,000")


def test_the_voice_follows_the_text_until_one_is_picked(public):
    page = public.page
    for text, voice in [("用 iPhone 听春天的故事。", "Mandarin"), ("Привет, мир.", "Russian"), ("Hello.", "American")]:
        public.text.fill(text)
        expect(page.get_by_role("radio", name=voice)).to_be_checked()
    page.get_by_role("radio", name="German").check()
    public.text.fill("春天到了。")
    expect(page.get_by_text("The text is Chinese, and this voice is not made for it.")).to_be_visible()
    public.button("Use Mandarin Chinese").click()
    expect(page.get_by_role("radio", name="Mandarin")).to_be_checked()
    expect(page.locator("#mismatch")).to_be_hidden()
    public.text.fill("東京に行きます。")
    expect(page.get_by_text("The text is Japanese, and no listed voice is made for it.")).to_be_visible()


def test_a_language_is_found_by_its_own_name(public):
    for query, voice in [("中文", "Mandarin"), ("espanol", "Spanish"), ("РУССКИЙ", "Russian")]:
        public.page.get_by_label("Search voices").fill(query)
        expect(public.voices).to_have_accessible_name(re.compile(voice))


@pytest.mark.parametrize("width", [320, 768, 1280])
def test_nothing_overflows_and_speak_stays_in_view(public, width):
    public.page.set_viewport_size({"width": width, "height": 740})
    public.text.fill("Unbroken" * 40 + " and a long text." * 300)
    public.go_direct("key")
    public.page.evaluate("scrollTo(0, 0)")
    assert public.page.evaluate("document.documentElement.scrollWidth") <= width
    expect(public.button("Speak")).to_be_in_viewport(ratio=1)
    speak, download = (public.button(name).bounding_box() for name in ("Speak", "Download"))
    assert download["y"] < speak["y"] + speak["height"]
