"""The article example, and pages on other origins, in Chromium."""

import re

from tests.browser.waiting import until
from tests.browser.website import Site
from tests.integration.calls import BODY, TEXT
from tests.support.processes import ROOT, Process, environment, free_port, http, need, wait_until
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.protocol.limits import VOICES_PATH

FETCH = """async ([url, token, body]) => {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json", model: "s1" };
  try {
    const reply = await fetch(url, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
    return { status: reply.status, size: (await reply.blob()).size, ...Object.fromEntries(reply.headers) };
  } catch {
    return "blocked";
  }
}"""


def article_server(folder, service_url, key):
    port = free_port()
    env = environment() | {"TTS_URL": service_url, "TTS_KEY": key, "PORT": str(port)}
    return Process(folder, [need("node"), ROOT / "examples/article/server.js"], port, env)


def test_the_article_example_is_paid_for_once(demo, tab, tmp_path):
    before = demo.usage()["characters"]
    with article_server(tmp_path, f"{demo.url}/", demo.key) as site:
        assert demo.key not in tab.goto(f"{site.url}/?utm_source=mail").text()
        assert demo.usage()["characters"] == before
        tab.get_by_role("button", name="Play", exact=True).click()
        until(tab, "document.querySelector('tts-player').currentTime > 0.3")
        for _ in range(2):
            link = re.search('<tts-player src="(.*?)"', http.get(site.url).text)[1]
            http.get(f"{link}/audio.mp3?download", follow_redirects=True).raise_for_status()
        assert 0 < demo.usage()["characters"] - before <= len(tab.locator("article").inner_text())
        assert http.get(f"{site.url}/other").status_code == 404


def test_the_article_is_served_without_a_player_when_its_key_is_refused(demo, tmp_path):
    with article_server(tmp_path, demo.url, "tsk_wrong") as site:
        page = http.get(site.url).text
        assert ("Sunlight" in page, "tts-player" in page) == (True, False)
        wait_until(lambda: "The app key is not known" in site.log)


def visit(tab, site):
    site.html, site.csp = "", "connect-src http://127.0.0.1:*"
    tab.goto(site.url)
    return lambda path, token, body=None: tab.evaluate(FETCH, [site.service.url + path, token, body])


def test_a_page_on_another_origin_can_use_a_ticket_but_not_issue_one(service, tab):
    with Site(service) as site:
        fetch = visit(tab, site)
        ticket = service.issue(origin=site.url, max_chars=20)["ticket"]
        assert fetch(VOICES_PATH, ticket)["status"] == 200
        reply = fetch("/v1/tts", ticket, BODY | {"format": "pcm"})
        assert (reply["status"], reply["size"]) == (200, len(pattern_audio(TEXT)))
        assert (reply["x-openapi-credits-used"], reply["x-openapi-quota-remaining"]) == ("6", "8")
        assert fetch("/v1/tts", ticket, BODY)["status"] == 401
        assert fetch("/v1/tts", service.issue(origin="https://other.example")["ticket"], BODY)["status"] == 403
        assert fetch("/v1/tickets", service.key, {"ttl": 5}) == "blocked"


def test_only_allowed_origins_get_through(launch, tab):
    with Site(None) as allowed, Site(None) as other:
        allowed.service = other.service = service = launch(ALLOWED_ORIGINS=f"https://shop.example, {allowed.url}/")
        ticket = service.issue()["ticket"]
        assert visit(tab, other)("/v1/tts", ticket, BODY) == "blocked"
        assert visit(tab, allowed)("/v1/tts", ticket, BODY)["status"] == 200
