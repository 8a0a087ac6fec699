"""A TCP proxy that puts a database at a distance."""

import asyncio
import contextlib
import threading
from urllib.parse import urlsplit


class DistantDatabase:
    """`with DistantDatabase(postgres_url, 0.03) as distant:` gives `distant.url`, which is 30 ms away and back.

    It runs on a thread of its own, so blocking code can use it. `round_trip` may be changed at any time.
    """

    def __init__(self, url, round_trip=0.0):
        self.round_trip = round_trip
        self.passes = None
        """While this is a function, a request is held back unless that is true of its bytes."""
        self.messages = []
        """The bytes that a connection sent before it was answered, for each round trip."""
        self._target = urlsplit(url)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._transports = set()

    def __enter__(self):
        self._thread.start()
        listening = asyncio.start_server(self._connect, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        port = self._server.sockets[0].getsockname()[1]
        self.url = self._target.geturl().replace(f":{self._target.port}/", f":{port}/")
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self):
        self._server.close()
        self.passes = None
        for transport in self._transports:
            transport.abort()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)

    async def _connect(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target.port)
        self._transports |= {writer.transport, far_writer.transport}
        unanswered = None

        def note_request(data):
            nonlocal unanswered
            if unanswered is None:
                self.messages.append(unanswered := bytearray())
            unanswered += data

        def note_answer(data):
            nonlocal unanswered
            unanswered = None

        await asyncio.gather(
            self._carry(reader, far_writer, note_request, are_requests=True),
            self._carry(far_reader, writer, note_answer),
        )

    async def _carry(self, reader, writer, note, *, are_requests=False):
        in_flight = asyncio.Queue()

        async def deliver():
            while (arrival := await in_flight.get())[1]:
                await asyncio.sleep(arrival[0] - self._loop.time())
                while are_requests and (passes := self.passes) and not passes(arrival[1]):
                    await asyncio.sleep(0.02)
                if not writer.is_closing():
                    writer.write(arrival[1])
            writer.close()

        delivery = asyncio.create_task(deliver())
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                note(data)
                in_flight.put_nowait((self._loop.time() + self.round_trip / 2, data))
        in_flight.put_nowait((0, b""))
        await delivery
