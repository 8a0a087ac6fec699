"""The playground's routes and modes. The page itself is tested in browser/."""

import json
import re
import time
from functools import partial

import pytest

from tests.support.processes import Demo, Provider, Service, http
from tests.support.relay import connect
from ticketsvc.builtin.voices import OTHER_VOICE, PERSONAL_VOICE
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.web.samples import BOUND_SAMPLES, SAMPLES


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with Provider(tmp_path_factory.mktemp("provider")) as it:
        yield it


@pytest.fixture(scope="module")
def public(tmp_path_factory, provider):
    with Service(tmp_path_factory.mktemp("public"), provider, PLAYGROUND="public", TRUSTED_PROXIES="127.0.0.1") as it:
        yield it


def ask(service, address="192.0.2.1", **body):
    headers = {"X-Forwarded-For": address}
    return http.post(f"{service.url}/playground/tickets", json={"voice": TEST_VOICE} | body, headers=headers)


def ask_for_reading(service, address="192.0.2.1", **body):
    body = {"voice": TEST_VOICE, "text": "Hello."} | body
    return http.post(f"{service.url}/playground/readings", json=body, headers={"X-Forwarded-For": address})


def ask_for_sentences(service, address="192.0.2.1", **body):
    body = {"text": "Hello."} | body
    return http.post(f"{service.url}/playground/sentences", json=body, headers={"X-Forwarded-For": address})


def budget_of(service, address="192.0.2.1"):
    return http.get(f"{service.url}/playground/budget", headers={"X-Forwarded-For": address})


def speak(service, address, text, *, voice=TEST_VOICE, origin=None, **body):
    ticket = ask(service, address, **body).raise_for_status().json()["ticket"]
    speech = {"text": text, "reference_id": voice, "format": "pcm"}
    return service.request("POST", "/v1/tts", ticket, {"Origin": origin or service.url}, json=speech).status_code


def config_of(page):
    return json.loads(re.search("data-config='(.*?)'", page.text)[1])


def test_the_page_has_a_strict_policy_and_no_secret(public, provider):
    page = http.get(public.url)
    policy = dict(rule.split(" ", 1) for rule in page.headers["Content-Security-Policy"].split("; "))
    assert {"default-src": "'none'", "script-src": "'self'", "frame-ancestors": "'none'"}.items() <= policy.items()
    assert policy["connect-src"] == f"'self' {public.url} ws://127.0.0.1:{public.port} ws://127.0.0.1:{provider.port}"
    assert (page.headers["X-Content-Type-Options"], page.headers["Referrer-Policy"]) == ("nosniff", "no-referrer")
    assert config_of(page)["maxChars"] == {"relay": 300, "direct": 10_000, "article": 2_000}
    assert provider.key not in page.text


def test_private_is_the_default_and_a_path_prefix_reaches_every_file(tmp_path, provider):
    with Service(tmp_path, provider, PUBLIC_URL="https://tts.example/speech") as service:
        page = http.get(service.url)
        assert config_of(page)["mode"] == "private"
        assert (ask(service).status_code, http.get(f"{service.url}/playground/voices").status_code) == (404, 404)
        assert (ask_for_reading(service).status_code, budget_of(service).status_code) == (404, 401)
        links = set(re.findall('(?:href|src)="([^#].*?)"', page.text))
        assert "/speech/static/playground/main.js" in links
        for link in links:
            assert link.startswith("/speech/")
            http.get(service.url + link.removeprefix("/speech")).raise_for_status()


def test_off_leaves_the_client_and_nothing_else(tmp_path, provider):
    with Service(tmp_path, provider, PLAYGROUND="off") as service:
        paths = ["/", "/playground/voices", "/static/ticketsvc.js"]
        assert [http.get(service.url + path).status_code for path in paths] == [404, 404, 200]
        assert (ask(service).status_code, ask_for_sentences(service).status_code) == (404, 404)


