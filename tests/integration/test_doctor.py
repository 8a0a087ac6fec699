"""`ticketsvc doctor`, on the built-in provider and its faults."""

import re

import pytest
import trustme

from tests.support.processes import PROVIDER_KEY, SECRET, Provider, Service, free_port
from ticketsvc import Settings
from ticketsvc.builtin.faults import MARKER
from ticketsvc.commands.doctor import review_settings


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    keys = [PROVIDER_KEY, "canary-second-key"]
    with Provider(tmp_path_factory.mktemp("provider"), key=keys, frame_bytes=501) as running:
        yield running


class Examination:
    def __init__(self, service):
        done = service.run("doctor")
        self.status, self.text = done.returncode, " ".join((done.stdout + done.stderr).split())
        self.lines = re.findall(r"^(ok|warn|FAIL) +(.+?)  +(.+)", done.stdout, re.MULTILINE)
        assert not re.search(f"canary|{MARKER}|Traceback", self.text), self.text

    def topics(self, verdict):
        return [topic for given, topic, _ in self.lines if given == verdict]


@pytest.fixture
def examine(tmp_path, provider):
    return lambda provider=provider, **settings: Examination(Service(tmp_path, provider, **settings))


def test_a_sound_setup_passes_on_each_key_for_the_price_it_named(tmp_path, provider):
    service = Service(tmp_path, provider, PROVIDER_KEYS=f"{PROVIDER_KEY}, canary-second-key")
    service.cli("keys", "create", "shop")
    before = provider.stats()
    result = Examination(service)
    each_key = [
        "handshake",
        "sample rate",
        "segment 1",
        "segment 2",
        "connections",
        "stop",
        "HTTP speech",
        "voice list",
    ]
    assert (result.status, result.topics("ok")) == (0, ["settings", "database", *each_key, *each_key])
    assert "44,100 Hz" in result.text
    after = provider.stats()
    bills = after["billed"][len(before["billed"]) :]
    price = int(re.search(r"up to (\d+) characters on each key", result.text)[1])
    assert [sum(bill["characters"] for bill in bills if bill["key"] == key) for key in (0, 1)] == [price, price]
    assert (after["open"], after["abrupt"]) == (0, before["abrupt"])


@pytest.mark.parametrize(
    ("faults", "failed", "words"),
    [
        (["handshake_503", "http_429"], ["handshake", "HTTP speech"], ["503", "PROVIDER_WS_URL", "429"]),
        (["no_subprotocol", "http_html"], ["handshake", "HTTP speech"], ["subprotocol", "other than audio"]),
        (["no_credit", "voices_500"], ["segment 1", "voice list"], ["Add credit", "500", "PROVIDER_HTTP_URL"]),
        (["fatal", "http_cut"], ["segment 1", "HTTP speech"], ["final error", "cut short"]),
        (["ok", "cut_midway"], ["segment 2"], ["connection was lost"]),
        (["no_usage"], ["segment 1"], ["no usage event"]),
        (["stray_audio"], ["segment 1"], ["usage was not the end"]),
        (["short_audio"], ["segment 1"], ["less audio"]),
        (["garbage"], ["segment 1"], ["could not be read"]),
        (["warning", "late_audio"], [], []),
    ],
    ids=lambda value: "+".join(value),
)
def test_a_fault_fails_its_own_check_and_no_other(examine, provider, faults, failed, words):
    provider.fail(*faults)
    result = examine()
    assert (result.topics("FAIL"), result.status) == (failed, 1 if failed else 0), result.text
    assert [word for word in words if word not in result.text] == []


def test_a_silent_provider_is_given_up_on(examine, provider):
    provider.fail("hang")
    result = examine(PROVIDER_TIMEOUT_SECONDS=2)
    assert ("FAIL", "segment 1", "provider: did not answer in time") in result.lines


def test_a_key_from_elsewhere_is_explained_and_the_next_is_still_tried(examine):
    result = examine(PROVIDER_KEYS=f"canary-fish-audio-key,{PROVIDER_KEY}")
    assert (result.status, result.topics("FAIL")) == (1, ["handshake", "HTTP speech", "voice list"])
    assert "fish.audio" in result.text
    assert "segment 2" in result.topics("ok")


def test_a_lower_connection_limit_is_a_warning_with_the_setting_to_use(examine):
    result = examine(CONNECTIONS_PER_KEY=5)
    assert (result.status, "connections" in result.topics("warn")) == (0, True)
    assert "TICKETSVC_CONNECTIONS_PER_KEY=3" in result.text


def test_nothing_listening_and_a_bad_database_are_each_reported(examine):
    address = f"127.0.0.1:{free_port()}"
    result = examine(
        PROVIDER_WS_URL=f"ws://{address}",
        PROVIDER_HTTP_URL=f"http://{address}",
        DATABASE_URL=f"postgresql://user:canary-password@{address}/name",
    )
    assert result.topics("FAIL") == ["database", "handshake", "HTTP speech", "voice list"]


def test_a_bad_setting_stops_it_before_anything_is_tried(examine):
    result = examine(SECRET="canary")
    assert (result.status, result.lines, "TICKETSVC_SECRET must be" in result.text) == (1, [], True)


def test_a_private_certificate_authority_fails_until_it_is_named(tmp_path):
    authority, certificate = trustme.CA(), tmp_path / "server.pem"
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    with Provider(tmp_path, tls_cert=certificate, tls_key=certificate) as provider:
        provider.url, provider.live_url = (url.replace("://", "s://") for url in (provider.url, provider.live_url))
        service = Service(tmp_path, provider)
        assert Examination(service).text.count("certificate is not trusted") == 3
        service.env["SSL_CERT_FILE"] = str(tmp_path / "authority.pem")
        assert Examination(service).status == 0


@pytest.mark.parametrize(
    ("settings", "verdict", "words"),
    [
        ({"provider_http_url": "https://api.fish.audio"}, "FAIL", "points at fish.audio"),
        ({"provider_ws_url": "ws://provider.example/live"}, "warn", "unencrypted"),
        ({"playground": "public"}, "warn", "no proxy is trusted"),
        ({"daily_chars": None}, "warn", "no daily budget"),
    ],
)
def test_likely_mistakes_in_the_settings(settings, verdict, words):
    _, finding = review_settings(Settings(secret=SECRET, provider_keys="key", **{"daily_chars": 5} | settings))
    assert (finding.verdict, words in finding.fact) == (verdict, True)
