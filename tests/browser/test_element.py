"""<tts-speak>, loaded from another origin under a strict CSP."""

import pytest
from playwright.sync_api import expect

from tests.browser.waiting import until
from ticketsvc.protocol.limits import TEST_VOICE

LONG = "<p id=article>" + "Here is a sentence that lasts for a while. " * 20 + "</p>"


def tag(attributes="for=article"):
    return f"<tts-speak ticket-url=/tts-ticket voice={TEST_VOICE} {attributes}></tts-speak>"


@pytest.fixture
def show(metered, site):
    def show(html):
        site.html = f'<script type="module" src="{site.service.url}/static/element.js"></script>{html}'
        metered.goto(site.url)
        metered.evaluate("""() => {
            window.seen = { state: [], sentence: [], error: [] };
            for (const name in seen) {
                const gist = (detail) => detail.text ?? detail.code ?? detail.message ?? detail;
                addEventListener(`tts-${name}`, ({ detail }) => seen[name].push(gist(detail)));
            }
        }""")
        return metered

    return show


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def listen_to_the_end(page):
    button(page, "Listen").click()
    until(page, "['idle', 'error'].includes(seen.state.at(-1))")
    return page.evaluate("seen")


def test_it_reads_what_a_reader_sees(show, site, tab):
    tab.context.add_cookies([{"name": "login", "value": "ann", "url": site.url}])
    page = show(f"""<article id=article>{tag()}<h1>Title</h1><p>one <b>bo</b>ld
        *word*<span hidden>hidden</span><span aria-hidden=true>icon</span></p><pre>code()</pre>
        <ul><li>milk<li>eggs</ul><details><summary>More</summary>folded</details><p data-tts-skip>Advert</article>""")
    seen = listen_to_the_end(page)
    assert seen["sentence"] == ["Title", "one bold *word*", "milk", "eggs", "More"]
    assert {"loading", "speaking"} <= set(seen["state"])
    assert page.evaluate("secondsOfSound") > 0.2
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


def test_a_failure_is_announced_and_the_button_works_again(show, site):
    site.ticket_reply = {"code": "quota_exceeded", "message": "Spent."}
    page = show(tag("text=Hi label-error='Geht nicht'"))
    assert listen_to_the_end(page)["error"] == ["quota_exceeded"]
    expect(page.get_by_role("status")).to_have_text("Geht nicht")
    site.ticket_reply = None
    assert listen_to_the_end(page)["sentence"] == ["Hi"]
    expect(page.get_by_role("status")).to_be_empty()


def test_a_wrong_attribute_is_named(show):
    assert listen_to_the_end(show(tag("for=nothing")))["error"] == ["<tts-speak>: the for attribute names no element."]


def test_its_parts_can_be_styled(show, site):
    site.csp += "; style-src 'unsafe-inline'"
    page = show(f"<style>tts-speak[state=idle]::part(button) {{ color: rgb(1, 2, 3) }}</style>{tag()}")
    expect(button(page, "Listen")).to_have_css("color", "rgb(1, 2, 3)")
