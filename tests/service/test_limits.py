"""Each limit refuses clearly, and no flood locks out a valid user."""

import asyncio
import contextlib
import json

import msgpack
import pytest

from tests.support.relay import BYTES_PER_SECOND, connect, session, speak, until
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.protocol.limits import TEST_VOICE


async def raw_reply(service, *pieces):
    """What the service says to these bytes before it closes the connection. A number is a pause."""
    reader, writer = await asyncio.open_connection("127.0.0.1", service.port)
    reply = b""
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        for piece in pieces:
            if isinstance(piece, bytes):
                writer.write(piece)
            else:
                await asyncio.sleep(piece)
        while chunk := await asyncio.wait_for(reader.read(4_096), 20):
            reply += chunk
    return reply


def post(service, *headers):
    lines = ["POST /v1/tickets HTTP/1.1", "Host: localhost", f"Authorization: Bearer {service.key}", *headers, "", ""]
    return "\r\n".join(lines).encode()


async def test_large_requests_are_refused_without_being_read(service):
    assert b" 413 " in await raw_reply(service, post(service, "Content-Length: 999999999"))
    chunk = b"10000\r\n" + b" " * 0x10000 + b"\r\n"
    assert b"limit_exceeded" in await raw_reply(
        service, post(service, "Transfer-Encoding: chunked"), chunk, chunk, chunk[:9]
    )
    assert b"too large" in await raw_reply(service, b"GET / HTTP/1.1\r\nX: " + b"x" * 70_000)
    assert b" 400 " in await raw_reply(service, post(service, "X: " + "x" * 66_000))
    assert b" 201 " in await raw_reply(service, post(service, "X: " + "x" * 65_000, "Connection: close"))
    trailers = b"0\r\n" + b"X: x\r\n" * 12_000
    assert b"too large" in await raw_reply(service, post(service, "Transfer-Encoding: chunked"), trailers)


async def test_pipelined_requests_are_bounded(service):
    served = await raw_reply(service, post(service) * 99, post(service, "Connection: close"))
    assert served.count(b" 201 ") == 100
    assert b" 400 " in await raw_reply(service, b"GET /healthz HTTP/1.1\r\n\r\n" * 500)


@pytest.mark.parametrize("connection", ["Upgrade, HTTP2-Settings", "Upgrade, close"])
async def test_an_offer_of_http_2_loses_no_limit(service, connection):
    offer = "Upgrade: h2c", f"Connection: {connection}"
    sized = post(service, *offer, "Content-Length: 16"), b'{"max_chars":17}'
    chunked = post(service, *offer, "Transfer-Encoding: chunked"), b'10\r\n{"max_chars":17}\r\n0\r\n\r\n'
    last = post(service, "Connection: close")
    for head, body in sized, chunked:
        for pieces in (head + body + last,), (head, 0.05, body + last):
            assert b'"max_chars":17' in await raw_reply(service, *pieces)


async def test_slow_and_silent_requests_are_ended(service):
    healthy = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    silent, half, body, second, answered_early = await asyncio.gather(
        raw_reply(service),
        raw_reply(service, healthy[:20]),
        raw_reply(service, post(service, "Content-Length: 9"), b"{"),
        raw_reply(service, healthy, healthy[:20]),
        raw_reply(service, b"GET /healthz HTTP/1.1\r\nContent-Length: 1\r\n\r\n", 0.5, b"x"),
    )
    assert b" 200 " in answered_early
    assert (silent, half, b" 408 " in body, second.count(b"HTTP/1.1 ")) == (b"", b"", True, 1)


async def test_a_long_reply_is_not_cut_for_the_request_behind_it(launch):
    service = launch({"seconds_per_char": 1, "pace": 1})
    body = json.dumps({"text": "x" * 14, "reference_id": TEST_VOICE, "format": "pcm"}).encode()
    head = post(service, f"Content-Length: {len(body)}").replace(b"/v1/tickets", b"/v1/tts")
    last = post(service, "Connection: close")
    reply = await raw_reply(service, head, body, 0.2, last[:20], 13, last[20:])
    assert (len(reply) > 14 * BYTES_PER_SECOND, b" 201 " in reply[-1_000:]) == (True, True)


