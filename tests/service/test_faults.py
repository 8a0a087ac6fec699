"""A provider that fails, and a service that stops."""

import asyncio
import signal

import pytest

from tests.support.processes import http
from tests.support.relay import session, speak, until
from ticketsvc.builtin.pattern import pattern_audio

TEXT = "Some words that fill several frames of audio. " * 3


@pytest.mark.parametrize(
    ("faults", "losses"),
    [
        (["error"], 0),
        (["close_1012", "close_1013"], 0),
        (["handshake_503"] * 2, 0),
        (["lost"], 1),
        (["hang"], 1),
        (["error", "cut", "error"], 1),
    ],
)
async def test_a_segment_is_retried_before_its_audio_and_a_loss_counts_against_the_day(launch, faults, losses):
    service = launch(PROVIDER_TIMEOUT_SECONDS=0.5 if "hang" in faults else 12)
    service.provider.fail(*faults)
    client = await speak(service, TEXT, max_chars=len(TEXT))
    assert (client.error, client.audio) == (None, pattern_audio(TEXT))
    assert len(service.provider.stats()["billed"]) == 1 + faults.count("lost")
    assert service.usage()["characters"] == (1 + losses) * len(TEXT)


async def test_lost_audio_is_tried_once_more_and_cannot_break_the_daily_bound(launch):
    service = launch(DAILY_CHARS=3 * len(TEXT) + 10)
    service.provider.fail(*["lost"] * 10)
    clients = [await speak(service, TEXT) for _ in range(3)]
    assert [client.error for client in clients] == ["provider_failed", "provider_failed", "quota_exceeded"]
    assert len(service.provider.stats()["billed"]) == 3
    assert service.usage()["characters"] == 3 * len(TEXT)


@pytest.mark.parametrize("claims", [{}, {"subject": "ada", "cache": False}])
async def test_audio_that_a_failure_kept_from_its_listener_is_kept_for_the_retry(launch, claims):
    service = launch({"seconds_per_char": 0.05, "first_audio_delay": 1})
    service.provider.fail("error_midway")
    assert (await speak(service, "One.", "And two.", **claims)).error == "provider_failed"
    await until(lambda: len(service.provider.stats()["billed"]) == 2)
    assert (await speak(service, "And two.", subject="eve")).named("usage")[0]["cached"] is False
    for is_free in True, False:
        retry = await speak(service, "And two.", **claims)
        assert retry.audio == pattern_audio("And two.", seconds_per_char=0.05)
        assert retry.named("usage")[0]["cached"] is is_free


@pytest.mark.parametrize(
    ("faults", "code", "close_code", "is_charged"),
    [
        (["error"] * 4, "provider_unavailable", 1013, False),
        (["no_subprotocol"] * 20, "provider_unavailable", 1013, False),
        (["fatal"], "provider_failed", 1011, False),
        (["cut_midway"], "provider_failed", 1011, True),
        (["error_midway"], "provider_failed", 1011, True),
        (["short_audio"], "provider_failed", 1011, True),
        (["garbage"], "provider_failed", 1011, True),
    ],
)
async def test_a_failure_is_reported_in_our_words_and_charged_as_the_provider_may(
    launch, faults, code, close_code, is_charged
):
    service = launch()
    service.provider.fail(*faults)
    client = await speak(service, TEXT, subject="ada")
    assert (client.error, client.close_code) == (code, close_code)
    assert pattern_audio(TEXT).startswith(client.audio)
    assert "builtin-fault" not in repr(client.events) + service.log
    assert len(service.provider.stats()["billed"]) <= is_charged
    await until(lambda: service.usage()["characters"] == is_charged * len(TEXT))
    if "no_subprotocol" not in faults:
        again = await speak(service, TEXT, subject="ada")
        assert (again.audio, again.named("usage")[0]["cached"]) == (pattern_audio(TEXT), False)


async def test_audio_that_no_usage_confirms_is_a_failure_and_ends_that_provider_session(launch):
    service = launch(CONNECTIONS_PER_KEY=1)
    service.provider.fail("no_usage")
    doubtful, again = [await speak(service, TEXT, subject="ada") for _ in range(2)]
    assert (doubtful.error, doubtful.named("usage")) == ("provider_failed", [])
    assert (again.audio, again.named("usage")[0]["cached"]) == (pattern_audio(TEXT), False)
    assert [service.provider.stats()[name] for name in ("connects", "abrupt")] == [2, 0]


async def test_late_audio_reaches_its_own_listener(launch):
    service = launch(CONNECTIONS_PER_KEY=1)
    service.provider.fail("late_audio", "late_audio")
    texts = ["Tiny.", TEXT, "Third."]
    clients = await asyncio.gather(*(speak(service, text) for text in texts))
    assert [client.audio for client in clients] == [pattern_audio(text) for text in texts]


async def test_stray_audio_retires_the_connection(launch):
    service = launch(CONNECTIONS_PER_KEY=1)
    service.provider.fail("stray_audio")
    await speak(service, TEXT)
    await until(lambda: service.provider.stats()["connects"] == 2)
    assert (await speak(service, "Next.")).audio == pattern_audio("Next.")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
async def test_a_signal_lets_accepted_segments_finish(launch, number):
    inherited = signal.signal(number, signal.SIG_DFL)  # the tests may be running under nohup
    service = launch({"seconds_per_char": 0.05, "pace": 1})
    signal.signal(number, inherited)
    texts = ["Spoken while the service is restarting.", "And this one too."]
    speaking, idle, late = await (await session(service)).start(), await session(service), await session(service)
    await late.read("authenticated")
    await (await speaking.say(*texts)).read("audio")
    service.process.send_signal(number)
    await idle.read()
    assert http.get(f"{service.url}/readyz").status_code == 503
    newcomer = await speak(service, "Too late.")
    await speaking.read()
    assert speaking.audio == b"".join(pattern_audio(text, seconds_per_char=0.05) for text in texts)
    assert {(client.error, client.close_code) for client in (speaking, idle, newcomer)} == {("restarting", 1012)}
    assert await asyncio.to_thread(service.process.wait, 15) == 0
    assert [service.provider.stats()[name] for name in ("open", "abrupt")] == [0, 0]
    assert '"units": 29' in service.cli("usage", "--json")


async def test_the_drain_has_an_end(launch):
    service = launch({"seconds_per_char": 0.05, "pace": 1}, DRAIN_SECONDS=0.5)
    client = await (await session(service)).start()
    await (await client.say(*["This takes two seconds to say out loud."] * 30)).read("audio")
    assert await asyncio.to_thread(service.terminate) == 0
    await client.read()
    assert (client.error, client.close_code) == ("restarting", 1012)
    stats = service.provider.stats()
    assert (stats["open"], stats["abrupt"], len(stats["billed"]) < 4) == (0, 0, True)
    assert f'"characters": {39 * len(stats["billed"])},' in service.cli("usage", "--json")


async def test_sigterm_hears_out_a_segment_whose_listener_has_left(launch):
    service = launch({"seconds_per_char": 0.05, "pace": 1})
    client = await (await (await session(service)).start()).say("x" * 120)
    await client.read("audio")
    client.vanish()
    assert await asyncio.to_thread(service.terminate) == 0
    assert service.provider.stats()["abrupt"] == 0
    assert '"units": 60' in service.cli("usage", "--json")
