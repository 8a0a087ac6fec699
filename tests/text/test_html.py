import pytest

from tests.text.reading import assert_heard, read

STRUCTURE = [
    ("Now <del>20</del><ins>10</ins> or <s>$5</s>$4.", "Now 10 or $4."),
    ('<h3><button aria-expanded="true">Why?</button></h3><p>Because.', "Why?¦Because."),
    (
        "<!DOCTYPE html><html><head><title>T</title></head><h1>One</h1>two<p>Three\n  Four<br>Five",
        "One¦two¦Three Four¦Five",
    ),
    ("<ul><li>milk<li hidden>no<li>eggs</ul><p hidden>no<p>yes", "milk¦eggs¦yes"),
    (
        "<p>a < b, AT&T &amp; caf&eacute; ex&shy;tra **x** <![if x]>y<!-- <p>no -->.",
        "a < b, AT&T & café extra **x** y.",
    ),
    ("<table><tr><th>Name<th>Age<tr><td><p>Ann</p></td> <td></td><td>31</td></tr></table>", "Name, Age¦Ann, 31"),
    ("<table><tr><td><h2>Title</h2><p>text</p></td></tr></table>", "Title¦text"),
    ('<p><span style="float:left;display:block">W</span>inter <b>ca</b>me.', "Winter came."),
    ('<a style="display:inline-block">Physics</a><a style="display: inline-block">Optics</a>', "Physics Optics"),
    ('<span style="display:inline-block">W</span>inter, <a style="display:inline-block">snow</a>.', "Winter, snow."),
    (
        "<details><summary>More</summary>No<p>No</details><details open><summary>Less</summary>Yes</details>",
        "More¦Less¦Yes",
    ),
    ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字", "漢字"),
    ('<p title="a > b">Use <code>x[1] $a^2$</code> at https://a.example/x 🎉.', "Use x[1] $a^2$ at a.example."),
    (
        '<x-a><template shadowrootmode="open"><p>In</p><slot></slot></template>Light</x-a><template>No</template>',
        "In¦Light",
    ),
]
UNSEEN = [
    "<span hidden>No</span>",
    '<div hidden="until-found"><div>No</div>No</div>',
    '<i aria-hidden="true">No</i>',
    '<span style="DISPLAY: none !important">No</span>',
    '<span style="visibility:hidden">No</span>',
    '<span style="max-height:0;overflow:hidden">No</span>',
    '<span style="position:absolute;clip:rect(0, 0, 0, 0)">No</span>',
    '<span style="position:absolute;left:-9999px">No</span>',
    '<span class="x sr-only">No</span>',
    "<span data-tts-skip>No</span>",
    "<script>if (a<b) say('</p>')</script>",
    "<style>p{}</style><noscript><p>No</noscript>",
    "<video><source src=x>No</video><canvas>No</canvas><iframe>No</iframe>",
    "<svg><title>No</title><path/><text>No</text></svg><svg/>",
    "<button>No</button><select><option>No</select><textarea>No</textarea><input value=No>",
    "<span hidden><details><summary>No</summary></details></span>",
    "<dialog>No</dialog>",
    '<i class="material-icons">home</i>',
    '<a epub:type="noteref" href="notes.html">1</a><a href="#r">[4]</a>',
    '<img alt="No" src="x">',
]
MARKS = [
    ("1<sup>1</sup>/<sub>2</sub> or 2<sup>3</sup>⁄4, 2<sup>3</sup>/4", "1 1/2 or 2 3⁄4, 2 cubed/4"),
    ("Le n<sup>o</sup> 5 à 19<sup>,99</sup> € ou 5<sup>€</sup>", "Le nº 5 à 19,99 € ou 5 €"),
    ("Shown<sup>1,</sup><sup>2</sup> twice<sup>3</sup><sup>,</sup><sup>4</sup><sup>,5</sup>.", "Shown twice."),
    ("log<sub>2</sub>8 of C<sub>6</sub>H<sub>6</sub> is <sup>1</sup>⁄<sub>2</sub>", "log2 8 of C6H6 is 1⁄2"),
    ('In 1932<sup><a href="#n1">1</a></sup> it stood<sup class="reference">[a]</sup>.', "In 1932 it stood."),
    (
        'In 1932<sup>1</sup> it fell.<sup>2,3</sup> Then 5<a href="#x"><sup>4</sup></a> rose <a href="#fn5">5</a>.',
        "In 1932 it fell.¦Then 5 rose.",
    ),
    (
        "10<sup>6</sup> of 5 m<sup>2</sup>, e<sup><i>x</i></sup>",
        "10 to the power of 6 of 5 m squared, e to the power of x",
    ),
    (
        "The 1<sup>st</sup> H<sub>2</sub>O at $19<sup>99</sup>, <sup>14</sup>C, 10<sub>2</sub>",
        "The 1st H2O at $19.99, 14C, 10 2",
    ),
    (
        '<h2>Setup <a href="#s">#</a></h2><h2><a class="header-anchor" href="#u">Use</a></h2>'
        '<h2>Go<a href="#g">¶</a></h2>',
        "Setup¦Use¦Go",
    ),
    ('See step <a href="#step-2">2</a> and <a href="#x">the notes</a>.', "See step 2 and the notes."),
    (
        "A<sup>word that is never closed, and goes on for much longer than any mark would.<p>Next",
        "Aword that is never closed, and goes on for much longer than any mark would.¦Next",
    ),
    (
        '<p><span aria-hidden="true"><span class="cap">W</span>inter</span><span class="sr-only">Winter</span> came.',
        "Winter came.",
    ),
]
SQUARE = "<msup><mi>x</mi><mn>2</mn></msup>"
FORMULAS = [
    '<math alttext="x squared"><mi>no</mi></math>',
    f"<math>\n  {SQUARE}\n</math>",
    f'<span class="katex"><span class="katex-mathml"><math><semantics>{SQUARE}<annotation>x^2</annotation></semantics>'
    '</math></span><span class="katex-html" aria-hidden="true">x2</span></span>',
    f'<mjx-container><mjx-math aria-hidden="true">x2</mjx-math>'
    f"<mjx-assistive-mml><math>{SQUARE}</math></mjx-container>",
    f'<span><nobr aria-hidden="true">x2</nobr><math>{SQUARE}</math></span><script type="math/tex">x^2</script>',
    '<script type="math/tex; mode=display">x^2</script>',
    f'<span style="display: none;"><math alttext="x^2">{SQUARE}</math></span>'
    '<img class="mwe-math-fallback-image-inline" aria-hidden="true" alt="{\\displaystyle x^{2}}">',
    '<math alttext="{\\displaystyle x^{2}}"></math><img class="mwe-math-fallback" aria-hidden="true" alt="x^2">',
    f'<span class="sr-only"><math>{SQUARE}</math></span><span aria-hidden="true">x2</span>',
    f'<math class="sr-only">{SQUARE}</math><span aria-hidden="true">x2</span>',
    '<span role="math" aria-label="x squared">x2</span>',
    '<img class="latex" alt="x^2">',
    '<span class="math">\\(x^2\\)</span>',
]


