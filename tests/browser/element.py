"""A page with <tts-speak>, loaded from another origin under a strict CSP."""

from playwright.sync_api import expect

from tests.browser.waiting import until
from ticketsvc.protocol.limits import TEST_VOICE

LONG = "<p id=article>" + "Here is a sentence that lasts for a while. " * 200 + "</p>"


def tag(attributes="for=article"):
    return f"<tts-speak ticket-url=/tts-ticket voice={TEST_VOICE} {attributes}></tts-speak>"


def open_page(page, site, html):
    """`seen` gathers the gist of the events that reach the window."""
    site.html = f'<script type="module" src="{site.service.url}/static/element.js"></script>{html}'
    page.goto(site.url)
    page.evaluate("""() => {
        window.seen = { state: [], sentence: [], word: [], error: [] };
        for (const name in seen) {
            const gist = (detail) => detail.text ?? detail.code ?? detail.message ?? detail;
            addEventListener(`tts-${name}`, ({ detail }) => seen[name].push(gist(detail)));
        }
    }""")
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def begin_to_listen(page):
    button(page, "Listen").click()
    expect(button(page, "Pause")).to_be_visible()


def pause_at_sentence(page, number):
    """The page pauses by itself, since a short speech may be over before a driver's click comes."""
    watch = "(it, number) => addEventListener('tts-sentence', () => seen.sentence.length === number && it.click())"
    button(page, "Listen").evaluate(watch, number)
    button(page, "Listen").click()
    expect(button(page, "Resume")).to_be_visible()


def listen_to_the_end(page):
    page.evaluate("seen.state = []")
    button(page, "Listen").click()
    until(page, "['idle', 'error'].includes(seen.state.at(-1))")
    return page.evaluate("seen")
