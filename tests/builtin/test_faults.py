import asyncio

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from tests.builtin.client import audio, connected, get_voices, names, post_speech, quota_left, spoken, started
from tests.support.processes import Provider, wait_until
from ticketsvc.builtin.pattern import pattern_audio

TEXT = "Twenty characters..."
AUDIO = pattern_audio(TEXT)


async def suffer(provider, fault):
    """The events of one spoilt segment and a stop, the close code, and the units that it cost."""
    before, abrupt = quota_left(provider), provider.stats()["abrupt"]
    provider.fail(fault)
    async with started(provider) as client:
        await client.send("text", text=TEXT)
        events = await client.stop()
    stats = provider.stats()
    assert (stats["open"], stats["abrupt"]) == (0, abrupt)
    return events, client.socket.close_code, before - quota_left(provider) - 1


@pytest.mark.parametrize(
    ("fault", "expected", "close_code", "cost"),
    [
        ("ok", ["audio", "usage", "finish"], 1000, 10),
        ("error", ["error"], 1013, 0),
        ("passing_error", ["error"], 1013, 0),
        ("fatal", ["error"], 1011, 0),
        ("no_credit", ["error"], 1008, 0),
        ("close_1012", [], 1012, 0),
        ("close_1013", [], 1013, 0),
        ("cut", [], 1006, 0),
        ("lost", [], 1006, 10),
        ("cut_midway", ["audio"], 1006, 10),
        ("error_midway", ["audio", "error"], 1013, 10),
        ("no_usage", ["audio", "finish"], 1000, 10),
        ("warning", ["warning", "audio", "usage", "finish"], 1000, 10),
    ],
)
async def test_segment_faults(provider, fault, expected, close_code, cost):
    events, *outcome = await suffer(provider, fault)
    assert (names(events), outcome) == (expected, [close_code, cost])
    assert AUDIO.startswith(audio(events))
    assert (audio(events) == AUDIO) == ("finish" in expected)
    if "error" in expected:
        assert "builtin-fault" in events[-1]["message"]
        assert events[-1]["retryable"] == ("error" in fault)


@pytest.mark.parametrize(("fault", "sign"), [("late_audio", 0), ("stray_audio", 1), ("short_audio", -1)])
async def test_audio_that_disagrees_with_its_usage(provider, fault, sign):
    events, _, cost = await suffer(provider, fault)
    assert names(events) == ["audio", "usage", *(["audio"] if sign >= 0 else []), "finish"]
    assert audio(events).startswith(AUDIO)
    surplus = len(audio(events)) - next(event["audio_bytes"] for event in events if event["event"] == "usage")
    assert ((surplus > 0) - (surplus < 0), cost) == (sign, 10)


async def test_garbage_takes_the_place_of_a_segment(provider):
    before = quota_left(provider)
    provider.fail("garbage")
    async with started(provider) as client:
        await client.say(TEXT)
        with pytest.raises(ValueError):
            await client.receive()
        assert names(await client.stop()) == ["finish"]
    assert quota_left(provider) == before - 1


async def test_a_hang_answers_nothing_and_frees_its_slot_when_the_client_gives_up(provider):
    before, abrupt = quota_left(provider), provider.stats()["abrupt"]
    provider.fail("hang")
    async with started(provider) as client:
        await client.say(TEXT)
        await client.send("stop")
        assert provider.stats()["open"] == 1  # by which time it has read what was sent before
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.receive(), 0.1)
    wait_until(lambda: provider.stats()["open"] == 0)
    assert (quota_left(provider), provider.stats()["abrupt"]) == (before - 1, abrupt)


async def test_handshake_faults(provider):
    provider.fail("handshake_503", "no_subprotocol")
    with pytest.raises(InvalidStatus, match="503"):
        await spoken(provider, TEXT)
    async with connected(provider) as client:
        assert client.socket.subprotocol is None
    assert await spoken(provider, TEXT) == AUDIO


def test_http_faults_cost_nothing_until_audio_is_sent(provider):
    before = quota_left(provider)
    provider.fail("http_429", "http_500", "http_html", "http_cut")
    replies = [post_speech(provider, text=TEXT) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [429, 500, 200]
    assert all("builtin-fault" in reply.text for reply in replies)
    assert replies[2].headers["Content-Type"].startswith("text/html")
    with pytest.raises(httpx.RemoteProtocolError):
        post_speech(provider, text=TEXT)
    assert quota_left(provider) == before - 10 - 1


async def test_each_kind_of_operation_has_its_own_queue(tmp_path):
    with Provider(tmp_path, fault=["ok", "voices_500", "fatal"]) as provider:
        assert post_speech(provider).status_code == 200
        async with started(provider) as client:
            await client.say(TEXT)
            await client.say(TEXT)
            assert names(await client.rest()) == ["audio", "usage", "error"]
        assert [get_voices(provider).status_code for _ in range(2)] == [500, 200]


def test_an_unknown_fault_adds_nothing_to_the_script(provider):
    with pytest.raises(httpx.HTTPStatusError, match="400"):
        provider.fail("http_500", "earthquake")
    assert post_speech(provider).status_code == 200
