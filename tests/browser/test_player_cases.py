"""<tts-player> when things fail or change. None of this depends on the browser, so it runs in Chromium."""

import re

import pytest

from tests.browser.article import CSP, PAST_A_BUDGET, Article, create_reading, ferry_lines, paragraphs_of, spoken
from tests.browser.tabs import ChromiumTab
from tests.browser.waiting import marked, until
from tests.support.processes import wait_until
from tests.support.readings import feed, listing


@pytest.fixture
def article(tab, site):
    return Article(ChromiumTab(tab), site)


def test_it_follows_an_answer_that_is_still_being_written(article, service):
    first, second = ferry_lines(2)
    reading = create_reading(service, open=True)
    article.show(reading["url"])
    article.use("play")
    article.until_state("loading")
    article.evaluate(f"story.textContent = '{first}'")
    feed(service, reading, text=f"{first}\n\nThe")
    article.until("events.sentence.length && player.state === 'loading'")
    article.evaluate(f"story.textContent = '{first} {second}'")
    feed(service, reading, text=second.removeprefix("The"), done=True)
    article.until("events.ended.length")
    assert article.evaluate("highlights") == [first, second]


def test_the_lock_screen_has_the_title_and_the_controls(article):
    article.publish(ferry_lines(40), title="The <b>last</b> ferry")
    article.use("play")
    article.until_state("speaking")
    assert (
        article.evaluate("navigator.mediaSession.metadata.title") == article.text_of("label") == "The <b>last</b> ferry"
    )
    article.evaluate("actions.pause()")
    assert article.evaluate("[player.state, audio.paused, navigator.mediaSession.playbackState]") == [
        "paused",
        True,
        "paused",
    ]
    article.evaluate(
        "(actions.seekto({ seekTime: 0 }), actions.nexttrack(), actions.nexttrack(), actions.previoustrack())"
    )
    assert article.evaluate("highlighted()") == ferry_lines(2)[1]
    article.evaluate("actions.play()")
    article.until("player.state === 'speaking' && !audio.paused")
    article.evaluate("audio.pause()")  # as when headphones are pulled out
    article.until_state("paused")
    article.evaluate("player.remove()")
    assert article.evaluate("[navigator.mediaSession.metadata, actions.play, highlighted()]") == [None, None, ""]


def test_a_new_src_or_another_player_stops_it(article, service):
    article.publish(ferry_lines(40))
    other = create_reading(service, text=" ".join(ferry_lines(40)))
    article.use("play")
    article.until_state("speaking")
    article.evaluate("document.body.append(player)")
    assert article.evaluate("player.state") != "idle"
    article.evaluate(f"player.src = '{other['url']}'")
    article.until("player.duration")
    assert (article.evaluate("[player.state, audio.paused, highlighted()]"), spoken(other)) == (["idle", True, ""], [])

    article.evaluate("player.play()")
    article.until_state("speaking")
    article.evaluate("document.body.appendChild(window.twin = player.cloneNode()).play()")
    article.until("twin.state === 'speaking'")
    assert article.evaluate("[player.state, audio.paused]") == ["idle", True]


def test_skipping_through_pays_only_for_where_it_stops(article):
    reading = article.publish(ferry_lines(300))
    article.use("play")
    article.until_state("speaking")
    article.evaluate("[0.3, 0.5, 0.9].forEach((share) => (player.currentTime = share * player.duration))")
    article.until("events.sentence.at(-1) > 260")
    assert not [index for index in spoken(reading) if 50 < index < 260]


def test_audio_that_was_evicted_since_the_page_loaded_is_not_played_as_a_stream(article, service, tab):
    reading = create_reading(service, text=" ".join(ferry_lines(200)))
    stale = listing(reading) | {"sentences": [{"text": text, "seconds": 1} for text in ferry_lines(200)]}
    tab.route(reading["url"], lambda route: route.fulfill(json=stale), times=1)
    article.show(reading["url"])
    article.until("player.duration === 200")
    article.use("play")
    article.until("player.state === 'speaking' && audio.currentSrc.includes('to=') && isFinite(audio.duration)")
    assert article.evaluate("events.error") == []


def test_play_at_the_end_starts_again(article):
    article.publish(ferry_lines(2))
    article.evaluate("(player.currentTime = player.duration, player.play())")
    assert article.until("events.sentence")[0] == 0


def test_an_empty_reading_says_so(article, service):
    reading = create_reading(service, open=True)
    feed(service, reading, done=True)
    article.show(reading["url"])
    article.use("play")
    article.until_state("error")
    assert article.text_of("status") == "There is nothing to read aloud."


def test_the_highlight_survives_a_page_that_is_drawn_again(article):
    texts = ferry_lines(9)
    article.publish(texts)
    article.use("play")
    article.until_state("speaking")
    body = "<h1>A headline</h1><p hidden>" + texts[2] + paragraphs_of(texts).replace("ferry", "<i>fer</i>ry")
    article.evaluate(f"story.outerHTML = '<article id=story>{body}</article>'")
    article.until("events.sentence.includes(2)")
    assert article.evaluate("highlights")[:3] == texts[:3]
    assert article.evaluate("[...CSS.highlights.get('tts-sentence')][0].getClientRects().length") > 0


