"""A bare client of the provider's two routes."""

import asyncio
from contextlib import asynccontextmanager, suppress

import msgpack
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.support import relay
from tests.support.processes import http
from ticketsvc.protocol.limits import SUBPROTOCOL, TEST_VOICE


class Client(relay.Client):
    async def receive(self):
        return msgpack.unpackb(await self.socket.recv())

    async def until(self, name):
        events = [await self.receive()]
        while events[-1]["event"] != name:
            events.append(await self.receive())
        return events

    async def rest(self):
        """Every event up to the close."""
        events = []
        with suppress(ConnectionClosed):
            while True:
                events.append(await self.receive())
        return events

    async def stop(self):
        await self.send("stop")
        return await self.rest()


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@asynccontextmanager
async def connected(provider, headers=None, subprotocols=(SUBPROTOCOL,)):
    headers = bearer(provider.key) if headers is None else headers
    async with connect(provider.live_url, subprotocols=subprotocols, additional_headers=headers, proxy=None) as socket:
        yield Client(socket)


@asynccontextmanager
async def started(provider, headers=None, **request):
    async with connected(provider, headers) as client:
        await client.start(**request)
        await client.until("ready")
        yield client


async def spoken(provider, text, **request):
    """The audio of a session of one segment."""
    async with started(provider, **request) as client:
        await client.say(text)
        events = await client.stop()
    assert names(events)[-2:] == ["usage", "finish"]
    return audio(events)


def names(events):
    """The events' names, with a run of audio as one."""
    listed = [event["event"] for event in events]
    return [name for name, before in zip(listed, [None, *listed], strict=False) if not name == before == "audio"]


def audio(events):
    return b"".join(event["data"] for event in events if event["event"] == "audio")


def post_speech(provider, headers=None, **fields):
    body = {"text": "Hello there.", "reference_id": TEST_VOICE} | fields
    return http.post(f"{provider.url}/v1/tts", json=body, headers=bearer(provider.key) | (headers or {}))


def get_voices(provider, **query):
    return http.get(f"{provider.url}/api/open/v1/voices", params=query, headers=bearer(provider.key))


def quota_left(provider):
    """Spends one unit to find out."""
    return int(post_speech(provider, text="a").headers["X-OpenAPI-Quota-Remaining"])


async def play(app, scope, *messages):
    """What the app sends for those ASGI messages. With no socket between, they all come before any of its timers."""
    received, sent = asyncio.Queue(), asyncio.Queue()
    for message in messages:
        received.put_nowait(message)
    await app({"query_string": b""} | scope, received.get, sent.put)
    return [sent.get_nowait() for _ in range(sent.qsize())]
