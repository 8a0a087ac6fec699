"""The provider's error codes and habits are unknown. These are ones that the built-in provider doesn't have."""

import asyncio
import contextlib
import struct
import types

import msgpack
import pytest
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from tests.support.relay import session, speak, until
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.protocol.limits import TEST_VOICE


class Odd:
    """Speaks a text as its own bytes. Tests override the steps."""

    limit = 3

    def __init__(self):
        self.open = self.refused = 0
        self.spoken = []

    async def handshake(self, socket, request):
        return None

    async def refuse(self, send, socket):
        await send("error", code="permission_denied", message="No.", retryable=False)

    async def start(self, send, request):
        await send("ready", sample_rate=44_100)

    async def speak(self, send, audio, socket):
        await asyncio.sleep(0.03)
        await send("audio", data=audio)
        await send("usage", units=1, audio_bytes=len(audio))

    async def free(self):
        self.open -= 1

    async def converse(self, socket):
        async def send(event, **fields):
            await socket.send(msgpack.packb({"event": event, **fields}))

        if self.open >= self.limit:
            self.refused += 1
            return await self.refuse(send, socket)
        self.open += 1
        with contextlib.suppress(ConnectionClosed):
            await send("authenticated")
            async for frame in socket:
                match msgpack.unpackb(frame):
                    case {"event": "start", "request": request}:
                        await self.start(send, request)
                    case {"event": "text", "text": text}:
                        self.spoken.append(text)
                    case {"event": "flush"}:
                        await self.speak(send, self.spoken[-1].encode("utf-16-le"), socket)
                    case {"event": "stop"}:
                        await send("finish", reason="stop")
        return await self.free()


@pytest.fixture
async def behind(launch):
    async with contextlib.AsyncExitStack() as stack:

        async def start(odd, version=1, **settings):
            options = {
                "subprotocols": [f"realtime.tts.msgpack.v{version}"],
                "process_request": odd.handshake,
                "close_timeout": 0.1,
            }
            server = await stack.enter_async_context(serve(odd.converse, "127.0.0.1", 0, **options))
            address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
            provider = types.SimpleNamespace(
                key="key", url=f"http://{address}", live_url=f"ws://{address}/v{version}/tts/live"
            )
            service = launch(beside=types.SimpleNamespace(provider=provider, key=None), **settings)
            stack.push_async_callback(asyncio.to_thread, service.terminate)  # or it reconnects to the closing server
            return service

        yield start


async def all_hear_their_own(service, count):
    texts = [f"Listener {number}." for number in range(count)]
    clients = await asyncio.gather(*(speak(service, text) for text in texts))
    assert [(client.error, client.audio.decode("utf-16-le")) for client in clients] == [(None, text) for text in texts]


@pytest.mark.parametrize("way", ["words", "unknown code", "close", 403, 429])
async def test_a_connection_limit_is_learnt_however_it_is_told(behind, way):
    class Limited(Odd):
        limit = 1

        async def handshake(self, socket, request):
            return socket.respond(way, "No.") if self.open and isinstance(way, int) else None

        async def refuse(self, send, socket):
            if way == "close":
                return await socket.close(1013)
            return await send("error", code="e42", message="Too many at once" if way == "words" else "No.")

        async def speak(self, send, audio, socket):
            await may_speak.wait()  # or one connection could serve everyone before a second was tried
            await super().speak(send, audio, socket)

    may_speak = asyncio.Event()
    service = await behind(Limited())
    async with asyncio.TaskGroup() as group:
        group.create_task(all_hear_their_own(service, 4))
        await until(lambda: service.metric("provider_connection_limit") == 1)
        may_speak.set()


async def test_a_key_that_keeps_failing_stands_aside(behind):
    class Partial(Odd):
        async def handshake(self, socket, request):
            return socket.respond(500, "No.") if request.headers["Authorization"].endswith("bad") else None

    await all_hear_their_own(await behind(Partial(), PROVIDER_KEYS="bad,good"), 2)


@pytest.mark.parametrize(
    "code", ["voice_unauthorized", "insufficient_permissions", "permission_denied", "unauthorized"]
)
async def test_one_listeners_refused_voice_harms_nobody_else(behind, code):
    class Private(Odd):
        async def start(self, send, request):
            await (send("error", code=code) if request["model_id"] == "private" else super().start(send, request))

    service = await behind(Private())
    await speak(service, "First.")
    assert (await (await session(service)).speak("Mine.", voice="private")).error == "invalid_request"
    assert service.metric("provider_connection_limit") == 3
    await all_hear_their_own(service, 5)