def test_the_sound_waits_for_no_marks_and_a_page_loads_no_code_for_tickets(site, service, tab):
    held, loaded, texts = [], [], ferry_lines(2)
    tab.on("request", lambda request: loaded.append(request.url))
    tab.route("**/marking/marker.js", lambda route: held.append(route))
    site.csp, url = CSP.format(service.url), create_reading(service, text=" ".join(texts))["url"]
    site.html = f"""<script type=module src={service.url}/static/element.js></script>
        <tts-player id=player src={url} for=story></tts-player><p id=story>{" ".join(texts)}"""
    tab.goto(site.url)
    tab.evaluate("addEventListener('tts-sentence', () => player.pause()), player.play()")
    until(tab, "player.state === 'paused'")
    wait_until(lambda: tab.title() or held, 30)[0].continue_()
    wait_until(lambda: marked(tab)[0] == texts[:1], 30)
    assert not [url for url in loaded if "/speaker.js" in url]


def test_with_no_click_it_asks_for_one(article, site, service, tab):
    # Any script that the driver runs counts as a click, so this waits without one.
    reading = create_reading(service, text=" ".join(ferry_lines(3)))
    article.show(reading["url"])
    fresh = tab.context.new_page()
    fresh.goto(f"{site.url}/?uninvited")
    wait_until(lambda: "/settings?blocked" in site.paths, 30)
    assert fresh.get_by_role("status").text_content() == "Press play to allow sound."
    fresh.get_by_role("button", name="Play").click()
    wait_until(lambda: "/settings?speaking" in site.paths, 30)


@pytest.mark.parametrize("when", ["before loading", "before play", "while playing"])
def test_an_ended_link_says_so(article, service, when):
    reading = create_reading(service, text=" ".join(ferry_lines(200)))
    if when != "before loading":
        article.show(reading["url"])
        article.until("player.duration")
    if when == "while playing":
        article.use("play")
        article.until_state("speaking")
    service.request("DELETE", f"/v1/readings/{reading['id']}").raise_for_status()
    if when == "before loading":
        article.show(reading["url"])
    else:
        article.evaluate("(player.currentTime = player.duration / 2, player.play())")
    article.until_state("error")
    assert article.evaluate("events.error") == ["not_found"]
    assert "no longer available" in article.text_of("status")


def test_the_audio_url_as_src_is_refused_and_costs_nothing(article, service, tab):
    reading = create_reading(service, text="One is here.")
    article.show(reading["audio_url"], attributes="label-error='Geht nicht.'")
    article.until_state("error")
    assert (article.text_of("status"), spoken(reading)) == ("Geht nicht.", [])
    assert any("not the `url` of a reading" in line.text for line in tab.console_messages())


def test_a_for_that_names_nothing_is_logged_and_the_reading_plays(article, tab):
    article.publish(ferry_lines(1))
    article.evaluate("story.remove()")
    article.use("play")
    article.until("events.ended.length")
    assert sum("names no element" in line.text for line in tab.console_messages()) == 1


def test_audio_that_the_browser_can_t_load_is_an_error_and_play_tries_again(article, tab):
    article.publish(ferry_lines(2))
    tab.route("**/audio.mp3*", lambda route: route.abort())
    article.use("play")
    article.until_state("error")
    assert article.evaluate("events.error") == ["playback_failed"]
    tab.unroute("**/audio.mp3*")
    article.use("play")
    article.until("events.ended.length")
    assert article.evaluate("events.sentence") == [0, 1]


def test_a_spent_budget_is_shown_after_all_that_was_paid_for_is_heard(article):
    reading = article.publish(PAST_A_BUDGET, daily_chars=100)
    article.use("play")
    article.until_state("error")
    assert article.evaluate("events.sentence") == spoken(reading) == [0, 1]
    assert article.evaluate("player.error.budget") == "subject"
    assert re.match(r"Today's listening allowance is used up. It returns at \d+:\d\d", article.text_of("status"))


def test_it_waits_out_a_service_that_is_away(article, tab):
    article.publish(ferry_lines(1))
    tab.route("**/sentences/*", lambda route: route.abort(), times=2)
    article.use("play")
    article.until("events.ended.length")
    assert article.evaluate("[events.sentence, events.error]") == [[0], []]


def test_every_control_is_named_and_fits(article, tab):
    article.publish(ferry_lines(2000), title="A very long title " * 10)
    article.evaluate("(player.currentTime = 3700, player.play(), player.pause())")
    assert article.text_of("time").startswith("1:01:")
    controls = [("button", "Play"), ("slider", "Position"), ("button", "Previous sentence"), ("combobox", "Speed")]
    for width in (320, 440, 900):
        tab.set_viewport_size({"width": width, "height": 600})
        for role, name in controls:
            box = tab.get_by_role(role, name=name).bounding_box()
            assert min(box["width"], box["height"]) >= 24
            assert box["x"] + box["width"] <= width
        time, back = (article.evaluate(f"part('{name}').getBoundingClientRect().toJSON()") for name in ("time", "back"))
        assert time["right"] <= back["left"] or time["top"] >= back["bottom"] - 1
        assert article.evaluate("document.documentElement.scrollWidth") == width
