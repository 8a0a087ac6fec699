"""<tts-player> as a reader meets it: their place, their clicks, their scrolling and their language."""

import re
import uuid

import pytest

from tests.browser.article import Article, create_reading, ferry_lines, paragraphs_of
from tests.browser.tabs import ChromiumTab
from tests.support.processes import wait_until
from tests.support.readings import create, hear

SENTENCE_TOP = "[...CSS.highlights.get('tts-sentence')][0].getBoundingClientRect().top"


@pytest.fixture
def article(tab, site):
    return Article(ChromiumTab(tab), site)


def remembered_sentence(article):
    article.reload("?remember")
    article.until("player.duration")
    article.use("play")
    return article.evaluate(f"player.sentences[{article.until('events.sentence')[0]}].text")


def test_a_seek_while_paused_outlasts_a_reload(article):
    article.publish(ferry_lines(200))
    article.play_and_pause()
    article.use("bar", 0.5)
    sought = article.evaluate("highlighted()")
    assert remembered_sentence(article) == sought != ferry_lines(1)[0]


def test_a_place_that_an_earlier_release_kept_is_used(article):
    reading = article.publish(ferry_lines(9))
    article.evaluate(f"localStorage['tts-player'] = JSON.stringify({{ places: [['{reading['id']}', 5]] }})")
    assert remembered_sentence(article) == ferry_lines(9)[5]


@pytest.mark.parametrize("way", ["End", "PageUp", "the bar's end", "forward", "lock screen"])
def test_a_move_to_the_end_keeps_a_place_near_it(article, way):
    texts = ferry_lines(15)
    article.publish(texts)
    article.use("play")
    article.until_state("speaking")
    article.evaluate("(part('bar').focus(), part('bar').onchange = () => player.pause())")
    if way == "the bar's end":
        article.use("bar", 0.999)
    elif way == "forward":
        article.evaluate("(Array.from({ length: 40 }, () => part('forward').click()), player.pause())")
    elif way == "lock screen":
        article.evaluate("(actions.seekto({ seekTime: player.duration }), player.pause())")
    else:
        article.evaluate("void addEventListener('keydown', ({ key }) => key === 'PageUp' && player.pause())")
        article.tab.press(way)
    assert article.evaluate("[player.state, highlighted(), events.ended]") == ["paused", texts[-1], []]
    assert remembered_sentence(article) == texts[-1]


def test_selecting_a_word_and_letting_it_go_moves_nothing(article, tab):
    article.publish(ferry_lines(30))
    article.play_and_pause()
    place, word = article.evaluate("player.currentTime"), {"x": 50, "y": 8}
    tab.locator("p").nth(5).dblclick(position=word)
    assert tab.evaluate("String(getSelection())").strip() == "ferry"
    tab.locator("p").nth(7).click(position=word)
    tab.evaluate("new Promise((resolve) => setTimeout(resolve, 600))")  # fires after any click's own timer
    assert article.evaluate("[player.state, player.currentTime]") == ["paused", pytest.approx(place, abs=0.05)]
    tab.locator("p").nth(7).click(position=word)
    article.until("events.sentence.includes(21)")


def test_a_click_in_another_player_s_article_plays_that(article, service, tab):
    first, second = ferry_lines(30), [line.replace("ferry", "barge") for line in ferry_lines(30)]
    urls = [create_reading(service, text=" ".join(texts))["url"] for texts in (first, second)]
    other = f"<tts-player id=other src={urls[1]} for=tale></tts-player><article id=tale>{paragraphs_of(second)}"
    article.show(urls[0], f"{paragraphs_of(first)}</article>{other}")
    article.until("player.duration && other.duration")
    article.use("play")
    article.until_state("speaking")
    for name, playing, resting, text in ("tale", "other", "player", "barge"), ("story", "player", "other", "ferry"):
        article.evaluate("void (highlights.length = 0)")
        tab.locator(f"#{name} p").nth(2).click(position={"x": 50, "y": 8})
        article.until(f"{playing}.state === 'speaking' && {resting}.state === 'idle'")
        assert f"The {text} leaves pier 6 for the island at nine." in article.evaluate("highlights")


def test_small_controls_stay_in_view_and_the_page_is_never_scrolled(article, tab):
    article.publish(ferry_lines(600))
    show, pause = (tab.locator(f"[part=dock-{name}]") for name in ("show", "play"))
    article.use("play")
    article.until_state("speaking")
    assert not tab.locator("[part=dock]").is_visible()

    article.use("bar", 0.6)
    article.until("events.sentence.filter((index) => index > 300).length > 1")
    assert (tab.evaluate("scrollY"), pause.is_visible()) == (0, False)
    show.press("Enter")
    assert 0 < tab.evaluate(SENTENCE_TOP) < tab.viewport_size["height"]
    scrolled = tab.evaluate("scrollY")
    pause.click()
    assert tab.evaluate("[player.state, scrollY]") == ["paused", scrolled]

    tab.route("**/v1/listen/**", lambda route: route.fulfill(status=404, json={"code": "not_found"}))
    article.evaluate("(player.currentTime = player.duration * 0.9, player.play())")
    article.until_state("error")
    assert "no longer available" in tab.locator("[part=dock-status]:visible").text_content()
    tab.get_by_role("button", name="Stop").click()
    assert (tab.evaluate("player.state"), tab.locator("[part=dock]").is_visible()) == ("idle", False)


