"""The playground's Article view."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.browser.waiting import until
from tests.support.processes import Service, environment, http, need, wait_until

PLAYING = "document.querySelector('tts-player')?.currentTime > 0.2"
LINE_IN_VIEW = """() => {
    const [sentence] = CSS.highlights.get("tts-sentence");
    const [box, line] = [transcript, sentence ?? document.body].map((it) => it.getBoundingClientRect());
    return box.top <= line.top && line.bottom <= box.bottom ? Number(/\\d+/.exec(sentence)) : -1;
}"""


def number_in(locator):
    return int(locator.text_content().replace(",", ""))


def test_a_long_text_is_paid_for_only_as_it_is_heard(tab, service):
    playground, before = Playground(tab, service, app_key=service.key, view="article"), service.usage()["characters"]
    text = "# A <b>long</b> read\n\n" + "\n\n".join(
        f"This is paragraph {n}. It has a second sentence." for n in range(200)
    )
    playground.listen(text)
    until(tab, PLAYING)
    expect(tab.locator("#transcript p")).to_have_count(201)
    expect(tab.locator("#transcript p").first).to_contain_text("A long read")
    until(tab, "CSS.highlights.get('tts-sentence')?.size")
    expect(tab.locator("#paid")).not_to_have_text("0")
    assert number_in(tab.locator("#paid")) <= service.usage()["characters"] - before < len(text) / 2
    tab.evaluate("document.querySelector('tts-player').currentTime = 60")
    until(tab, "transcript.scrollTop > 1000")
    playground.button("Edit the text").click()
    expect(playground.text).to_have_value(text)
    expect(tab.locator("tts-player")).to_have_attribute("state", "idle")


def test_after_a_change_the_transcript_follows_and_the_cost_starts_afresh(tab, service):
    playground = Playground(tab, service, app_key=service.key, view="article")
    playground.listen("\n\n".join(f"Here is line {n}." for n in range(200)))
    until(tab, PLAYING)
    tab.evaluate("document.querySelector('tts-player').currentTime = 30")
    until(tab, "transcript.scrollTop > 500")
    expect(tab.locator("#paid")).not_to_have_text("0")
    tab.get_by_role("radio", name="British English").check()
    expect(tab.locator("#paid")).to_have_text("0")
    playground.listen()
    for line in 1, 150:
        until(tab, PLAYING)
        tab.evaluate(f"for (let n = 0; n < {line}; n++) document.querySelector('tts-player').forward()")
        wait_until(lambda first=line: tab.evaluate(LINE_IN_VIEW) >= first, 30)


def test_the_embed_code_and_the_server_s_request_are_for_the_same_reading(tab, service, site):
    playground = Playground(tab, service, app_key=service.key, view="article")
    playground.listen("It's one short article. " * 9)
    until(tab, PLAYING)
    code = playground.code()
    env = environment() | {"APP_KEY": service.key, "no_proxy": "127.0.0.1"}
    reply = subprocess.check_output([need("curl") and "sh"], input=code["On your server"], env=env, text=True)
    link = re.search('<tts-player src="(.*?)"', code["In your page"])[1]
    assert http.get(link).json()["id"] in reply
    site.html, site.csp = code["In your page"], ""
    tab.goto(site.url)
    tab.get_by_role("button", name="Play", exact=True).click()
    until(tab, PLAYING)


def test_a_visitor_stays_within_the_caps(tab, provider, tmp_path):
    with Service(tmp_path, provider, PLAYGROUND="public", PLAYGROUND_VISITOR_CHARS=30) as service:
        playground = Playground(tab, service, view="article")
        playground.listen()
        expect(playground.notice).to_contain_text("This text is too long")
        playground.listen("```\ncode()\n```")
        expect(playground.notice).to_contain_text("There was nothing to read aloud")
        playground.listen("This is twenty-five long.")
        expect(tab.locator("#paid")).to_have_text("25")
        expect(tab.locator("#left-today")).to_have_text("5 left today")
        playground.button("Edit the text").click()
        playground.listen("This one can't be paid for.")
        expect(playground.notice).to_contain_text("Your daily allowance is used up")


def test_each_view_keeps_its_own_text_and_leaving_one_silences_it(tab, demo):
    playground = Playground(tab, demo)
    playground.text.fill("For speech.")
    tab.get_by_role("link", name="Article").click()
    expect(playground.text).to_have_value(re.compile("two tides"))
    playground.listen()
    until(tab, PLAYING)
    tab.go_back()
    expect(playground.text).to_have_value("For speech.")
    expect(tab.locator("tts-player")).to_have_attribute("state", "idle")
    assert tab.evaluate("navigator.mediaSession.metadata") is None


def test_a_text_that_changes_while_its_reading_is_made_is_not_played(tab, demo):
    playground = Playground(tab, demo, view="article")
    tab.route("**/playground/readings", lambda route: (playground.text.fill("A new text."), route.continue_()))
    playground.listen("The text as it was.")
    expect(tab.locator("tts-player")).to_be_attached()
    assert tab.locator("tts-player").get_attribute("state") == "idle"
    expect(playground.text).to_be_visible()


@pytest.mark.parametrize("width", [320, 1280])
def test_the_player_is_in_view_and_nothing_overflows(tab, demo, width):
    tab.set_viewport_size({"width": width, "height": 740})
    Playground(tab, demo, view="article").listen("Unbroken" * 20 + " and a long text." * 300)
    expect(tab.locator("tts-player")).to_be_in_viewport()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
