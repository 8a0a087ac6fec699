"""Marks in a real page."""

import pytest

from tests.browser.article import Article, create_reading
from tests.browser.tabs import ChromiumTab

QUOTED = "We will never close the old pier."
RECIPE = f"""<h2>Bread</h2>
<ol><li>Mix the flour and the water in a large bowl.<li id=salt>Add salt.</ol>
<table><tr><td>Rye<td>85%<td>❌<tr><td>No oats<td>5%<td>✅</table>
<p>A café of 40 m² can serve it.</p>
<aside id=pull>{QUOTED}</aside>
<p>It rained. Nobody came.<p>{QUOTED}<p>The end."""
SHOWN = [
    *("Bread", "Mix the flour and the water in a large bowl.", "Add salt.", "Rye85%❌", "No oats5%✅"),
    *("A café of 40 m² can serve it.", "It rained.", "Nobody came.", QUOTED, "The end."),
]


@pytest.fixture
def article(tab, site, service):
    it = Article(ChromiumTab(tab), site)
    it.show(
        create_reading(service, text=RECIPE.replace(f"<aside id=pull>{QUOTED}</aside>", ""), markup="html")["url"],
        RECIPE,
    )
    it.until("player.duration")
    return it


@pytest.mark.parametrize("field", ["written", "text"])  # a reading that 0.2.0 stored has only the second
def test_lists_tables_units_and_pull_quotes(article, field):
    marks = article.evaluate(f"""(() => {{
        const marker = new Marker(() => story, player.sentences.map((it) => ({{ written: it.{field} }})));
        return player.sentences.map((_, index) => {{
            marker.mark(index);
            return [highlighted(), marker.ranges[0].intersectsNode(pull)];
        }});
    }})()""")
    assert marks == [[text, False] for text in SHOWN]


def test_a_click_on_a_short_item_plays_it(article, tab):
    article.evaluate("(player.play(), player.pause())")
    tab.locator("#salt").click(position={"x": 10, "y": 8})
    assert article.until("highlights")[0] == "Add salt."


def test_marks_stay_while_an_answer_is_drawn_afresh_at_each_token(article):
    marks = article.evaluate("""(async () => {
        const marks = [];
        new Marker(() => story, [{ written: "Yes." }, { written: "It is 😀 very warm today." }]).mark(1, [8, 12]);
        for (const html of ["Yes.", "Yes. It is 😀 **very", "Yes. It is 😀 <b>very</b> warm today. Yes, it is."]) {
            story.innerHTML = `<p>${html}</p>`;
            await null;
            marks.push([highlighted(), highlighted("word")]);
        }
        return marks;
    })()""")
    assert marks == [["", ""], ["It is 😀 **very", "very"], ["It is 😀 very warm today.", "very"]]


def test_markers_share_a_page_and_reach_into_shadow_roots(article):
    marks = article.evaluate("""(() => {
        pull.innerHTML = "One is <span></span>.";
        pull.lastElementChild.attachShadow({ mode: "open" }).append("here");
        const first = new Marker(() => pull, [{ written: "One is here." }]);
        first.mark(0);
        new Marker(() => salt, [{ written: "Add salt." }]).mark(0);
        const both = highlighted();
        first.clear();
        return [both, highlighted()];
    })()""")
    assert marks == ["One is |here|.|Add salt.", "Add salt."]


def test_a_formula_is_marked_where_it_is_drawn(article):
    mathml = "<math><mi>π</mi><msup><mi>r</mi><mn>2</mn></msup><annotation>\\\\pi r^2</annotation></math>"
    drawn = "<i id=drawn aria-hidden=true>πr2</i>"
    marks = article.evaluate(f"""(() => {{
        story.innerHTML = "The area is <span class=katex><span hidden>{mathml}</span>{drawn}</span>";
        new Marker(() => story, [{{ written: "The area is π r^2" }}]).mark(0, [12, 17]);
        return ["tts-sentence", "tts-word"].map((name) => [...CSS.highlights.get(name)][0].intersectsNode(drawn));
    }})()""")
    assert marks == [True, True]
