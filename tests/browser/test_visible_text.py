"""What <tts-speak> takes to be visible, and what the service then says for it."""

import pytest

from tests.browser.waiting import result_of
from ticketsvc.text.html import furniture
from ticketsvc.text.script import sentences_of

STYLES = """<style>
    .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
    .cap { float: left; font-size: 3em }
    .box { display: inline-block }
    .row { display: flex }
    .over { position: absolute }
    .gone { display: none }
</style>"""
HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"


def shadow(inside, outside=""):
    return f"<x-a><template shadowrootmode=open>{inside}</template>{outside}</x-a>"


CASES = {
    "blocks": (
        "<h2>Title</h2>one <b>bo</b>ld\n *word*<ul><li>milk<li>eggs</ul>",
        "Title | one bold *word* | milk | eggs",
    ),
    "markup as text": ("<p>Type &lt;p hidden&gt; or &amp;amp; there.", "Type <p hidden> or &amp; there."),
    "lines that a style keeps": ("<p style='white-space: pre-line'>Roses\nViolets", "Roses | Violets"),
    "a block by style": ("<span style='display: block'>Up</span><b style='display: flex'>Down</b>", "Up | Down"),
    "inline by style": ("to<div style='display: inline'>geth</div><p style='display: contents'>er", "together"),
    "inline blocks": ("See <a class=box>Art</a><a class=box>Law</a>.", "See Art Law."),
    "a floated drop cap": ("<p><span class=cap>“S</span>now fell.”", "“Snow fell.”"),
    "a boxed drop cap": ("<p><b class=box>S</b><i>now</i> fell.", "Snow fell."),
    "a drop cap with a twin": (
        "<p><span aria-hidden=true><b class=cap>S</b>now</span><span class=unseen>Snow</span> fell.",
        "Snow fell.",
    ),
    "an animated heading": (
        "<h1 aria-label='Hi you'><b aria-hidden=true><b class=box>H</b><b class=box>i</b></b> "
        "<b aria-hidden=true class=box>you</b></h1>",
        "Hi you",
    ),
    "an icon": ("<p>Go <i aria-hidden=true>arrow_back</i><span class=unseen>left</span>home.", "Go home."),
    "slots": (
        shadow(
            "<p><slot name=a></slot> <slot>Unused</slot> <slot name=c>three.</slot></p>",
            "two<i slot=a>One</i><i slot=z>Stray</i>",
        ),
        "One two three.",
    ),
    "a slot in a slot": (shadow(shadow("In <slot></slot>", "<slot></slot>"), "deep."), "In deep."),
    "fallbacks": (
        "A<canvas>No canvas</canvas><audio controls>No audio</audio><iframe>No frames</iframe><progress>7</progress>"
        "<noscript>No script</noscript><svg><text>Axis</text></svg> cat.",
        "A cat.",
    ),
    "controls and code": ("Run it.<pre>code()</pre><button>Copy</button><p data-tts-skip>Advert", "Run it."),
    "closed panels": (
        "<details><summary>More</summary>Folded</details><details open><summary>Less</summary>Shown</details>"
        "<div style='height: 0; padding: 9px; overflow: hidden'>Flat</div><dialog>Shut</dialog>"
        "<div style='display: grid; grid-template-rows: 0fr'><div style='overflow: hidden'>Grid</div></div>"
        "<div style='content-visibility: hidden'>Skipped</div><div popover>Tip</div>",
        "More | Less | Shown",
    ),
    "for screen readers": (
        "Read<span class=unseen> one</span><span style='position: absolute; left: -9999px'> two</span>"
        "<span style='font-size: 0'>three</span> this.",
        "Read this.",
    ),
    "a tooltip": ("An <b>ion<span style='position: absolute; opacity: 0'>Charged</span></b> moves.", "An ion moves."),
    "visibility": ("<p style='visibility: hidden'>No <b style='visibility: visible'>Yes</b>", "Yes"),
    "seen, though it may not look so": (
        "<p style='opacity: 0'>Fades in</p><p style='height: 0'>Overflows</p><p class=sr-only>Unhidden</p>"
        "<p style='height: 9px; overflow: auto'>Scrolls</p><p hidden style='display: block'>Overridden</p>"
        "<div style='margin-top: 9999px; content-visibility: auto'><p style='overflow: hidden'>Far down</p></div>",
        "Fades in | Overflows | Unhidden | Scrolls | Overridden | Far down",
    ),
    "an accordion": (
        "<h3><button aria-expanded=true>Why?</button></h3>So.<button aria-expanded=false aria-haspopup>Menu</button>",
        "Why? | So.",
    ),
    "an icon font": ("Go <i class='big material-symbols-outlined'>arrow_back</i> home.", "Go home."),
    "a link with an icon": (
        "See <a style='display: inline-flex'><span>the map</span><svg></svg></a> first.",
        "See the map first.",
    ),
    "rows": (
        "<p class=row>Up to <b>5</b> users</p><div class=row><div>Left</div><p>Right",
        "Up to 5 users | Left | Right",
    ),
    "a column": ("<p class=row style='flex-direction: column'><b>Top</b><b>Foot</b>", "Top | Foot"),
    "an ornament": ("It is <b><svg class=over></svg>very<i class=over></i></b> good.", "It is very good."),
    "a changed price": (
        "Now <del>$20</del> <ins>$15</ins>, or <b style='text-decoration: line-through'>$9</b> $7.",
        "Now $15, or $7.",
    ),
    "numbered or not": (
        "<ol start=3><li>Mix<li value=7>Bake</ol><ol style='list-style: none'><li>Plain</ol>",
        "3. Mix | 7. Bake | Plain",
    ),
    "ticks": (
        "<table><tr><td>Vegan<td><i class='fa fa-check' aria-hidden=true></i></table>"
        "<ul><li><input type=checkbox disabled checked> Shop</ul>",
        "Vegan, yes | Done: Shop",
    ),
    "a poem": (
        "<pre class='big wp-block-verse'>Roses are red\nViolets are blue</pre>",
        "Roses are red | Violets are blue",
    ),
    "furniture": (
        "<nav class=breadcrumbs><a href=/>Home</a> / <a href=/blog>Blog</a></nav><h1>Bread</h1>"
        "<div class='row share-buttons'><a href=/x>Share on X</a><button>Copy</button></div><p>It takes a day."
        "<div class=ad-slot>Advertisement</div><aside class=warning>The oven is hot.</aside>"
        "<section class=related><h2>Related posts</h2><ul><li><a href=/a>Cake</a><li><a href=/b>Buns</a></ul></section>"
        "<form class=newsletter><p>Get our emails.</p><input type=email value=ann><button>Join</button></form>",
        "Bread | It takes a day. | The oven is hot.",
    ),
    "boxes at punctuation": ("(<b class=box>Ann</b>'s <b class=box>50</b>%)", "(Ann's 50%)"),
    "a short box": ("<b class=box>Go</b>home", "Go home"),
    "other drop caps": ("<p><b class=cap>1</b>984 came.<p><b class=cap>Once</b> it did.", "1984 came. | Once it did."),
    "a box for each letter": ("".join(f"<span class=box>{letter}</span>" for letter in "Yes") + " sir", "Yes sir"),
    "raised by a style": (
        "It is 3<span style='position: relative; top: -0.5em; font-size: 75%'>2</span>, "
        "3<span style='vertical-align: 0.5em; font-size: 75%'>2</span>, "
        "3<span class=box style='vertical-align: super'>2</span> or 3<span style='vertical-align: 1px'>2</span>.",
        "It is 3 squared, 3 squared, 3 squared or 32.",
    ),
    "a book's footnote": ("In 1871<a epub:type=noteref href=notes.html>1</a> it fell.", "In 1871 it fell."),
    "put away": (
        "Here.<p style='text-indent: -9999px'>Indented</p><p class=over style='clip-path: circle(0)'>Clipped</p>"
        "<p class=over style='transform: scaleY(0)'>Shrunk</p><p style='max-height: 0; opacity: 0'>Faded</p>"
        "<p class=over style='margin-left: -9999px; width: 9em'>Pushed</p>"
        "<p style='position: fixed; left: 0; translate: -100%'>Drawer</p>",
        "Here.",
    ),
    "a box that padding shapes": (
        "<div style='position: relative; height: 0; padding-top: 50%; overflow: hidden'>"
        "<p class=over style='top: 0'>Slide</div>",
        "Slide",
    ),
    "a table by roles": (
        "<div role=table><div role=row class=row><b role=cell>Tea</b><div role=cell>Hot</div></div>"
        "<div role=row><p role=cell>Ice<p role=cell>Cold</div></div>",
        "Tea, Hot | Ice, Cold",
    ),
    "ruby": ("<ruby>漢<rp>(<rt>kan<rp>)</ruby>字", "漢字"),
    "a footnote": ("Built in 1871<sup><a href='/story#fn1'>1</a></sup> of stone.", "Built in 1871 of stone."),
    "a heading's anchor": ("<h2>Use <a class='big headerlink' href=#use>¶</a></h2>", "Use"),
    "exponents": (
        "It is 3<sup class=box>2</sup> or 3<span style='vertical-align: super'>2</span>.",
        "It is 3 squared or 3 squared.",
    ),
    "a labelled formula": (f"Take <math aria-label='a half'>{HALF}</math> of it.", "Take a half of it."),
    "a drawn formula": (
        f"Take <span class=katex><span class=unseen><math alttext=half>{HALF}</math></span>"
        "<span aria-hidden=true>21</span></span> of it.",
        "Take half of it.",
    ),
    "a pictured formula": (
        "Take <b><i class=gone><math alttext=half></math></i><img aria-hidden=true alt=half></b> of it.",
        "Take half of it.",
    ),
    "a hidden formula": ("Go<span class=gone><math alttext=half></math></span> on.", "Go on."),
    "a table": ("<table><tr><td>Tea<td class=gone>Id<td>Hot<tr><td>Ice<td>Cold</table>", "Tea, Hot | Ice, Cold"),
    "icons that a font draws": (
        "<p>Go <i class=material-icons>home</i> now.<table><tr><td>Rye<td><i class=material-icons aria-hidden=true>"
        "close</i></table>",
        "Go now. | Rye, no",
    ),
    "merged cells, which no column's name fits": (
        "<table><tr><th>Plan<th>Free<th>Pro<th>Team<tr><td colspan=2>Seats<td><td>Ten</table>",
        "Plan, Free, Pro, Team | Seats, Ten",
    ),
}


