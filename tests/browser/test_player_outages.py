"""<tts-player> while the service restarts or hangs."""

import os
import signal

import pytest

from tests.browser.article import Article, ferry_lines
from tests.browser.tabs import ChromiumTab
from tests.browser.website import Site
from tests.support.processes import Service
from tests.support.readings import hear

AWAY = "The speech service isn't answering. Trying again…"
# The page's clock runs ahead, and no timer is touched.
SKIP = "((now) => void (performance.now = () => now() + {} * 1000))(performance.now.bind(performance))"


@pytest.fixture(scope="module")
def fragile(tmp_path_factory, provider):
    with Service(tmp_path_factory.mktemp("fragile"), provider) as it:
        yield it


@pytest.fixture
def article(tab, fragile):
    with Site(fragile) as site:
        yield Article(ChromiumTab(tab), site)
    if fragile.process.poll() is not None:
        fragile.start()


def until_status(article, text):
    article.until(f'part("status").textContent === "{text}"')


def test_playback_returns_by_itself_after_a_long_restart(article, fragile):
    article.publish(ferry_lines(200))
    article.use("play")
    article.until_state("speaking")
    fragile.kill()
    article.evaluate("(events.sentence.length = 0, player.currentTime = player.duration / 2)")
    until_status(article, AWAY)
    assert article.evaluate("[player.state, events.error]") == ["loading", []]
    place = ferry_lines(200).index(article.evaluate("highlighted()"))

    article.evaluate(SKIP.format(60))
    article.until("events.error.length")
    assert article.evaluate("[events.error, part('status').textContent]") == [["connection_failed"], AWAY]
    fragile.start()
    assert article.until("events.sentence.length > 1 && events.sentence")[:2] == [place, place + 1]
    assert article.text_of("status") == ""


def test_it_gives_up_in_the_end_and_blames_the_connection_only_if_that_is_down(article, fragile, tab):
    article.publish(ferry_lines(2))
    tab.context.set_offline(True)
    article.use("play")
    until_status(article, "You are offline. Check your connection.")
    fragile.kill()
    tab.context.set_offline(False)
    until_status(article, AWAY)
    article.evaluate(SKIP.format(200))
    until_status(article, "This can't be read aloud right now. Try again later.")


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_hung_service_is_noticed(article, fragile, is_stored):
    reading = article.publish(ferry_lines(2))
    if is_stored:
        hear(reading, "?download")
        article.reload()
        article.until("player.duration")
    article.evaluate("void (timeout = AbortSignal.timeout.bind(AbortSignal))")
    article.evaluate("void (AbortSignal.timeout = (ms) => timeout(ms / 10))")
    os.kill(fragile.process.pid, signal.SIGSTOP)
    try:
        article.use("play")
        until_status(article, AWAY)
        article.evaluate("void (AbortSignal.timeout = timeout)")
    finally:
        os.kill(fragile.process.pid, signal.SIGCONT)
    article.until("events.ended.length")
    assert article.evaluate("events.sentence") == [0, 1]
