"""`ticketsvc doctor`, on the built-in provider and its faults."""

import re
import wave

import pytest
import trustme

from tests.providers.vendors import VOICE, VendorServer, json_reply, service_of
from tests.support.processes import PROVIDER_KEY, SECRET, Provider, Service, free_port
from ticketsvc import Settings
from ticketsvc.builtin.faults import MARKER
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.commands.doctor.command import review_settings
from ticketsvc.commands.doctor.measuring import LONG_TEXT


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    """Version 1 only, which keeps each run short."""
    with Provider(tmp_path_factory.mktemp("provider"), versions="1", frame_bytes=501) as running:
        yield running


class Examination:
    def __init__(self, service, *options):
        done = service.run("doctor", *options)
        self.status, self.text = done.returncode, " ".join((done.stdout + done.stderr).split())
        self.lines = re.findall(r"^(ok|note|warn|FAIL) +(.+?)  +(.+)", done.stdout, re.MULTILINE)
        assert not re.search(f"canary|{MARKER}|Traceback", self.text), self.text

    def figures(self, topic):
        [fact] = [fact for _, given, fact in self.lines if given == topic]
        return [float(number) for number in re.findall(r"\b\d+(?:\.\d+)?", fact)]

    def topics(self, verdict):
        return [topic for given, topic, _ in self.lines if given == verdict]


@pytest.fixture
def examine(tmp_path, provider):
    return lambda provider=provider, **settings: Examination(Service(tmp_path, provider, **settings))


def test_a_sound_setup_passes_on_each_key_for_the_price_it_named(tmp_path):
    with Provider(tmp_path, key=[PROVIDER_KEY, "canary-second-key"]) as provider:
        service = Service(tmp_path, provider, PROVIDER_KEYS=f"{PROVIDER_KEY}, canary-second-key")
        service.cli("keys", "create", "shop")
        result, stats = Examination(service, "--save", "heard"), provider.stats()
    steps = "handshake", "segment 1", "segment 2", "connections", "stop"
    each_key = [f"{version} {step}" for version in ("v1", "v3") for step in steps]
    each_key += ["HTTP speech 1", "HTTP speech 2", "HTTP requests", "voice list"]
    each_key += ["v1 speed", "v3 speed", "HTTP speed", "sound", "routes", "listeners"]
    assert (result.status, result.topics("ok")) == (0, ["settings", "database", *each_key, *each_key])
    assert "working: v1, v3, HTTP" in result.text
    for route in "v1", "v3", "HTTP":
        with wave.open(str(tmp_path / f"heard/key-2-{route}.wav")) as sound:
            assert sound.readframes(sound.getnframes()) == pattern_audio(LONG_TEXT)
    bills = stats["billed"]
    price = int(re.search(r"up to (\d+) characters on each key", result.text)[1])
    assert [sum(bill["characters"] for bill in bills if bill["key"] == key) for key in (0, 1)] == [price, price]
    assert (stats["open"], stats["abrupt"]) == (0, 0)