def test_the_client_is_sent_compressed(public):
    reply = http.get(f"{public.url}/static/client/speaker.js")
    assert (reply.headers["Content-Encoding"], "class Speaker" in reply.text) == ("gzip", True)


def test_personal_voices_are_not_offered(public):
    listed = {voice["voiceId"] for voice in http.get(f"{public.url}/playground/voices").json()["items"]}
    assert TEST_VOICE in listed
    assert PERSONAL_VOICE not in listed
    assert ask(public, voice=PERSONAL_VOICE).status_code == 403
    ticket = ask(public).json()["ticket"]
    reply = public.request("GET", "/api/open/v1/voices?includePersonal=true", ticket, {"Origin": public.url})
    assert PERSONAL_VOICE not in reply.raise_for_status().text


@pytest.mark.parametrize("body", [{"max_chars": 9_999}, {"sample": "unknown"}, {"sample": "tides"}, {"voice": None}])
def test_a_visitor_chooses_only_a_voice_and_a_sample(public, body):
    assert ask(public, **body).status_code == 400


def test_a_ticket_is_held_to_its_size_voice_and_origin(public):
    assert speak(public, "192.0.2.2", "x" * 300) == 200
    assert speak(public, "192.0.2.2", "x" * 301) == 402
    assert speak(public, "192.0.2.2", "Hi.", voice=OTHER_VOICE) == 403
    assert speak(public, "192.0.2.2", "Hi.", origin="https://elsewhere.example") == 403


def test_a_visitor_has_2000_characters_a_day_and_ipv6_counts_by_network(public):
    assert {speak(public, f"2001:db8:0:1::{number}", str(number) * 250) for number in range(1, 9)} == {200}
    assert speak(public, "2001:db8:0:1:ffff::1", "x") == 402
    assert speak(public, "2001:db8:0:2::1", "x") == 200
    assert "2001:db8" not in public.cli("usage", "--json")


def test_a_forwarded_address_counts_only_from_a_named_proxy(tmp_path, provider):
    with Service(tmp_path, provider, PLAYGROUND="public", PLAYGROUND_VISITOR_CHARS=5) as service:
        assert [speak(service, f"192.0.2.{number}", str(number) * 5) for number in (1, 2)] == [200, 402]


def test_an_address_gets_only_so_many_tickets_a_minute(public):
    replies = [ask(public, "192.0.2.99") for _ in range(61)]
    assert [reply.status_code for reply in replies] == [201] * 60 + [429]
    assert (replies[-1].json()["code"], ask(public, "192.0.2.98").status_code) == ("rate_limited", 201)


def test_all_visitors_share_a_cap_that_leaves_apps_alone(tmp_path, provider):
    settings = {"PLAYGROUND": "public", "PLAYGROUND_DAILY_CHARS": 10, "TRUSTED_PROXIES": "127.0.0.1"}
    with Service(tmp_path, provider, **settings) as service:
        assert [speak(service, f"192.0.2.{number}", "Hello") for number in (1, 2, 3)] == [200, 200, 402]
        assert {"whose": "app", "remaining": 0}.items() <= budget_of(service, "192.0.2.4").json()["budget"].items()
        assert service.request("POST", "/v1/tts", json={"text": "Hello", "reference_id": TEST_VOICE}).is_success


@pytest.mark.parametrize("sample", BOUND_SAMPLES.values(), ids=BOUND_SAMPLES)
async def test_a_sample_is_paid_for_once_by_all_visitors(public, provider, sample):
    before, heard = len(provider.stats()["billed"]), set()
    for address in ("192.0.2.10", "192.0.2.11"):
        client = await connect(public, ask(public, address, sample=sample.id).json()["ticket"], origin=public.url)
        heard.add(bytes((await client.speak(sample.text)).audio))
    billed = sum(each["characters"] for each in provider.stats()["billed"][before:])
    assert (len(heard), billed) == (1, pytest.approx(len(sample.text), abs=2))  # pieces drop the spaces between them
    assert speak(public, "192.0.2.10", "Something else.", sample=sample.id) == 403


