"""Speech goes on whichever of the provider's routes is up."""

import asyncio
import json

import pytest

from tests.support.relay import prose, session, speak, until
from ticketsvc.builtin.pattern import pattern_audio


def routes(service):
    return [bill["route"] for bill in service.provider.stats()["billed"]]


def logged(service, event):
    return [line for line in map(json.loads, service.log.splitlines()) if line["event"] == event]


@pytest.mark.parametrize(
    ("options", "detail", "code"),
    [
        ({"versions": "none"}, "answered HTTP 404", None),
        ({"realtime_disabled": True}, "realtime is not enabled for this account", "permission_denied"),
    ],
)
async def test_without_realtime_speech_goes_by_http_and_the_log_says_why(launch, options, detail, code):
    service = launch(options, OVERFLOW="http")
    for text in prose(1), prose(1):
        assert (await speak(service, text)).audio == pattern_audio(text)
    [line] = logged(service, "realtime_unavailable")
    assert (routes(service), line["detail"], line.get("code")) == (["http", "http"], detail, code)
    assert service.provider.stats()["last_http"]["engine"] == "fishaudio-s21pro-flash"
    assert service.metric("provider_faults_total") > 0
    assert (await (await session(service)).speak("Only realtime has this.", volume=2)).error == "provider_unavailable"


async def test_realtime_returns_by_itself(launch):
    service = launch(OVERFLOW="http")
    service.provider.fail("handshake_503")
    async with asyncio.timeout(30):
        while "realtime" not in routes(service):
            assert (await speak(service, prose(1))).error is None
            await asyncio.sleep(0.2)
    assert (routes(service)[0], len(logged(service, "realtime_restored"))) == ("http", 1)


async def test_http_takes_what_the_connection_cannot_and_a_lone_listener_stays_off_it(launch):
    timing = {"seconds_per_char": 0.03, "pace": 1, "first_audio_delay": 0.3, "http_delay": 0.3, "http_limit": 2}
    service = launch(timing, OVERFLOW="http", CONNECTIONS_PER_KEY=1)
    await speak(service, "Alone.", "And still alone.")
    assert routes(service) == ["realtime"] * 2
    texts = [prose(1) for _ in range(8)]
    clients = await asyncio.gather(*(speak(service, text) for text in texts))
    assert [client.audio for client in clients] == [pattern_audio(text, seconds_per_char=0.03) for text in texts]
    assert (len(routes(service)), "http" in routes(service)) == (10, True)
    await until(lambda: service.metric("provider_requests") == 0)
    assert service.metric("provider_request_limit") == 2


async def test_a_crowd_shares_one_version_3_connection(launch):
    first = launch({"versions": "3", "connections": 1})
    service = launch(beside=first, PROVIDER_WS_URL=first.provider.live_url.replace("v1", "v3"))
    texts = [(prose(1), prose(1)) for _ in range(8)]
    clients = await asyncio.gather(*(speak(service, *pair) for pair in texts))
    assert [client.audio for client in clients] == [b"".join(map(pattern_audio, pair)) for pair in texts]
    assert [service.provider.stats()[name] for name in ("connects", "abrupt")] == [1, 0]
