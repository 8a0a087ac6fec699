"""speaker.listen(), which plays a reading with no element."""

import pytest

from tests.browser.article import PAST_A_BUDGET, create_reading, ferry_lines, spoken
from tests.browser.waiting import load, sentences, until
from tests.support.readings import feed


def start(tab, site, reading, before="0"):
    """Leaves the promise in `outcome`."""
    site.csp = "default-src 'none'; script-src http://127.0.0.1:*; connect-src http://127.0.0.1:*"
    load(tab, site.url)
    listen = f"speaker.listen('{reading['url']}').catch(({{ code }}) => code)"
    tab.evaluate(f"void ({before}, addEventListener('click', () => (window.outcome = {listen}), {{ once: true }}))")
    tab.click_at(300, 300)


def test_every_sentence_is_heard(any_tab, site, service):
    texts = ferry_lines(2)
    start(any_tab, site, create_reading(service, text=" ".join(texts)))
    assert any_tab.evaluate("outcome") == "finished"
    assert [" ".join(texts)[each["start"] : each["end"]] for each in any_tab.evaluate("events.sentence")] == texts
    loud = "tap.rendered().filter((sample) => Math.abs(sample) > 8).length / tap.contexts().at(-1).sampleRate"
    assert any_tab.evaluate(f"tap.settle().then(() => {loud})") == pytest.approx(0.02 * len("".join(texts)), rel=0.1)
    assert not site.ticket_requests


def test_it_needs_no_webcodecs(chromium_tab, site, service):
    start(chromium_tab, site, create_reading(service, text="One is here."), before="delete window.AudioDecoder")
    assert (chromium_tab.evaluate("outcome"), sentences(chromium_tab)) == ("finished", ["One is here."])


def test_it_follows_an_open_reading(chromium_tab, site, service):
    reading = create_reading(service, open=True, markup="markdown")
    start(chromium_tab, site, reading)
    feed(service, reading, text="It is **warm** today. Take").raise_for_status()
    until(chromium_tab, "events.sentence.length && speaker.state === 'loading'")
    feed(service, reading, text=" some water.", done=True).raise_for_status()
    assert chromium_tab.evaluate("outcome") == "finished"
    assert sentences(chromium_tab) == ["It is warm today.", "Take some water."]


def test_stopping_early_costs_little(chromium_tab, site, service):
    reading = create_reading(service, text=" ".join(ferry_lines(200)))
    start(chromium_tab, site, reading)
    until(chromium_tab, "events.sentence.length > 1")
    heard = chromium_tab.evaluate("(speaker.stop(), events.sentence.length)")
    assert chromium_tab.evaluate("outcome") == "stopped"
    assert heard <= len(spoken(reading)) <= heard + 33


def test_a_lost_download_is_tried_again(chromium_tab, tab, site, service):
    texts = ferry_lines(2)
    tab.route("**/audio.mp3?from=1*", lambda route: route.abort(), times=1)
    start(chromium_tab, site, create_reading(service, text=" ".join(texts)))
    assert tab.evaluate("outcome") == "finished"
    assert sentences(tab) == texts


def test_a_sentence_that_the_provider_cuts_off_is_an_error(chromium_tab, site, service, provider):
    provider.fail("cut_midway")
    start(chromium_tab, site, create_reading(service, text=ferry_lines(1)[0]))
    assert chromium_tab.evaluate("outcome") == "provider_failed"


def test_a_spent_budget_is_an_error_after_what_it_paid_for(chromium_tab, site, service):
    start(chromium_tab, site, create_reading(service, text=" ".join(PAST_A_BUDGET), daily_chars=100))
    assert chromium_tab.evaluate("outcome") == "quota_exceeded"
    assert sentences(chromium_tab) == ferry_lines(2)


def test_an_ended_link_is_an_error(chromium_tab, site, service):
    reading = create_reading(service, text="One is here.")
    service.request("DELETE", f"/v1/readings/{reading['id']}").raise_for_status()
    start(chromium_tab, site, reading)
    assert chromium_tab.evaluate("outcome") == "not_found"
    assert chromium_tab.evaluate("events.error") == ["not_found"]


def test_a_service_that_is_away_is_waited_for(chromium_tab, tab, site, service):
    tab.route("**/v1/listen/**", lambda route: route.abort())
    start(chromium_tab, site, create_reading(service, text="One is here."))
    until(chromium_tab, "events.retry.length")
    tab.unroute("**/v1/listen/**")
    assert (tab.evaluate("outcome"), sentences(tab)) == ("finished", ["One is here."])