@pytest.mark.parametrize(
    ("faults", "failed", "words"),
    [
        (
            ["handshake_503", "http_429"],
            ["v1 handshake", "HTTP speech 1"],
            ["503", "PROVIDER_WS_URL", "429"],
        ),
        (["no_subprotocol", "http_html"], ["v1 handshake", "HTTP speech 1"], ["subprotocol", "other than wav"]),
        (
            ["no_credit", "voices_500"],
            ["v1 segment 1", "voice list"],
            ["Add credit", "its code: quota_exceeded", "500", "PROVIDER_HTTP_URL"],
        ),
        (["fatal", "http_cut"], ["v1 segment 1", "HTTP speech 1"], ["final error", "cut short"]),
        (["ok", "cut_midway"], ["v1 segment 2"], ["connection was lost"]),
        (["no_usage"], ["v1 segment 1"], ["never ended the piece"]),
        (["stray_audio"], ["v1 segment 1"], ["usage was not the end"]),
        (["short_audio"], ["v1 segment 1"], ["less audio"]),
        (["garbage"], ["v1 segment 1"], ["could not be read"]),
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
    result = examine(PROVIDER_TIMEOUT_SECONDS=1)
    assert ("FAIL", "v1 segment 1", "provider: did not answer in time") in result.lines


def test_a_key_from_elsewhere_is_explained_and_the_next_is_still_tried(examine):
    result = examine(PROVIDER_KEYS=f"canary-fish-audio-key,{PROVIDER_KEY}")
    assert (result.status, result.topics("FAIL")) == (1, ["v1 handshake", "HTTP speech 1", "voice list"])
    assert "fish.audio" in result.text
    assert "v1 segment 2" in result.topics("ok")


def test_a_lower_connection_limit_is_a_warning_with_the_setting_to_use(examine):
    result = examine(CONNECTIONS_PER_KEY=5)
    assert (result.status, "v1 connections" in result.topics("warn")) == (0, True)
    assert "TICKETSVC_CONNECTIONS_PER_KEY=3" in result.text


@pytest.mark.parametrize(
    ("options", "settings", "status", "words"),
    [
        ({"versions": "3"}, {}, 1, ["working: v3, HTTP", "Set TICKETSVC_PROVIDER_WS_URL=ws://127.0.0.1:"]),
        ({"refuse_pcm": True, "versions": "1"}, {}, 0, ["ready for wav", "note v3 handshake", "set to use v1"]),
        ({"realtime_disabled": True}, {}, 1, ["not enabled", "its code: permission_denied", "will go by HTTP"]),
        ({"versions": "none"}, {"OVERFLOW": "off"}, 1, ["working: HTTP", "Set TICKETSVC_OVERFLOW=http"]),
        ({"fault": "http_500"}, {}, 1, ["working: v1, v3", "set TICKETSVC_OVERFLOW=off"]),
    ],
    ids=str,
)
def test_it_says_which_routes_work_and_what_to_set(examine, tmp_path, options, settings, status, words):
    with Provider(tmp_path, **options) as provider:
        result = examine(provider, **settings)
    assert (result.status, [word for word in words if word not in result.text]) == (status, []), result.text


def test_the_listeners_follow_from_the_measured_limits_and_speeds(examine, tmp_path):
    timing = {"first_audio_delay": 0.5, "http_delay": 0.8, "pace": 4, "seconds_per_char": 0.05}
    with Provider(tmp_path, versions="1", connections=2, http_limit=5, **timing) as provider:
        result = examine(provider)
    assert "TICKETSVC_HTTP_REQUESTS_PER_KEY=5" in result.text
    (delay, pace), (http_delay, http_pace) = result.figures("v1 speed"), result.figures("HTTP speed")
    assert (delay, pace, http_delay, http_pace) == pytest.approx((0.5, 4, 0.8, 4), rel=0.5)
    expected = 0.85 * (2 * 15 / (delay + 15 / pace) + 5 * 15 / (http_delay + 15 / http_pace))
    assert result.figures("listeners") == [pytest.approx(expected, abs=1.5), 2, 5]


def test_nothing_listening_and_a_bad_database_are_each_reported(examine):
    address = f"127.0.0.1:{free_port()}"
    result = examine(
        PROVIDER_WS_URL=f"ws://{address}",
        PROVIDER_HTTP_URL=f"http://{address}",
        DATABASE_URL=f"postgresql://user:canary-password@{address}/name",
    )
    assert result.topics("FAIL") == ["database", "v1 handshake", "HTTP speech 1", "voice list"]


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
        assert Examination(service).text.count("certificate is not trusted") == 4
        service.env["SSL_CERT_FILE"] = str(tmp_path / "authority.pem")
        assert Examination(service).status == 0


@pytest.mark.parametrize(
    ("settings", "verdict", "words"),
    [
        ({"provider_http_url": "https://api.fish.audio"}, "FAIL", "points at fish.audio"),
        ({"provider_ws_url": "ws://provider.example/live"}, "warn", "unencrypted"),
        ({"playground": "public"}, "warn", "no proxy is trusted"),
        ({"admin_token": "admin"}, "warn", "admin token is short"),
        ({"daily_chars": None}, "warn", "no daily budget"),
    ],
)
def test_likely_mistakes_in_the_settings(settings, verdict, words):
    _, finding = review_settings(Settings(secret=SECRET, provider_keys="key", **{"daily_chars": 5} | settings))
    assert (finding.verdict, words in finding.fact) == (verdict, True)


@pytest.mark.parametrize("kind", ["openai", "kokoro", "elevenlabs", "fish"])
def test_each_vendor_passes_for_the_price_it_named(tmp_path, kind):
    with VendorServer(kind) as server:
        result = Examination(service_of(tmp_path, {"home": server.settings}), "--save", "heard")
    assert (result.status, result.topics("note")) == (0, ["voice list", "word timings"] if kind == "openai" else [])
    assert result.topics("ok")[-2:] == ["speed", "listeners"]
    assert f"up to {len(''.join(server.texts))} characters" in result.text
    assert (tmp_path / "heard/key-1-home.wav").exists()


def test_piper_passes_and_one_provider_that_cannot_start_stops_no_other(tmp_path):
    providers = {"empty": {"kind": "piper", "model": tmp_path}, "piper": {"kind": "piper"}}
    result = Examination(service_of(tmp_path, providers))
    assert (result.topics("FAIL"), result.figures("word timings")) == (["start"], [15, 15])


def test_a_wrong_key_a_misspelt_stand_in_and_a_lower_limit_each_get_their_advice(tmp_path):
    with VendorServer("elevenlabs") as server:
        too_many = json_reply(429, {"detail": {"status": "too_many_concurrent_requests"}})
        server.script += [None, None, too_many]
        own = server.settings | {"keys": f"{server.settings['keys']},canary-wrong"}
        result = Examination(service_of(tmp_path, {"home": own}, VOICE_ALIASES=f"narrator={VOICE}|misspelt"))
    assert result.topics("FAIL") == ["voice misspelt", "voice list", "home speech 1"]
    for advice in "TICKETSVC_HOME_CONCURRENCY=3", "TICKETSVC_VOICE_ALIASES", "this key in TICKETSVC_HOME_KEYS":
        assert advice in result.text