async def test_a_place_that_is_freed_late_does_not_shrink_the_pool(behind):
    class Lagging(Odd):
        async def free(self):
            await asyncio.sleep(0.1)
            await super().free()

    service = await behind(odd := Lagging())
    for step in range(6):
        assert (await (await session(service)).speak("Hi.", speed=1 + step / 10)).error is None
    assert (odd.refused > 0, service.metric("provider_connection_limit")) == (True, 3)


async def test_audio_that_strays_past_a_complete_usage_reaches_nobody(behind):
    class Straying(Odd):
        async def speak(self, send, audio, socket):
            socket.transport.pause_reading()
            await super().speak(send, audio, socket)
            await asyncio.sleep(0.1)
            if len(self.spoken) == 1:
                await send("audio", data=b"secret")
            socket.transport.resume_reading()

    await all_hear_their_own(await behind(Straying(), CONNECTIONS_PER_KEY=1), 4)


async def test_audio_after_a_usage_with_no_byte_count_reaches_its_own_listener(behind):
    class Uncounted(Odd):
        async def speak(self, send, audio, socket):
            await send("audio", data=audio[:4])
            await send("usage", units=1)
            await send("audio", data=audio[4:])

    await all_hear_their_own(await behind(Uncounted(), CONNECTIONS_PER_KEY=1), 3)


async def test_a_finish_that_nobody_asked_for_is_a_failure(behind):
    class Quitting(Odd):
        async def speak(self, send, audio, socket):
            await send("audio", data=audio[:4])
            await send("finish", reason="error")

    assert (await speak(await behind(Quitting()), "Cut in half.")).error == "provider_failed"


@pytest.mark.parametrize("data", [b"upstream request timeout", b"ID3\x04\x00" + bytes(99)], ids=["words", "mp3"])
async def test_what_is_not_samples_is_a_failure(behind, data):
    class Garbling(Odd):
        async def speak(self, send, audio, socket):
            await super().speak(send, data, socket)

    client = await speak(await behind(Garbling()), "Real words.")
    assert (client.error, client.audio) == ("provider_failed", b"")


async def test_no_audio_is_neither_charged_nor_cached(behind):
    class Mute(Odd):
        async def speak(self, send, audio, socket):
            await send("usage", units=0, audio_bytes=0)

    service = await behind(odd := Mute())
    for _ in range(2):
        assert (await speak(service, "~", subject="ada")).error is None
    assert (odd.spoken, service.usage()["characters"]) == (["~"] * 2, 0)


async def test_chatter_does_not_put_off_the_deadline_for_usage(behind):
    class Chatty(Odd):
        async def speak(self, send, audio, socket):
            await send("audio", data=audio)
            for _ in range(10):
                await asyncio.sleep(0.2)
                await send("heartbeat")

    service = await behind(Chatty(), PROVIDER_TIMEOUT_SECONDS=0.4)
    assert (await speak(service, "Hi.")).error == "provider_failed"


@pytest.mark.parametrize("code", ["insufficient_permissions", "unauthorized", "quota_exceeded"])
async def test_an_error_about_one_text_takes_the_key_from_nobody(behind, code):
    class Choosy(Odd):
        async def speak(self, send, audio, socket):
            await (send("error", code=code) if self.spoken[-1] == "Mine." else super().speak(send, audio, socket))

    service = await behind(Choosy())
    assert (await speak(service, "Mine.")).error
    await all_hear_their_own(service, 3)
    assert f'"code": "{code}"' in service.log


async def test_wav_is_asked_for_once_pcm_is_refused(behind):
    class WavOnly(Odd):
        async def start(self, send, request):
            self.requests.append((request["format"], request["latency"]))
            await (send("ready") if request["format"] == "wav" else send("error", code="e1", retryable=True))

        async def speak(self, send, audio, socket):
            stream = wav_header(24_000) + audio
            for chunk in stream[:7], stream[7:47], stream[47:]:
                await send("audio", data=chunk)
            await send("usage", units=1, audio_bytes=len(stream))

    odd = WavOnly()
    odd.requests = []
    service = await behind(odd, CONNECTIONS_PER_KEY=1)
    first = await speak(service, "Before the rate is known. " * 5)
    await all_hear_their_own(service, 3)
    later = await (await session(service)).speak("Faster.", speed=2)
    for client, rate in (first, 44_100), (later, 24_000):
        assert {event["sample_rate"] for event in client.named("ready") + client.named("audio")} == {rate}
    assert odd.requests == [("pcm", "balanced"), ("wav", "balanced"), ("wav", "balanced")]