def test_a_sample_may_be_longer_than_an_ordinary_ticket(tmp_path, provider):
    with Service(tmp_path, provider, PLAYGROUND="public", PLAYGROUND_TICKET_CHARS=10) as service:
        assert speak(service, "192.0.2.1", SAMPLES["story"].text, sample="story") == 200


def test_a_visitor_is_told_what_is_left_of_today(public):
    assert speak(public, "192.0.2.20", "y" * 298) == 200
    budget = budget_of(public, "192.0.2.20").json()["budget"]
    assert {"whose": "subject", "characters": 2_000, "remaining": 1_702}.items() <= budget.items()
    assert (budget["renews_at"] % 86_400, 0 < budget["renews_at"] - time.time() <= 86_400) == (0, True)


def test_a_reading_spends_its_visitor_s_allowance_whoever_listens(public):
    text = "This sentence is heard once."
    reading = ask_for_reading(public, "192.0.2.21", text=text).json()
    assert reading["expires_at"] <= time.time() + 3_601
    for listener in ("192.0.2.22", "192.0.2.23"):
        http.get(reading["audio_url"], headers={"X-Forwarded-For": listener}).raise_for_status()
    left = [budget_of(public, address).json()["budget"]["remaining"] for address in ("192.0.2.21", "192.0.2.22")]
    assert left == [2_000 - len(text), 2_000]


def test_readings_and_tickets_share_a_visitor_s_cap(tmp_path, provider):
    with Service(tmp_path, provider, PLAYGROUND="public", PLAYGROUND_VISITOR_CHARS=10) as service:
        assert speak(service, "192.0.2.1", "Hello.") == 200
        assert http.get(ask_for_reading(service, text="Goodbye.").json()["audio_url"]).status_code == 402


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"text": "x" * 2_001}, 400),
        ({"text": None}, 400),
        ({"voice": PERSONAL_VOICE}, 403),
        *(
            ({name: value}, 400)
            for name, value in {"prepare": "all", "ttl": 10**6, "subject": "a", "open": True}.items()
        ),
    ],
)
def test_a_visitor_s_reading_is_held_to_the_caps(public, body, status):
    assert ask_for_reading(public, "192.0.2.24", **body).status_code == status


def test_sentences_are_given_as_spoken_with_their_places(public):
    text = "😀 One is **bold**. Two is not."
    first, second = ask_for_sentences(public, text=text, markup="markdown").json()["sentences"]
    assert (first["text"], text[second["start"] : second["end"]]) == ("One is bold.", "Two is not.")


def test_sentences_are_bounded_in_size_and_rate(public):
    assert ask_for_sentences(public, text="x" * 10_001).json()["code"] == "limit_exceeded"
    assert [ask_for_sentences(public, "192.0.2.25").status_code for _ in range(61)] == [200] * 60 + [429]
    long_texts = [ask_for_sentences(public, "192.0.2.26", text="word " * 2_000) for _ in range(7)]
    assert [reply.status_code for reply in long_texts] == [200] * 6 + [429]


def test_the_voices_are_bounded_in_rate(public):
    ask_for_voices = partial(http.get, f"{public.url}/playground/voices", headers={"X-Forwarded-For": "192.0.2.27"})
    assert [ask_for_voices().status_code for _ in range(121)] == [200] * 120 + [429]


def test_the_demo_is_roomy_and_answers_only_to_loopback_names(tmp_path):
    with Demo(tmp_path) as demo:
        assert ask(demo).json()["limits"]["max_chars"] >= 10_000
        assert http.get(demo.url, headers={"Host": f"localhost:{demo.port}"}).is_success
        assert http.get(demo.url, headers={"Host": "rebound.example"}).is_client_error
