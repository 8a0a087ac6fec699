import asyncio
import json
import socket
from contextlib import AsyncExitStack

import msgpack
import pytest
from websockets.client import ClientProtocol
from websockets.exceptions import InvalidStatus
from websockets.uri import parse_uri

from tests.builtin.client import audio, bearer, connected, names, play, post_speech, quota_left, spoken, started
from tests.support.processes import Provider, wait_until
from ticketsvc.builtin.app import create_app
from ticketsvc.builtin.options import Options
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.builtin.voices import OTHER_VOICE
from ticketsvc.protocol.limits import SUBPROTOCOL, TEST_VOICE


async def test_a_session_sent_without_waiting_is_answered_in_order(provider):
    async with connected(provider) as client:
        await client.start(model_id=OTHER_VOICE, speed=1.5)
        await client.say("The first segment.")
        await client.say("  ")
        await client.send("text", text="Left for stop.", request_id="mine")
        events = await client.stop()
    assert names(events) == ["authenticated", "ready", "audio", "usage", "audio", "usage", "finish"]
    assert client.socket.close_code == 1000
    assert [event["sequence"] for event in events] == list(range(1, len(events) + 1))
    assert events[-1]["request_id"] == "mine"
    assert events[1]["sample_rate"] == events[2]["sample_rate"] == 44_100
    assert len(events[2]["data"]) == 1001
    expected = [pattern_audio(text, OTHER_VOICE, 1.5) for text in ("The first segment.", "Left for stop.")]
    assert audio(events) == b"".join(expected)
    usages = [event for event in events if event["event"] == "usage"]
    assert [(usage["units"], usage["audio_bytes"]) for usage in usages] == [
        (9, len(expected[0])),
        (7, len(expected[1])),
    ]


def test_the_pattern_tells_text_voice_and_speed_apart():
    variants = [pattern_audio("abc"), pattern_audio("abd"), pattern_audio("abc", OTHER_VOICE)]
    assert len({*variants, pattern_audio("abc", speed=2)}) == 4
    assert pattern_audio("abc", speed=1) == variants[0]
    assert len(pattern_audio("a" * 100, seconds_per_char=0.01)) == 2 * 44_100


@pytest.mark.parametrize(("token", "first"), [(None, "authenticated"), ("wrong", "error")])
async def test_the_first_frame_can_authenticate(provider, token, first):
    async with connected(provider, headers={}) as client:
        await client.send("auth", token=token or provider.key)
        assert (await client.receive())["event"] == first


async def session_of(options, *events):
    """The server's events and its close code, for a client that sends those events and then nothing."""
    scope = {"type": "websocket", "path": "/v1/tts/live", "subprotocols": [SUBPROTOCOL], "headers": []}
    frames = [{"type": "websocket.receive", "bytes": msgpack.packb(event)} for event in events]
    _, *sent, close = await play(create_app(options), scope, {"type": "websocket.connect"}, *frames)
    return [msgpack.unpackb(message["bytes"]) for message in sent], close["code"]


async def test_a_silent_stranger_is_sent_away(monkeypatch):
    monkeypatch.setattr("ticketsvc.builtin.realtime.AUTH_SECONDS", 0.01)
    events, _ = await session_of(Options(engine="pattern"))
    assert [event["code"] for event in events] == ["auth_timeout"]


async def test_only_an_idle_connection_times_out():
    events, close_code = await session_of(
        Options(keys=("key",), engine="pattern", first_audio_delay=0.05, idle_timeout=0.01),
        {"event": "auth", "token": "key"},
        {"event": "start", "request": {"model_id": TEST_VOICE, "format": "pcm"}},
        {"event": "text", "text": "Hello."},
        {"event": "flush"},
    )
    assert (names(events), close_code) == (["authenticated", "ready", "audio", "usage"], 1000)


@pytest.mark.parametrize(("options", "status"), [({"headers": bearer("wrong")}, 401), ({"subprotocols": None}, 400)])
async def test_a_bad_handshake_is_refused_before_the_101(provider, options, status):
    with pytest.raises(InvalidStatus) as refused:
        async with connected(provider, **options):
            pass
    assert refused.value.response.status_code == status


@pytest.mark.parametrize("field", [{"model_id": "nobody"}, {"engine_model_id": "fishaudio-s1"}, {"speed": 3}])
async def test_a_bad_start_is_refused_by_name(provider, field):
    async with connected(provider) as client:
        await client.start(**field)
        _, error = await client.rest()
    assert (error["code"], error["retryable"], client.socket.close_code) == ("invalid_request", False, 1008)
    assert next(iter(field)) in error["message"]


@pytest.mark.parametrize("event", ["ping", "cancel", "narrate", "heard"])
async def test_the_relays_own_events_are_refused(provider, event):
    async with started(provider) as client:
        await client.send(event, markup="plain", seconds=0)
        assert [event["code"] for event in await client.rest()] == ["invalid_request"]


