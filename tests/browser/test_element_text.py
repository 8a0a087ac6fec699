"""What <tts-speak> does when the text that it reads changes."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.browser.element import LONG, button, listen_to_the_end, pause_at_sentence, tag
from tests.browser.scripted import audio, scripted_relay, segment
from tests.browser.sound import noise
from tests.browser.waiting import until

WORDS = "Here is a sentence that lasts for a while. " * 200
SLOT = "<x-a id=host><template shadowrootmode=open>{}<p id=article><slot></slot></p></template>{}</x-a>"
TABS = (
    "<style>:checked ~ .one, :not(:checked) + .one + .two { display: none }</style>"
    f"<div id=article><input type=checkbox id=other><p class=one>{WORDS}<p class=two>Another story.</div>"
)
STORY = " ".join(f"On the {day}th day the ferry left pier {day} at nine." for day in range(4, 12))
ASIDE = " ".join(f"Reader {number} says that {number} trains are better." for number in range(60))
GONE = {
    "beside many comments": (
        f"{tag()}<div id=article><p id=story>{STORY}</p><div class=comments>{ASIDE}</div></div>",
        "story.textContent = 'Another story.'",
    ),
    "in Chinese": (
        f"{tag()}<div id=article>张三 12:01 <span id=story>{'我们明天上午在公司门口见面' * 15}</span></div>",
        "story.textContent = '会议取消了'",
    ),
    "text attribute": (tag() + LONG, "document.querySelector('tts-speak').setAttribute('text', 'Other.')"),
    "for attribute": (tag() + LONG, "document.querySelector('tts-speak').setAttribute('for', 'other')"),
    "another element": (tag() + LONG, "article.outerHTML = '<p id=article>Another story.'"),
    "another text": (tag() + LONG, "article.firstChild.data = 'Another story.'"),
    "removed": (tag() + LONG, "article.remove()"),
    "removed with the button": (f"<div id=view>{tag()}{LONG}</div>", "view.remove()"),
    "shadow root": (
        f"{tag()}<div id=article><x-a id=host><template shadowrootmode=open>{WORDS}</template></x-a></div>",
        "host.shadowRoot.textContent = 'Another story.'",
    ),
    "text box": (f"{tag()}<textarea id=article>{WORDS}</textarea>", "article.value = 'Another story.'"),
    "one word in a text box": (
        f"{tag()}<input id=article value='No {WORDS}'>",
        "article.value = article.value.slice(3)",
    ),
    "the same template": (tag() + LONG, "article.textContent = article.textContent.replaceAll('Here', 'There')"),
    "slot": (SLOT.format(tag(), WORDS), "host.textContent = 'Another story.'"),
    "tab": (tag() + TABS, "other.checked = true"),
    "dialog": (f"<dialog id=view open>{tag()}{LONG}</dialog>", "view.close()"),
    "dialog with a text attribute": ("<dialog id=view open>" + tag(f"text='{WORDS}'"), "view.close()"),
    "hidden view": (f"{tag()}<div id=view>{LONG}</div>", "view.hidden = true"),
    "invisible view": (f"<div id=view>{tag()}{LONG}</div>", "view.style.visibility = 'hidden'"),
    "collapsed view": (f"<div id=view>{tag()}{LONG}</div>", "view.style = 'height: 0; overflow: hidden'"),
    "folded": (f"<details id=view open>{tag()}{LONG}</details>", "view.open = false"),
}
STAYS = {
    "a Chinese timestamp": ("<p id=article>我们明天在门口见<b id=time>刚刚</b>", "time.textContent = '1分钟前'"),
    "a digit": ("<p id=article>OK <b id=time>12:01</b>", "time.textContent = '12:02'"),
    "a timestamp": ("<p id=article>See you soon. <b id=time>just now</b>", "time.textContent = '1 minute ago'"),
    "a timestamp's unit": ("<p id=article>OK <b id=time>59 seconds ago</b>", "time.textContent = '1 minute ago'"),
    "counters": ("<p id=article>OK <b id=all>1 like, 999 views</b>", "all.textContent = '2 likes, 1,000 views'"),
    "marked up": (LONG, "article.innerHTML = article.innerHTML.replaceAll('sentence', '<a>sentence</a>')"),
    "added to": ("<p id=article>Hi.", "article.append(' And a great deal more than there was at first.')"),
    "drawn again": (LONG, "article.replaceWith(article.cloneNode(true))"),
    "hidden text": (f"<div id=article>Hi.<p id=away hidden>{WORDS}</div>", "away.remove()"),
    "hidden all along": ("<p id=article hidden>Hi.", "article.title = 'A summary'"),
    "a button that shows on hover": (LONG, "document.querySelector('tts-speak').hidden = true"),
}


@pytest.mark.parametrize(("html", "change"), GONE.values(), ids=GONE)
def test_it_stops_when_its_text_is_gone(show, site, html, change):
    site.csp += "; style-src 'unsafe-inline'"
    page = show(html)
    pause_at_sentence(page, 1)
    page.evaluate(f"void ({change})")
    until(page, "seen.state.at(-1) === 'idle'")


@pytest.mark.parametrize(
    ("html", "heard", "replacement"),
    [
        ("<p>Ann Lee, <b id=time>12:01</b><p id=message>See you soon.", "See you soon.", "See you later."),
        ("<p id=message>Yes<p>Sent by Ann Lee at <b id=time>12:01</b>", "Yes", "No"),
        ("Ann Lee <b id=time>12:01</b> <span id=message>On my way</span>", "Ann Lee 12:01 On my way", "Stuck"),
        ("张三丰 <b id=time>12:01</b> <span id=message>好的</span>", "张三丰 12:01 好的", "不行"),
    ],
)
def test_it_stops_when_a_few_words_are_replaced_beside_their_byline(show, site, html, heard, replacement):
    page = show(f"{tag()}<div id=article>{html}</div>")
    read = "async (it, url) => (await import(`${url}/static/element/attributes.js`)).inputOf(it).text"
    text = page.locator("tts-speak").evaluate(read, site.service.url)
    with scripted_relay(site, [segment(text, heard), audio(noise(8000, 1))], rate=8000):
        pause_at_sentence(page, 1)
        page.evaluate("text => (message.textContent = text, time.textContent = '12:02')", replacement)
        until(page, "seen.state.at(-1) === 'idle'")


def test_a_message_that_is_replaced_while_its_byline_is_heard_is_not_begun(show):
    page = show(f"{tag()}<div id=article><p>Sent by Ann Lee<p id=message>See you soon.</div>")
    page.evaluate("addEventListener('tts-sentence', () => (message.textContent = 'Not coming.'))")
    assert listen_to_the_end(page)["sentence"] == ["Sent by Ann Lee"]


@pytest.mark.parametrize(("html", "change"), STAYS.values(), ids=STAYS)
def test_it_goes_on_while_the_text_is_much_the_same(show, site, tab, html, change):
    tab.clock.install()
    page = show(tag() + html)
    all_of_it = {"event": "segment", "sentences": [{"text": "All of it.", "start": 0, "end": 100_000}]}
    with scripted_relay(site, [all_of_it, audio(noise(8000, 1))], rate=8000):
        pause_at_sentence(page, 1)
        page.evaluate(f"void ({change})")
        page.clock.run_for(3000)
        assert "idle" not in page.evaluate("seen.state")


def test_it_goes_on_when_what_it_does_not_read_changes(show, tab):
    tab.clock.install()
    page = show(f"{tag()}<div id=article><p>{STORY}</p><nav id=more>{ASIDE[:300]}</nav></div>")
    pause_at_sentence(page, 1)
    page.evaluate("more.remove()")
    page.clock.run_for(3000)
    assert page.evaluate("seen.state.at(-1)") == "paused"


def test_a_reload_keeps_the_place(show):
    story = "The ferry left at nine. It rained all day. Nobody minded. " + "We went on and " * 6 + "came home."
    html = f"{tag()}<p id=article>{story}"
    pause_at_sentence(page := show(html), 3)
    heard, rest = page.evaluate("seen.sentence"), listen_to_the_end(show(html))["sentence"]
    assert (rest[0] in heard[1:], story.endswith(" ".join(rest))) == (True, True)


def test_other_text_clears_an_error(show, site):
    site.ticket_reply = {"code": "unauthorized", "message": "Log in."}
    page = show(tag() + LONG)
    assert listen_to_the_end(page)["state"][-1] == "error"
    page.evaluate("article.textContent = 'Another story.'")
    expect(page.get_by_role("status")).to_be_empty()


def post(likes="12 likes", heard="This part is covered today.", rest="But this part has to wait until tomorrow."):
    return f"{tag()}<div id=article><p id=likes>{likes}<p>{heard}<p>{rest}</div>"


@pytest.fixture
def spent(show, site):
    """A page whose budget ran out before the last paragraph, and has been renewed."""
    site.claims = {"subject": uuid.uuid4().hex, "daily_chars": 40}
    page = show(post())
    assert listen_to_the_end(page)["sentence"] == ["12 likes", "This part is covered today."]
    site.claims = {}
    page.evaluate("seen.sentence = []")
    return page


def test_the_place_outlasts_a_counter(spent):
    spent.evaluate("likes.textContent = '1300 likes'")
    assert listen_to_the_end(spent)["sentence"] == ["But this part has to wait until tomorrow."]


def test_the_place_outlasts_a_reload_until_the_rest_is_heard_and_holds_no_text(spent, show):
    assert "covered" not in spent.evaluate("JSON.stringify(localStorage)")
    changed = post(likes="Ann and 13 likes")
    assert listen_to_the_end(show(changed))["sentence"] == ["But this part has to wait until tomorrow."]
    assert len(listen_to_the_end(show(changed))["sentence"]) == 3


def test_the_place_outlasts_other_furniture_and_is_not_another_texts(show, site):
    site.claims = {"subject": uuid.uuid4().hex, "daily_chars": 40}
    opening, rest = "This is the part that is covered today.", "But this part has to wait until tomorrow."
    page = f"{tag()}<div id=article><nav>{{}}</nav><p>{opening}<p>{{}}</div>"
    assert listen_to_the_end(show(page.format("Most read: rain, trains and football", rest)))["sentence"] == [opening]
    site.claims = {}
    assert listen_to_the_end(show(page.format("Home", "Another story.")))["sentence"] == [opening, "Another story."]
    assert listen_to_the_end(show(page.format("Home", rest)))["sentence"] == [rest]


def test_a_place_skips_nothing_that_was_not_heard(spent, show):
    assert len(listen_to_the_end(show(post(heard="Something else was written here instead.")))["sentence"]) == 3


def test_stop_forgets_the_place(spent, show):
    button(spent, "Listen").press("Escape")
    assert len(listen_to_the_end(show(post()))["sentence"]) == 3
