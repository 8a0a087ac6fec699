"""A page with an article and its <tts-player>, in any browser."""

import html
import itertools
import uuid

from tests.browser.waiting import until
from tests.support.readings import create, listing

CSP = "default-src 'none'; script-src 'self' {0}; connect-src 'self' {0}; media-src {0}"


def ferry_lines(count):
    """Each takes about a second to say."""
    return [f"The ferry leaves pier {number} for the island at nine." for number in range(count)]


# A budget of 100 characters covers the first two, and the third in no order in which they may be asked for.
PAST_A_BUDGET = [*ferry_lines(2), "The last ferry of all leaves the pier for the island at midnight."]


def create_reading(service, **fields):
    """It has a subject of its own, so it shares no audio with another test's."""
    return create(service, subject=uuid.uuid4().hex, **fields)


def spoken(reading):
    """The indexes of the sentences that have been paid for."""
    listed = listing(reading)["sentences"]
    return [index for index, sentence in enumerate(listed) if sentence["seconds"] is not None]


def paragraphs_of(texts):
    words = iter(map(html.escape, texts))
    return "".join(f"<p>{' '.join(three)}</p>" for three in iter(lambda: list(itertools.islice(words, 3)), []))


class Article:
    """The page has the globals of pages/article.js."""

    def __init__(self, tab, site):
        self.tab, self.site = tab, site
        self.evaluate = tab.evaluate

    def publish(self, texts, **fields):
        body = paragraphs_of(texts)
        reading = create_reading(self.site.service, text=body, markup="html", **fields)
        self.show(reading["url"], body)
        self.until("player.duration")
        return reading

    def show(self, url, body="", attributes="", query=""):
        self.site.csp = CSP.format(self.site.service.url)
        self.site.html = f"""<script type=module src=/article.js></script>
            <tts-player src="{url}" for=story {attributes}></tts-player><article id=story>{body}</article>"""
        self.reload(query)

    def reload(self, query=""):
        self.tab.goto(f"{self.site.url}/{query}")
        self.until("window.isReady")

    def until(self, expression):
        return until(self.tab, expression)

    def until_state(self, state):
        self.until(f"player.state === '{state}'")

    def click(self, element, across=0.5):
        """`element` is an expression."""
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        self.tab.click_at(box["left"] + box["width"] * across, box["top"] + box["height"] / 2)

    def use(self, part, across=0.5):
        self.click(f"part('{part}')", across)

    def play_and_pause(self):
        """The page pauses by itself, since a short reading may be over before a driver's click comes."""
        self.evaluate("void addEventListener('tts-sentence', () => player.pause(), { once: true })")
        self.use("play")
        self.until_state("paused")

    def text_of(self, part):
        return self.evaluate(f"part('{part}').textContent")
