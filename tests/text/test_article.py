"""Only the article: furniture, selectors, and the limits of a whole page."""

import pytest

from tests.text.reading import assert_heard, heard
from ticketsvc.errors import Code, Refusal
from ticketsvc.text.script import INPUT_CHARS, PAGE_CHARS, sentences_of

LINKS = '<a href="/a">Ten mills to visit</a> <a href="/b">Five ponds</a>'
FURNITURE = [
    '<div class="share-buttons"><span>Facebook</span></div><aside aria-label="Related stories">Ten mills</aside>',
    f"<nav>You are here: {LINKS}</nav>",
    '<ol class="breadcrumb"><li><a href="/">Home</a><li>News</ol>',
    '<div class="sharedaddy"><h3>Share this:</h3><ul><li><a href="#">Facebook</a></ul></div>',
    '<div class="post-share"><span>Share this story</span><button>Copy</button></div>',
    f'<div class="Acme_shareTools__x1">{LINKS}</div>',
    '<div id="ad-slot-2">Buy a kettle today.</div>',
    "<p><small>ADVERTISEMENT</small></p>",
    '<section class="related-posts"><h2>More</h2><article><h3><a href="/a">Ten mills</a></h3>We saw them.</section>',
    '<p class="related">Related: <a href="/a">Ten mills</a></p>',
    '<div class="newsletter"><h2>Stay in touch</h2><p>Get it weekly.</p><form><input type="email"></form></div>',
    '<div class="cookie-banner"><p>We use cookies.</p><button>Fine</button></div>',
    f"<aside><h2>Archive</h2>{LINKS}</aside>",
    f"<header>{LINKS}</header>",
    "<footer>© 2025 The Mill. All rights reserved.</footer>",
    f'<div class="comments-area">{"<p>What a fine article this is.</p>" * 100}</div>',
    '<p id="breadcrumbs"><a href="/">Home</a> » The mill reopens at last</p>',
    f'<ol itemtype="https://schema.org/BreadcrumbList"><li>{LINKS}</ol>',
    '<div class="rank-math-breadcrumb"><a href="/">Home</a> - The mill reopens at last</div>',
    f'<div class="ShareBar_root__x1"><span>Share this article</span>{LINKS}</div>',
    f'<section aria-label="Related articles"><h2>More</h2>{LINKS}</section>',
    '<p class="button-wrapper"><a href="/subscribe">Subscribe now</a></p>',
    '<aside><h2>Never miss a post</h2><p>Join 5,000 readers.</p><form><input type="email"></form></aside>',
    '<div id="cookie-law-info-bar">We use cookies. <a>Accept</a></div>',
    "<div>スポンサーリンク</div>",
    '<a class="skip-link" href="#main">Skip to content</a>',
    f"<h3>You might also like</h3><ul><li>{LINKS}</ul>",
    '<div><h2>Join our newsletter</h2><p>Get it weekly.</p><input type="email"></div>',
    '<p><b>Read more:</b> <a href="/a">Ten mills</a></p>',
    '<div><a href="/">Home</a> › <a href="/n">News</a></div>',
    '<ul><li><a href="https://a.example/sharer?u=1">Post it</a></ul>',
]
CONTENT = [
    '<aside class="warning"><a href="/a">Wear</a> <a href="/b">gloves</a></aside>',
    '<aside>Wear <a href="/g">gloves</a></aside>',
    '<p class="shareholders">Wear gloves</p>',
    '<div class="market-share has-ads no-sidebar">Wear <a href="/g">gloves</a></div>',
    '<div class="social">Wear gloves</div>',
    '<div class="newsletter"><p>Wear <a href="/g">gloves</a></p></div>',
    '<section id="pagination">Wear <a href="/g">gloves</a></section>',
    '<form id="aspnetForm"><input type="hidden"><p>Wear gloves</p></form>',
    "<form><input><h1>Wear gloves</h1></form>",
    '<div class="ad"><main>Wear gloves</main></div>',
    '<header><h2><a href="/a">Wear</a></h2><a href="/b">gloves</a></header>',
    '<blockquote><footer><a href="/a">Wear</a> <a href="/b">gloves</a></footer></blockquote>',
    "<footer>Wear gloves</footer>",
    "<nav data-tts-read>Wear gloves</nav>",
    '<span class="ad">Wear gloves</span>',
    '<div class="plan popular"><p>Wear gloves</p><button>Buy</button></div>',
    '<div class="subscription"><p>Wear gloves</p><button>Copy</button></div>',
    '<body><h2>Wear</h2><ul><li><a href="/a"><img></a><a href="/b">gloves</a></ul>',
    '<body><div><h1><a href="/a">Wear</a></h1><a href="/b">gloves</a></div>',
    '<body><a name="top"><div><p>Wear <a href="/a"><img></a></p><a href="/b"></a>gloves</div>',
]
PAGE = (
    '<p>Menu.</p><div id="story"><h1>Mill</h1><p>It turns.</p><p class="promo">Buy now.</p></div>'
    "<nav hidden>Next: <b>Ponds</b></nav>"
)


