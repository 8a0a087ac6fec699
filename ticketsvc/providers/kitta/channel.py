"""A WebSocket to the provider that carries MessagePack events.

It is a protocol callback on websockets' sans-I/O client: no task wakes for a frame, a whole read is
handled at once, and no redirect is followed.
"""

import asyncio
import contextlib
import logging
import socket
import ssl
import sys
from typing import Protocol, cast

import msgpack
from websockets.client import ClientProtocol
from websockets.frames import Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from ticketsvc.protocol.codec import pack
from ticketsvc.protocol.limits import CONTAINER_ITEMS
from ticketsvc.providers import faults
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.kitta.error_events import from_close
from ticketsvc.providers.kitta.wire import Frame

_LARGEST_FRAME = 16 * 1024 * 1024
_CLOSE_SECONDS = 2
_BATCH_BYTES = 256 * 1024
# websockets logs the Authorization header at DEBUG. This logger belongs to no tree that a host could turn up.
_SILENT = logging.Logger("silent", logging.CRITICAL + 1)


class Receiver(Protocol):
    def channel_opened(self) -> None: ...

    def frames_received(self, frames: list[Frame], *, are_stale: bool) -> None:
        """Stale frames were sent before the provider read our last ping. An unreadable frame has no fields."""

    def channel_closed(self, fault: Fault) -> None: ...


class Channel(asyncio.Protocol):
    def __init__(self, url: str, subprotocol: str, headers: dict[str, str], receiver: Receiver) -> None:
        self.answers_pings = False
        self._pings = self._answered = 0
        self._uri = parse_uri(url)
        self._subprotocol = subprotocol
        self._headers = headers
        self._receiver = receiver
        self._websocket = ClientProtocol(
            self._uri, subprotocols=[Subprotocol(subprotocol)], max_size=_LARGEST_FRAME, logger=_SILENT
        )
        self._transport: asyncio.Transport | None = None
        self._fragments: list[bytes] = []
        self._fault: Fault | None = None
        self._batching = False
        self._close_timer: asyncio.TimerHandle | None = None

    async def connect(self, tls: ssl.SSLContext) -> None:
        loop, uri = asyncio.get_running_loop(), self._uri
        await loop.create_connection(lambda: self, uri.host, uri.port, ssl=tls if uri.secure else None)

    @property
    def is_open(self) -> bool:
        return self._websocket.state is State.OPEN

    @property
    def owes_pong(self) -> bool:
        return self.answers_pings and self._answered < self._pings

    @property
    def closed_before_ping(self) -> bool:
        """Whether the provider sent a close before it had read our last ping, and so before what followed that."""
        return self.owes_pong and self._websocket.close_rcvd is not None and bool(self._websocket.close_rcvd_then_sent)

    def send(self, *frames: Frame, ping_first: bool = False) -> None:
        if self.is_open:
            if ping_first:
                self._websocket.send_ping(b"%d" % (self._pings + 1))
                self._pings += 1
            for frame in frames:
                self._websocket.send_binary(pack(frame))
            self._write()

    def close(self) -> None:
        """`channel_closed` follows once the provider has closed its side, which is when it frees the slot."""
        self.batch_reads(False)
        if self.is_open:
            self._websocket.send_close(1000)
            self._write()
        if self._transport and not self._close_timer:
            wait = 0 if self._websocket.state is State.CONNECTING else _CLOSE_SECONDS
            self._close_timer = asyncio.get_running_loop().call_later(wait, self._transport.abort)

    def batch_reads(self, on: bool) -> None:
        """While on, the kernel doesn't wake us for small reads. Only Linux wakes us when it is turned off again."""
        if sys.platform == "linux" and on != self._batching and self._transport:
            self._batching = on
            if connection := self._transport.get_extra_info("socket"):
                with contextlib.suppress(OSError):  # closed already
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, _BATCH_BYTES if on else 1)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        request = self._websocket.connect()
        request.headers.update(self._headers)
        self._websocket.send_request(request)
        self._write()

    def data_received(self, data: bytes) -> None:
        self._websocket.receive_data(data)
        frames: list[Frame] = []
        for received in self._websocket.events_received():
            if isinstance(received, Response):
                self._check_handshake(received)
            elif isinstance(received, Request):
                continue
            elif received.opcode is Opcode.PONG:
                self._hand_over(frames)
                if bytes(received.data) == b"%d" % self._pings:
                    self.answers_pings, self._answered = True, self._pings
            elif received.opcode <= Opcode.BINARY and not self._fault:
                self._fragments.append(bytes(received.data))
                if received.fin:
                    frames.append(_decode(b"".join(self._fragments)))
                    self._fragments.clear()
        self._write()
        if self._websocket.parser_exc and not self._fault:
            frames.append({})
        self._hand_over(frames)
        if self._websocket.close_expected() or self._websocket.handshake_exc:
            self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        if self._close_timer:
            self._close_timer.cancel()
        close = self._websocket.close_rcvd
        self._receiver.channel_closed(self._fault or from_close(close.code if close else None))

    def _hand_over(self, frames: list[Frame]) -> None:
        if frames:
            self._receiver.frames_received(frames, are_stale=self.owes_pong)
            frames.clear()

    def _check_handshake(self, response: Response) -> None:
        if self._websocket.handshake_exc:
            self._fault = faults.from_status(response.status_code)
        elif self._websocket.subprotocol != self._subprotocol:
            self._fault = Fault(Kind.TRANSIENT, f"did not agree to the subprotocol {self._subprotocol}")
            self.close()
        else:
            self._receiver.channel_opened()

    def _write(self) -> None:
        data = b"".join(self._websocket.data_to_send())
        if data and self._transport and not self._transport.is_closing():
            self._transport.write(data)


def _decode(frame: bytes) -> Frame:
    try:
        event = msgpack.unpackb(frame, max_array_len=CONTAINER_ITEMS, max_map_len=CONTAINER_ITEMS)
    except (ValueError, OverflowError, msgpack.UnpackException):
        return {}
    return event if isinstance(event, dict) else {}
