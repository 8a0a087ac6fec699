"""The examples, and pages on other origins, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser.waiting import until
from tests.browser.website import Site
from tests.integration.calls import BODY, TEXT
from tests.integration.manual import code_block
from tests.integration.uvicorn_host import Host
from tests.support.processes import ROOT, Process, Provider, environment, free_port, http, need, wait_until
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


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    with Provider(folder, engine="espeak") as provider:
        _, *arguments = code_block("embedding.md", "Your server", "sh").split()
        host = Host(folder, provider, "--app-dir", ROOT / "examples/chat", *arguments, PLAYGROUND="public")
        host.env["CHAT_PASSWORD"] = "open sesame"
        with host:
            yield host


def test_the_chat_example_speaks_to_a_logged_in_user_while_the_answer_streams(chat, metered):
    page = metered
    assert http.post(f"{chat.root}/tts-ticket").status_code == 401
    page.goto(chat.root)
    page.get_by_label("Name").fill("Ann")
    page.get_by_label("Password").fill("wrong")
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_role("alert")).to_have_text("Wrong password.")
    page.get_by_label("Password").fill("open sesame")
    page.get_by_role("button", name="Log in").click()

    page.get_by_label("Question").fill("Is it so? " * 50)  # its echo streams for over 20 s
    page.get_by_role("button", name="Ask").click()
    until(page, "secondsOfSound > 0.3")
    answer = page.locator("#answer").text_content()
    assert (answer.startswith("Hello, Ann."), "finished" in answer) == (True, False)

    with page.expect_response("**/logout") as logout:
        page.get_by_role("button", name="Log out").click()
    assert (logout.value.status, page.request.post(f"{chat.root}/tts-ticket").status) == (204, 401)


def test_the_playground_speaks_under_a_prefix(chat, metered):
    metered.goto(f"{chat.url}/")
    metered.get_by_label("Text", exact=True).fill(TEXT)
    metered.locator("#speak").click()
    assert until(metered, "secondsOfSound > 0.3")


def test_the_article_example_reads_its_page_aloud(demo, metered, tmp_path):
    port = free_port()
    env = environment() | {"TTS_URL": demo.url, "TTS_KEY": demo.key, "PORT": str(port)}
    with Process(tmp_path, [need("node", "nodejs"), ROOT / "examples/article/server.js"], port, env) as site:
        assert demo.key not in metered.goto(site.url).text()
        metered.get_by_role("button", name="Listen").click()
        until(metered, "secondsOfSound > 0.5")
        wait_until(lambda: demo.usage()["units"])


def visit(tab, site):
    site.html, site.csp = "", "connect-src http://127.0.0.1:*"
    tab.goto(site.url)
    return lambda path, token, body=None: tab.evaluate(FETCH, [site.service.url + path, token, body])


def test_a_page_on_another_origin_can_use_a_ticket_but_not_issue_one(service, tab):
    with Site(service) as site:
        fetch = visit(tab, site)
        ticket = service.issue(origin=site.url, max_chars=20)["ticket"]
        assert fetch(VOICES_PATH, ticket)["status"] == 200
        reply = fetch("/v1/tts", ticket, BODY)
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