async def texts_of(html, **options):
    return [sentence.text for sentence in await sentences_of(html, "html", **options)]


@pytest.mark.parametrize("html", FURNITURE, ids=lambda html: html[:30])
def test_furniture_is_left_out(html):
    assert_heard(f"<article><p>Before.</p>{html}<p>After.</p></article>", "Before.¦After.", "html")


@pytest.mark.parametrize("html", CONTENT, ids=lambda html: html[:30])
def test_what_may_be_content_is_read(html):
    assert " ".join(heard([html], "html")) == "Wear gloves"


def test_a_sentence_with_links_in_it_is_no_list_of_links():
    html = '<section class="related"><p>Both <a href="/a">Smith</a> and <a href="/b">Lee</a> saw it.</p></section>'
    assert_heard(html, "Both Smith and Lee saw it.", "html")


def test_advertisement_may_be_a_cell_or_an_item():
    html = "<table><tr><td><p>Advertisement</p><td>500</table><ul><li><p>Advertisement</p></ul>"
    assert_heard(html, "Advertisement, 500¦Advertisement", "html")


def test_only_a_page_s_own_footer_is_left_out():
    assert_heard("<body><article><footer>Amended.</footer></article><footer>Call us.</footer>", "Amended.", "html")


def test_blocks_of_links_around_a_page_s_article_are_left_out():
    html = f"<body><div>{LINKS}</div><main><div>{LINKS}</div></main><ul><li>{LINKS}</ul>"
    assert_heard(html, "Ten mills to visit Five ponds", "html")


def test_a_caption_that_is_followed_by_prose_is_read():
    assert_heard("<h2>Follow us</h2><p>We walk north.</p>", "Follow us¦We walk north.", "html")


def test_a_menu_that_is_never_closed_neither_hides_nor_holds_up_the_article():
    assert len(heard(["<nav><a>Home</a>" + "<p>The wheel turns again.</p>" * 100], "html", end=False)) == 101


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        ({"select": "#story", "skip": ".promo"}, ["Mill", "It turns."]),
        ({"skip": "body > p, h1"}, ["It turns.", "Buy now."]),
        ({"select": "nav, .promo, div:has(h1), h1"}, ["Mill", "It turns.", "Buy now.", "Next: Ponds"]),
        ({"select": " ", "skip": ".none"}, ["Menu.", "Mill", "It turns.", "Buy now."]),
    ],
)
async def test_selectors_say_what_is_read(selectors, expected):
    assert await texts_of(PAGE, **selectors) == expected


@pytest.mark.parametrize(
    ("markup", "selectors", "message"),
    [
        ("html", {"select": "#stroy"}, "select matches nothing"),
        ("html", {"skip": "p >"}, "skip is not a valid CSS selector"),
        ("markdown", {"select": "p"}, 'need markup to be "html"'),
    ],
)
async def test_a_selector_that_cannot_be_meant_is_refused(markup, selectors, message):
    with pytest.raises(Refusal, match=message) as refusal:
        await sentences_of(PAGE, markup, **selectors)
    assert refusal.value.code == Code.INVALID_REQUEST


async def test_selecting_is_stopped_when_it_takes_too_long(monkeypatch):
    monkeypatch.setattr("ticketsvc.text.html.selectors.SELECTING_SECONDS", 0.3)
    with pytest.raises(Refusal, match="simpler selectors") as refusal:
        await texts_of("<div>" * 300_000, select="p", most_spoken=1000)
    assert refusal.value.code == Code.LIMIT_EXCEEDED


async def test_a_page_is_limited_by_what_is_spoken():
    page = f'<p data-state="{"x" * 10_000}">It turns.</p>' * 100
    assert len(page) > INPUT_CHARS
    assert len(await texts_of(page, most_spoken=900)) == 100
    with pytest.raises(Refusal, match="more than 899 characters to speak"):
        await texts_of(page, most_spoken=899)
    with pytest.raises(Refusal, match="longer than 5,000,000"):
        await texts_of(" " * (PAGE_CHARS + 1), most_spoken=900)