def test_deep_bodies_are_refused(service):
    for depth in 17, 50_000:
        reply = service.request("POST", "/v1/tickets", content=b'{"subject":' + b"[" * depth + b"]" * depth + b"}")
        assert (reply.status_code, "nested" in reply.json()["message"]) == (400, True)


async def test_an_article_sent_a_letter_at_a_time_is_no_flood(service):
    client = await (await session(service, max_chars=50_000)).start()
    sentences = [f"Sentence {number:04} of an article that is sent all at once."[:50] for number in range(1_000)]
    for sentence in sentences:
        for letter in (*sentence, "", "", ""):
            await client.send("text", text=letter)
        await client.send("flush")
    await client.finish()
    assert (client.error, client.audio) == (None, b"".join(map(pattern_audio, sentences)))


@pytest.mark.parametrize(
    ("event", "count"),
    [({"event": "ping"}, 6_000), ({"event": "flush"}, 6_000), ({"event": "text", "text": ""}, 300_000)],
)
async def test_a_flood_of_events_is_refused(service, event, count):
    client = await (await session(service)).start()
    reading = asyncio.create_task(client.read())
    for _ in range(count):
        if reading.done():
            break
        await client.send_frame(msgpack.packb(event))
        await asyncio.sleep(0)
    await reading
    assert (client.error, client.close_code) == ("rate_limited", 1013)


async def test_a_sessions_queue_is_bounded(launch):
    service = launch({"first_audio_delay": 0.5})
    client = await (await (await session(service)).start()).say(*["x"] * 2_100)
    await client.read("usage")
    await client.send("cancel")
    await client.read()
    assert (client.error, "2,000 segments" in client.message) == ("limit_exceeded", True)


async def test_sessions_are_bounded_and_a_refusal_spends_no_ticket(launch):
    service = launch(MAX_SESSIONS=3, MAX_SESSIONS_PER_SUBJECT=2)
    ticket = service.issue(subject="ada")["ticket"]
    inside = [await session(service, subject="ada") for _ in range(2)]
    await asyncio.gather(*(client.read("authenticated") for client in inside))
    assert (await (await connect(service, ticket)).speak("Third.")).error == "rate_limited"
    await (await session(service, subject="bob")).read("authenticated")
    assert (await speak(service, "Fourth.")).error == "busy"
    inside[0].vanish()
    await until(lambda: service.metric("sessions") == 2)
    assert (await (await connect(service, ticket)).speak("Now.")).error is None


async def test_silent_sockets_make_way_for_a_valid_user(launch):
    service = launch(MAX_UNAUTHENTICATED_PER_ADDRESS=5)
    silent = [await connect(service) for _ in range(60)]
    assert (await speak(service, "Let me in.")).error is None
    await asyncio.gather(*(client.read() for client in silent))
    assert [client.error for client in silent[:20]] == ["rate_limited"] * 20
    assert silent[-1].error == "auth_timeout"


async def test_failed_logins_are_limited_and_valid_ones_are_not(launch):
    service = launch(FAILED_LOGINS_PER_MINUTE=10)
    replies = [service.request("POST", "/v1/tickets", f"tsk_guess{number}") for number in range(15)]
    assert [reply.status_code for reply in replies] == [401] * 10 + [429] * 5
    assert replies[-1].headers["retry-after"]
    assert (await (await connect(service, "guess")).speak("No.")).error == "rate_limited"
    assert len({service.issue()["id"] for _ in range(300)}) == 300
    assert (await speak(service, "Let me in.")).error is None


async def test_an_idle_session_ends_and_a_busy_one_does_not(launch):
    service = launch({"first_audio_delay": 2.5}, IDLE_SECONDS=1)
    idle = await session(service)
    assert (await speak(service, "Slow to start.")).error is None
    await idle.read()
    assert (idle.error, "idle" in idle.message) == ("session_expired", True)