async def test_stats_show_settings_and_bills_but_no_text_or_key(provider):
    await spoken(provider, "Canary 你好", volume=2, colour=b"red")
    stats = provider.stats()
    settings = {"model_id": TEST_VOICE, "format": "pcm", "speed": 1, "volume": 2}
    assert stats["last_start"] == settings | {"unknown_fields": ["colour"]}
    bill = {"characters": 9, "units": 6, "key": 0, "voice": TEST_VOICE, "route": "realtime", "usage_sent": True}
    assert stats["billed"][-1] == bill
    assert "Canary" not in json.dumps(stats) + provider.log
    assert provider.key not in json.dumps(stats)


async def test_clients_that_vanish_while_being_answered_leave_no_slot_quota_or_error_behind(tmp_path):
    async def vanish(delay):
        async with connected(provider) as client:
            await client.start()
            await client.say("a" * 500)
            if delay:
                await asyncio.sleep(delay)
            client.socket.transport.abort()

    with Provider(tmp_path, connections=100, quota=100_000, frame_bytes=64) as provider:
        provider.fail(*["ok", "error", "warning"] * 100)
        for _ in range(50):
            await asyncio.gather(*(vanish(delay) for delay in (0, 0, 0.001, 0.003)))
        wait_until(lambda: provider.stats()["open"] == 0)
        stats = provider.stats()
        assert quota_left(provider) == 100_000 - stats["units"] - 1
        assert stats["abrupt"] > 0
    assert "Exception" not in provider.log


def test_clients_that_vanish_at_the_handshake_are_no_crash(tmp_path):
    with Provider(tmp_path, connections=0) as provider:
        handshake = ClientProtocol(parse_uri(provider.live_url), subprotocols=[SUBPROTOCOL]).connect()
        handshake.headers.update(bearer(provider.key))
        for _ in range(50):
            with socket.create_connection(("127.0.0.1", provider.port)) as connection:
                connection.sendall(handshake.serialize())
        wait_until(lambda: provider.stats()["handshakes"] == 50)
    assert "Exception" not in provider.log


async def test_each_key_has_its_own_connections(tmp_path):
    with Provider(tmp_path, key=["one", "two"]) as provider:
        async with AsyncExitStack() as stack:
            clients = [await stack.enter_async_context(started(provider)) for _ in range(3)]
            async with connected(provider) as fourth:
                assert [event["code"] for event in await fourth.rest()] == ["permission_denied"]
            clients.append(await stack.enter_async_context(started(provider, bearer("two"))))
            assert provider.stats()["open"] == 4
            await clients.pop(0).stop()
            await spoken(provider, "The slot is free at once.")
            for client in clients:
                await client.stop()
        stats = provider.stats()
    assert [stats[name] for name in ("open", "peak_open", "connects", "refused", "abrupt")] == [0, 3, 5, 1, 0]


async def test_quota_and_session_limits_end_a_session_after_its_accepted_segments(tmp_path):
    with Provider(tmp_path, quota=14, session_units=10) as provider:
        for code in ("limit_exceeded", "quota_exceeded"):
            async with started(provider) as client:
                await client.say("Twelve chars")
                await client.say("Eight ch" if code == "quota_exceeded" else "Twelve chars")
                events = await client.rest()
            assert names(events) == ["audio", "usage", "error"]
            assert events[-1]["code"] == code
        assert events[-2]["quota_remaining"] == 2
        assert post_speech(provider).status_code == 402
        assert provider.stats()["units"] == 12


async def test_quota_is_reserved_at_the_flush_and_only_heard_segments_are_charged(tmp_path):
    with Provider(tmp_path, quota=1000, pace=0.01) as provider:
        async with started(provider) as client:
            await client.say("a" * 200)
            await client.say("b" * 400)
            await client.receive()
            assert quota_left(provider) == 1000 - 100 - 200 - 1
            client.socket.transport.abort()
        wait_until(lambda: provider.stats()["open"] == 0)
        assert quota_left(provider) == 1000 - 100 - 2
        stats = provider.stats()
    assert stats["abrupt"] == 1
    assert [(bill["units"], bill["usage_sent"]) for bill in stats["billed"] if bill["route"] == "realtime"] == [
        (100, False)
    ]


async def test_delays_hold_things_back(tmp_path):
    now = asyncio.get_running_loop().time
    with Provider(tmp_path, connect_delay=0.1, first_audio_delay=0.1, pace=1) as provider:
        began = now()
        async with started(provider) as client:
            flushed = now()
            await client.say("a" * 100)
            await client.receive()
            heard = now()
            await client.until("usage")
            ended = now()
    assert flushed - began > 0.09
    assert heard - flushed > 0.09
    assert ended - flushed > 0.24


async def test_pcm_can_be_refused(tmp_path):
    with Provider(tmp_path, refuse_pcm=True) as provider:
        async with connected(provider) as client:
            await client.start()
            assert (await client.rest())[-1]["code"] == "provider_unavailable"
        assert (await spoken(provider, "Hello.", format="wav"))[44:] == pattern_audio("Hello.")


async def test_realtime_can_be_disabled_while_http_works(tmp_path):
    with Provider(tmp_path, realtime_disabled=True) as provider:
        async with connected(provider) as client:
            (error,) = await client.rest()
        assert (error["code"], "not enabled" in error["message"]) == ("permission_denied", True)
        assert post_speech(provider).status_code == 200
