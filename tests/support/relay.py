"""A client of the realtime protocol that remembers what it was sent, and when."""

import asyncio
import contextlib
import itertools
import time

import msgpack
from websockets.asyncio.client import connect as connect_socket
from websockets.exceptions import ConnectionClosed

from tests.support.processes import pause_between_polls
from ticketsvc.protocol.limits import SUBPROTOCOL, TEST_VOICE

BYTES_PER_SECOND = 88_200
open_sockets = []
_numbers = itertools.count()


def prose(sentences):
    """Sentences of 58 characters that have not been spoken before."""
    return " ".join(
        f"Line number {next(_numbers):06} comes now, and it takes a while to say." for _ in range(sentences)
    )


def pieces_of(provider, text, since=0):
    """The text, cut as the provider's bills say that it was."""
    ends = list(itertools.accumulate(bill["characters"] for bill in provider.stats()["billed"][since:]))
    assert ends[-1] == len(text)
    return [text[start:end] for start, end in itertools.pairwise([0, *ends])]


class Client:
    def __init__(self, socket):
        self.socket, self.events = socket, []

    async def send(self, event, **fields):
        await self.send_frame(msgpack.packb({"event": event, **fields}))

    async def send_frame(self, frame):
        with contextlib.suppress(ConnectionClosed):  # the reason is in the events
            await self.socket.send(frame)

    async def start(self, voice=TEST_VOICE, **request):
        await self.send("start", request={"model_id": voice, "format": "pcm"} | request)
        return self

    async def say(self, *texts):
        for text in texts:
            for offset in range(0, len(text), 2_000):
                await self.send("text", text=text[offset : offset + 2_000])
            await self.send("flush")
        return self

    async def read(self, name=None):
        """The next event of that name, or None once the socket has closed."""
        with contextlib.suppress(ConnectionClosed):
            while True:
                self.events.append(msgpack.unpackb(await self.socket.recv()) | {"at": time.monotonic()})
                if self.events[-1]["event"] == name:
                    return self.events[-1]
        return None

    async def finish(self):
        await self.send("stop")
        await self.read()
        return self

    async def speak(self, *texts, **request):
        await self.start(**request)
        await self.say(*texts)
        return await self.finish()

    def vanish(self):
        self.socket.transport.abort()

    def named(self, name):
        return [event for event in self.events if event["event"] == name]

    @property
    def audio(self):
        return b"".join(event["data"] for event in self.named("audio"))

    @property
    def error(self):
        return next((event["code"] for event in self.named("error")), None)

    @property
    def message(self):
        return self.named("error")[0]["message"]

    @property
    def close_code(self):
        return self.socket.close_code


async def connect(server, token=None, path="", **options):
    """Sends `token` in the first frame. For a header, pass `additional_headers`."""
    options = {"subprotocols": [SUBPROTOCOL], "proxy": None, "ping_interval": None, "open_timeout": 60} | options
    client = Client(await connect_socket(server.live_url + path, **options))
    open_sockets.append(client.socket)
    if token is not None:
        await client.send("auth", token=token)
    return client


async def session(service, **claims):
    return await connect(service, (await asyncio.to_thread(service.issue, **claims))["ticket"])


async def speak(service, *texts, **claims):
    return await (await session(service, **claims)).speak(*texts)


async def until(condition, seconds=15):
    began = time.monotonic()
    async with asyncio.timeout(seconds):
        while not (result := await asyncio.to_thread(condition)):
            await asyncio.sleep(pause_between_polls(began))
    return result


async def close_sockets():
    """Call this at the end of a test that leaves sessions open. Those of an earlier test's loop can't be closed."""
    own = [socket for socket in open_sockets if socket.loop is asyncio.get_running_loop()]
    open_sockets[:] = [socket for socket in open_sockets if socket.loop is not asyncio.get_running_loop()]
    for socket in own:
        socket.transport.abort()
        await socket.wait_closed()