@pytest.fixture(scope="module")
def blank(chromium, service):
    with chromium.new_page() as page:
        page.goto(f"{service.url}/healthz")
        yield page


def reduced(page, function, html):
    script = """async ([name, html]) => {
        const reduce = await import("/static/element/reduce.js");
        const { visibleTree } = await import("/static/element/visible.js");
        document.body.setHTMLUnsafe(html);
        return reduce[name](visibleTree(document.getElementById("article")));
    }"""
    return page.evaluate(script, [function, STYLES + html])


def said(page, html):
    sentences = result_of(sentences_of(reduced(page, "visibleHtml", html), "html"))
    return " | ".join(line for sentence in sentences for line in sentence.text.split("\n"))


@pytest.mark.parametrize(("html", "expected"), CASES.values(), ids=CASES)
def test_what_is_said(blank, html, expected):
    assert said(blank, f"<div id=article>{html}</div>") == expected


def test_an_article_that_is_named_is_read_even_if_it_is_hidden(blank):
    assert (
        said(blank, "<div id=article hidden><p style='overflow: hidden'>Summary<p hidden>Not this</div>") == "Summary"
    )


def test_the_words_that_are_added_follow_the_page_s_language(blank):
    script = """async () => {
        const { inputOf } = await import("/static/element/attributes.js");
        document.body.innerHTML = "<div lang=es-MX><p id=article>Vegano: ✅</p><b id=speak for=article></b></div>";
        return inputOf(document.getElementById("speak")).text;
    }"""
    assert [each.text for each in result_of(sentences_of(blank.evaluate(script), "html"))] == ["Vegano: sí"]


def test_markdown_keeps_its_lines_and_skips_hidden_text(blank):
    html = "<div id=article># Hi\n\n- one<span class=gone> secret</span>\n- two<pre>**three**</pre></div>"
    assert reduced(blank, "visibleSource", html) == "# Hi\n\n- one\n- two\n**three**\n"


def test_the_service_gets_every_name_by_which_it_tells_furniture(blank):
    names = " ".join([*furniture._BY_WORD, *furniture._BY_NAME, *furniture._BODY_CLASSES])
    assert names in reduced(blank, "visibleHtml", f"<div id=article><div class='hidden {names}'>Text</div></div>")


def test_addresses_and_styling_stay_in_the_page(blank):
    html = "<p id=article><a class='mt-2 bold' href='/doc?token=7' data-id=9>Link</a><img src='data:,7'></p>"
    assert reduced(blank, "visibleHtml", html) == '<a href="">Link</a><img></img>'
