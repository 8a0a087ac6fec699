import asyncio
from concurrent.futures import ThreadPoolExecutor

from tests.browser.website import PAGES
from tests.support.processes import wait_until


def result_of(coroutine):
    """Runs it on another thread, because Playwright has this one's event loop."""
    with ThreadPoolExecutor() as threads:
        return threads.submit(asyncio.run, coroutine).result()


def until(page, expression):
    """Waits for an expression to be true. Playwright's own way needs eval, which a strict CSP refuses."""
    return wait_until(lambda: page.evaluate(expression), 30)


def segments(page):
    return page.evaluate("segments.map(({ text }) => text)")


def sentences(page):
    return page.evaluate("events.sentence.map(({ text }) => text)")


def marked(page):
    """The text that is marked as the sentence, and as the word."""
    return page.evaluate("['tts-sentence', 'tts-word'].map((it) => [...(CSS.highlights.get(it) ?? [])].map(String))")


def record_marks(page):
    """Call it before the page loads."""
    page.add_init_script(path=PAGES / "marks.js")


def marks(page, name="tts-sentence"):
    """Each text that a highlight has had."""
    return page.evaluate("name => marks[name] ?? []", name)


def wait_for_mark(page, text, name="tts-sentence"):
    wait_until(lambda: any(text in mark for mark in marks(page, name)), 30)


def is_in_order(part, whole):
    """Whether `whole` has all of `part` in that order. A busy machine may draw no frame while a short word sounds."""
    rest = iter(whole)
    return all(item in rest for item in part)


def load(tab, url):
    tab.goto(url)
    until(tab, "document.body.textContent.includes('Loaded')")


def on_a_click(tab, expression):
    """What an expression gives when a click runs it."""
    tab.evaluate(f"void addEventListener('click', () => (window.outcome = {expression}), {{ once: true }})")
    tab.click_at(300, 300)
    return tab.evaluate("outcome")