@pytest.mark.parametrize(("html", "expected"), [*STRUCTURE, *MARKS], ids=lambda text: text[:30])
def test_what_is_heard(html, expected):
    assert_heard(html, expected, "html")


@pytest.mark.parametrize("html", UNSEEN)
def test_what_is_not_seen_as_text_is_not_heard(html):
    assert_heard(f"<div>Yes {html} and yes.</div>", "Yes and yes.", "html")


def test_a_code_listing_is_left_out():
    assert_heard("Run<pre><code>ls</code></pre>it", "Run¦it", "html")


@pytest.mark.parametrize("html", FORMULAS)
def test_a_formula_is_heard_once(html):
    assert_heard(f"<p>Take {html} or {html}.</p>", "Take x squared or x squared.", "html")


def test_offsets_point_into_the_markup():
    html = "<h1>Caf&eacute;</h1>\r\n<p>😀 It <b>is</b> open. Come in.</p>"
    assert [html[start:end] for _, start, end, *_ in read([html], "html")] == [
        "Caf&eacute;",
        "It <b>is</b> open.",
        "Come in.",
    ]


@pytest.mark.parametrize(("language", "row"), [("de-AT", "Export, nein, ja"), ("fi", "Export, ✗, ✓")])
def test_a_tables_ticks_are_heard_in_the_texts_language(language, row):
    assert_heard("<table><tr><td>Export<td>❌<td><b>✅</b></table><p>✅", row, "html", language=language)