async def test_a_piece_that_comes_whole_after_a_long_silence_is_heard(behind):
    class Ponderous(Odd):
        async def speak(self, send, audio, socket):
            await asyncio.sleep(2)
            await super().speak(send, audio, socket)

    await all_hear_their_own(await behind(Ponderous(), PROVIDER_TIMEOUT_SECONDS=1), 1)


async def test_version_3_against_frames_written_by_hand(behind):
    class Version3(Odd):
        async def converse(self, socket):
            async def send(event, **fields):
                await socket.send(msgpack.packb({"event": event, **fields}))

            await send("authenticated")
            await send("warning", code="early")
            async for packed in socket:
                frames.append(frame := msgpack.unpackb(packed))
                match frame:
                    case {"event": "start"}:
                        await send("ready", format="wav")
                    case {"event": "text", "text": text}:
                        await send("input_ack", inReplyTo=frame["eventId"])
                    case {"event": "flush", "segmentId": segment}:
                        samples = text.encode("utf-16-le")
                        stream = wav_header(44_100, size=4) + samples  # its sizes may mean nothing
                        if text == "Two.":
                            stream = wav_header(44_100, size=len(samples)) + samples + b"LIST\4\0\0\0INFO"
                        await send("usage", quotaRemaining=987_654)
                        if text == "Three.":
                            await send("error", code="hiccup", retryable=True, terminal=False)
                            await send("audio", audio=b"other!", segmentId="another")
                        for chunk in stream[:21], stream[21:45], stream[45:]:
                            await send("audio", audio=chunk, segmentId=segment, format="wav")
                        await send("segment_completed", segmentId=segment, units=7)
                    case {"event": "stop"}:
                        return await send("finish", reason="completed")
            return None

    frames = []
    service = await behind(Version3(), version=3, CONNECTIONS_PER_KEY=1)
    client = await (await session(service)).speak("One.", "Two.", "Three.", speed=1.5, language="de")
    assert (client.error, client.audio.decode("utf-16-le")) == (None, "One.Two.Three.")
    assert ([usage["units"] for usage in client.named("usage")], "987654" in repr(client.events)) == ([7] * 3, False)
    start, *spoken = frames[:7]
    wanted = {"voiceId": TEST_VOICE, "modelId": "fishaudio-s21pro-flash", "format": "wav", "latency": "balanced"}
    assert (start["mode"], start["request"]) == ("reliable", wanted | {"speed": 1.5, "language": "de"})
    assert [(frame["event"], frame.get("sequence")) for frame in spoken[::2]] == [("text", 1), ("text", 2), ("text", 3)]
    ids = [frame["eventId"] for frame in frames] + [frame["segmentId"] for frame in spoken[1::2]]
    assert len(set(ids)) == len(ids)


def wav_header(rate, size=0):
    return struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 0, b"WAVEfmt ", 16, 1, 1, rate, 2 * rate, 2, 16, b"data", size)


async def test_a_voice_that_ends_its_connection_is_no_outage_for_others(behind):
    class Abrupt(Odd):
        async def start(self, send, request):
            is_odd = request["model_id"] == "odd"
            await (send("error", code="e1", retryable=True) if is_odd else super().start(send, request))

    service = await behind(Abrupt(), OVERFLOW="http")
    await (await (await session(service)).start("odd")).read("ready")
    await all_hear_their_own(service, 1)
    assert '"scope": "one voice"' in service.log


async def test_words_that_get_no_audio_are_a_failure(behind):
    class Mute(Odd):
        async def speak(self, send, audio, socket):
            await send("usage", units=0, audio_bytes=0)

    assert (await speak(await behind(Mute()), "Real words.")).error == "provider_failed"


@pytest.mark.parametrize("message", ["Realtime TTS is not enabled.", "No."])
async def test_an_account_that_is_refused_only_at_the_flush_is_served_by_http(behind, provider, message):
    class Late(Odd):
        async def speak(self, send, audio, socket):
            await send("error", code="permission_denied", message=message)

    service = await behind(Late(), OVERFLOW="http", PROVIDER_HTTP_URL=provider.url, PROVIDER_KEYS=provider.key)
    assert (await speak(service, "By HTTP.")).audio == pattern_audio("By HTTP.")
