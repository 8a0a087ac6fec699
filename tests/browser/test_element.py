"""<tts-speak>, loaded from another origin under a strict CSP."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.element import LONG, begin_to_listen, button, listen_to_the_end, tag
from tests.browser.scripted import FINISH, USAGE, audio, error, scripted_relay, segment, words
from tests.browser.sound import noise
from tests.browser.waiting import marked, until
from tests.support.processes import wait_until


def test_it_reads_what_a_reader_sees(show, site, tab):
    tab.context.add_cookies([{"name": "login", "value": "ann", "url": site.url}])
    page = show(f"""<article id=article>{tag()}<h1>Title</h1><p>one <b>bo</b>ld
        *word*<span hidden>hidden</span><span aria-hidden=true>icon</span></p><pre><code>code()</code></pre>
        <ul><li>milk<li>eggs</ul><details><summary>More</summary>folded</details><p data-tts-skip>Advert</article>""")
    seen = listen_to_the_end(page)
    assert seen["sentence"] == ["Title", "one bold *word*", "milk", "eggs", "More"]
    assert {"loading", "speaking"} <= set(seen["state"])
    until(page, "secondsOfSound > 0.2")
    assert site.ticket_requests[0]["Cookie"] == "login=ann"


def test_markdown_in_a_text_box(show):
    page = show(f"<textarea id=article># Hi **you**</textarea>{tag('for=article markdown')}")
    assert listen_to_the_end(page)["sentence"] == ["Hi you"]


def test_a_text_attribute_suits_a_bound_ticket(show, site):
    site.claims["text"] = " Just  this. "
    seen = listen_to_the_end(show(tag("text=' Just  this. '")))
    assert (seen["sentence"], seen["error"]) == (["Just this."], [])


def test_the_keyboard_does_everything(show):
    page = show(tag() + LONG)
    for key, name, state in [("Tab", "Listen", "idle"), ("Enter", "Pause", "speaking"), ("Space", "Resume", "paused")]:
        page.keyboard.press(key)
        expect(button(page, name)).to_be_focused()
        expect(page.locator("tts-speak")).to_have_attribute("state", state)
    page.keyboard.press("Tab")
    expect(button(page, "Stop")).to_be_focused()
    page.keyboard.press("Enter")
    expect(button(page, "Listen")).to_be_focused()
    page.keyboard.press("Enter")
    expect(button(page, "Pause")).to_be_visible()
    page.keyboard.press("Escape")
    expect(button(page, "Stop")).to_be_hidden()


def test_one_speaks_at_a_time_and_a_removed_one_stops(show):
    page = show(tag() + tag() + LONG)
    first, second = page.locator("tts-speak").all()
    for element in (first, second):
        button(element, "Listen").click()
        expect(element).to_have_attribute("state", "speaking")
    expect(first).to_have_attribute("state", "idle")
    page.evaluate("(window.removed = document.querySelector('[state=speaking]')).remove()")
    until(page, "removed.state === 'idle'")
    assert page.evaluate("seen.state.at(-1)") == "idle"


def test_a_failure_is_announced_and_the_button_works_again(show, site):
    site.ticket_reply = {"code": "quota_exceeded", "message": "Spent."}
    page = show(tag("text=Hi label-error='Geht nicht'"))
    assert listen_to_the_end(page)["error"] == ["quota_exceeded"]
    expect(page.get_by_role("status")).to_have_text("Geht nicht")
    site.ticket_reply = None
    assert listen_to_the_end(page)["sentence"] == ["Hi"]
    expect(page.get_by_role("status")).to_be_empty()


def test_a_spent_budget_says_when_it_returns_and_listen_goes_on_from_there(show, site):
    site.claims = {"subject": "spends-it-all", "daily_chars": 12}
    page = show(f"{tag()}<p id=article>Covered. Not covered.")
    assert listen_to_the_end(page)["sentence"] == ["Covered."]
    expect(page.get_by_role("status")).to_have_text(re.compile(r"allowance is used\. It returns at \d+:\d\d"))
    page.locator("tts-speak").evaluate("it => it.setAttribute('label-spent', 'Ab {time} wieder.')")
    expect(page.get_by_role("status")).to_have_text(re.compile(r"^Ab \d+:\d\d.* wieder\.$"))
    site.claims = {}
    assert listen_to_the_end(page)["sentence"] == ["Covered.", "Not covered."]


def test_nothing_to_read_is_said(show):
    page = show(f"{tag()}<div id=article><p hidden>Hidden</p><pre><code>code()</code></pre></div>")
    assert listen_to_the_end(page)["error"] == ["empty"]
    expect(page.get_by_role("status")).to_have_text("There is nothing here to read aloud.")


def test_a_ticket_that_was_taken_for_other_text_is_not_used(show, site):
    site.claims["text"] = "Old."
    page = show(tag("text=Old."))
    with page.expect_response("**/tts-ticket"):
        button(page, "Listen").focus()
    site.claims["text"] = "New."
    page.locator("tts-speak").evaluate("it => it.setAttribute('text', 'New.')")
    assert listen_to_the_end(page)["sentence"] == ["New."]


@pytest.mark.parametrize("change", ["it.getTicket = () => ({ code: 'unauthorized' })", "it.stop()"])
def test_a_ticket_that_was_taken_before_a_logout_is_not_used(show, site, change):
    page = show(tag("text=Hi"))
    with page.expect_response("**/tts-ticket"):
        button(page, "Listen").focus()
    site.ticket_reply = {"code": "unauthorized", "message": "Log in."}
    page.locator("tts-speak").evaluate(f"it => void ({change})")
    assert listen_to_the_end(page)["error"] == ["unauthorized"]


def test_its_buttons_keep_their_names_without_labels(show, site):
    site.csp += "; style-src 'unsafe-inline'"
    page = show("<style>#a::part(label) { display: none }</style>" + tag("id=a") + tag("label-idle=''"))
    expect(button(page, "Listen")).to_have_count(2)


def test_it_follows_the_page_s_language_and_names_a_spent_month(show, site):
    site.ticket_reply = {"code": "quota_exceeded", "budget": "subject", "period": "month", "renews_at": 1_900_000_000}
    page = show(tag("text=Hi"))
    listen_to_the_end(page)
    expect(page.get_by_role("status")).to_have_text(re.compile(r"^This month's .* It returns on March 1\d\.$"))
    page.evaluate("document.documentElement.lang = 'es-MX'")
    expect(button(page, "Escuchar")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("de marzo")


def test_it_says_why_it_waits_for_a_restart(show, site):
    page = show(tag("text=Hi"))
    with scripted_relay(site, [error("restarting", True)]):
        button(page, "Listen").click()
        expect(page.get_by_role("status")).to_contain_text("Trying again")
        button(page, "Stop").click()
    expect(page.get_by_role("status")).to_be_empty()


def test_it_marks_its_article_and_reports_words(show, site):
    page = show(f"{tag()}<p id=article>One <b>bo</b>ld word. Two.</p>")
    announced = segment("One bold word. Two.", "One bold word.", "Two.")
    events = [announced, words(announced, 0, 0.05, 50, 51), audio(noise(60 * 8000, 1)), USAGE, FINISH]
    with scripted_relay(site, events, rate=8000):
        begin_to_listen(page)
        wait_until(lambda: marked(page) == [["One bold word."], ["bold"]], 30)
    assert page.evaluate("seen.word") == ["One", "bold"]
    button(page, "Stop").click()
    assert marked(page) == [[], []]


def test_select_and_skip_choose_what_is_read(show):
    article = "<div id=article><h1>Title</h1><p>By Ann<nav>Kept <i class=x>not</i> menu</nav><p class=x>No</div>"
    page = show(tag("for=article select='h1, nav' skip=.x") + article)
    assert listen_to_the_end(page)["sentence"] == ["Title", "Kept menu"]
    for wrong in ("h2", "h1 >> ["):
        page.locator("tts-speak").evaluate("(it, wrong) => it.setAttribute('select', wrong)", wrong)
        assert "the select attribute" in listen_to_the_end(page)["error"][-1]


def test_a_double_click_is_one_click(show, site):
    page = show(tag() + LONG)
    button(page, "Listen").dblclick()
    expect(button(page, "Pause")).to_be_visible()
    assert "paused" not in page.evaluate("seen.state")


@pytest.mark.parametrize("approach", ["hover", "focus"])
def test_coming_near_opens_the_session_that_the_click_uses(show, site, approach):
    page = show(tag("text=Hi csrf-token=abc"))
    getattr(button(page, "Listen"), approach)()
    wait_until(lambda: page.evaluate("true") and site.ticket_requests, 30)
    assert listen_to_the_end(page)["sentence"] == ["Hi"]
    [headers] = site.ticket_requests
    assert (headers["X-CSRFToken"], headers["X-CSRF-Token"]) == ("abc", "abc")


def test_a_wrong_attribute_is_named_in_the_console(show, tab):
    lines = []
    tab.on("console", lambda line: lines.append(line.text))
    page = show(tag("text=Hi"))
    element = page.locator("tts-speak")
    for name, value in {"speed": "fast", "request": "{latency}", "voice": "", "ticket-url": ""}.items():
        script = """async (it, [name, value]) => {
            const wrong = it.cloneNode();
            wrong.setAttribute(name, value);
            document.body.append(wrong);
            await wrong.speak();
            wrong.remove();
        }"""
        element.evaluate(script, [name, value])
        assert f"{name} attribute" in lines[-1]
    element.evaluate("it => { it.removeAttribute('text'); it.setAttribute('for', 'nothing'); }")
    assert listen_to_the_end(page)["error"][-1] == "<tts-speak>: the for attribute names no element."


def test_code_that_does_not_come_is_an_error_at_a_press(show, tab):
    tab.route("**/element/speech.js", lambda route: route.abort())
    page = show(tag("text=Hi"))
    assert listen_to_the_end(page)["error"] == ["connection_failed"]


def test_a_press_waits_for_code_that_is_late(show, tab):
    held = []
    tab.route("**/element/speech.js", lambda route: held.append(route))
    page = show(tag("text=Hi"))
    button(page, "Listen").click()
    expect(button(page, "Loading…")).to_be_visible()
    wait_until(lambda: page.evaluate("true") and held, 30)[0].continue_()
    until(page, "seen.state.at(-1) === 'idle'")
    assert page.evaluate("seen.sentence") == ["Hi"]


def test_its_parts_can_be_styled(show, site):
    site.csp += "; style-src 'unsafe-inline'"
    styles = "tts-speak[state=idle]::part(button) { color: rgb(1, 2, 3) } tts-speak::part(stop) { display: flex }"
    page = show(f"<style>{styles}</style>{tag()}")
    expect(button(page, "Listen")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("[part=stop]")).to_be_hidden()