def test_the_way_to_the_sentence_leads_into_a_box_that_scrolls(article, tab):
    article.publish(ferry_lines(300))
    article.evaluate("void Object.assign(story.style, { height: '200px', overflow: 'auto' })")
    article.play_and_pause()
    article.use("bar", 0.1)
    tab.get_by_role("button", name="Show the current sentence").click()
    assert 0 < tab.evaluate(f"{SENTENCE_TOP} - story.getBoundingClientRect().top") < 200
    assert tab.evaluate("[part('dock').hidden, player.shadowRoot.activeElement === part('play')]") == [True, True]


def test_the_lock_screen_steps_by_sentence_and_not_by_seconds(article):
    article.publish(ferry_lines(9))
    article.use("play")
    article.until_state("speaking")
    handled = article.evaluate("Object.keys(actions).filter((name) => actions[name])")
    assert sorted(handled) == ["nexttrack", "pause", "play", "previoustrack", "seekto", "stop"]


def test_its_words_follow_the_nearest_lang_and_attributes_win(article, tab):
    loaded = []
    tab.on("request", lambda request: loaded.extend(re.findall(r"/languages/(\w\w|zh-hant)\.js", request.url)))
    article.publish(ferry_lines(2))
    assert loaded == ["en"]
    for change, words in [
        ("document.documentElement.lang = 'es-MX'", "Escuchar este artículo"),
        ("document.body.lang = 'zh_TW'", "收聽本文"),
        ("player.lang = 'tlh'", "Listen to this article"),
        ("(player.lang = 'DE', player.setAttribute('label-idle', 'Los'))", "Los"),
    ]:
        article.evaluate(change)
        article.until(f"part('label').textContent === '{words}'")
    tab.get_by_role("button", name="Abspielen").wait_for()


@pytest.mark.parametrize(
    ("lang", "refusal", "message"),
    [
        ("en", {"budget": "app", "period": "month"}, r"This month's .* It returns on (March 1|1 March)\."),
        ("en", {"budget": "listener", "period": "day"}, r"You have reached today's limit .* at \d+:\d\d"),
        ("es", {"budget": "subject", "period": "month"}, r"Se ha agotado .* mes\. Se renueva el 1 de marzo\."),
    ],
)
def test_a_spent_budget_says_whose_and_until_when(article, tab, lang, refusal, message):
    article.publish(ferry_lines(2))
    body = {"code": "quota_exceeded", "renews_at": 1_803_902_400, **refusal}
    tab.route(re.compile("/sentences/|/audio.mp3"), lambda route: route.fulfill(status=402, json=body))
    article.evaluate(f"document.body.lang = '{lang}'")
    article.use("play")
    wait_until(lambda: re.match(message, article.text_of("status")), 30)


def test_a_play_and_a_finish_are_reported_once_with_no_cookie(article, service, tab):
    reports = []
    tab.context.add_cookies([{"name": "reader", "value": "1", "url": service.url}])
    tab.on("request", lambda request: request.url.endswith("/reports") and reports.append(request))
    reading = article.publish(ferry_lines(2))
    article.play_and_pause()
    article.use("play")
    article.until("events.ended.length")

    def counts():
        summary = service.request("GET", f"/v1/readings/{reading['id']}").json()
        return summary["plays"], summary["finishes"]

    wait_until(lambda: counts() == (1, 1), 30)
    assert [request.header_value("cookie") for request in reports] == [None, None]


def named(service, name, texts):
    return create(service, name=name, text=" ".join(texts))


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_listener_never_hears_two_texts_spliced(article, service, is_stored):
    name, old = uuid.uuid4().hex, ferry_lines(200)
    new = ["A correction comes first.", *old]
    reading = named(service, name, old)
    if is_stored:
        hear(reading, "?download&from=150&to=153")
    article.show(reading["url"], paragraphs_of(old))
    article.until("player.duration")
    article.play_and_pause()
    named(service, name, new)
    article.evaluate("(events.sentence.length = 0, Array.from({ length: 151 }, () => player.forward()), player.play())")
    article.until_state("error")
    assert article.evaluate("[events.error, events.sentence]") == [["replaced"], []]
    assert "has been updated" in article.text_of("status")

    sought = article.evaluate("highlighted()")
    article.use("play")
    assert new[article.until("events.sentence")[0]] == sought


def test_a_text_that_was_replaced_before_play_is_simply_played(article, service):
    name = uuid.uuid4().hex
    article.show(named(service, name, [f"Kim was convicted in case {name[:6]}."])["url"])
    article.until("player.duration")
    named(service, name, ["Kim was cleared."])
    article.use("play")
    article.until("events.ended.length")
    assert article.evaluate("[player.sentences[0].text, events.error]") == ["Kim was cleared.", []]


def test_a_kept_place_follows_its_sentence_into_a_new_text_or_is_dropped(article, service):
    name, texts = uuid.uuid4().hex, ferry_lines(9)
    article.show(named(service, name, texts)["url"])
    for new, expected in (texts[2:], texts[5]), (texts[:5] + texts[6:], texts[0]):
        named(service, name, texts)
        article.reload()
        article.until("player.duration")
        article.evaluate("Array.from({ length: 5 }, () => player.forward())")
        named(service, name, new)
        assert remembered_sentence(article) == expected
