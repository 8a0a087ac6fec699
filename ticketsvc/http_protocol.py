"""uvicorn's protocol, with limits on a request and fewer system calls. WebSockets inherit its transport."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ticketsvc.asgi import BODY_SECONDS, HAS_ARRIVED

REQUEST_SECONDS = BODY_SECONDS + 2
HEADER_BYTES = 64 * 1024
_GATHER_BYTES = 64 * 1024


class _GatheringTransport:
    """Makes one system call of the small writes in one turn of the loop: a head and its body, or several events."""

    __slots__ = ("_pieces", "_size", "_transport")

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._pieces: list[bytes] = []
        self._size = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        self._size += len(data)
        self._pieces.append(data)
        if self._size > _GATHER_BYTES:  # so that the transport can push back
            self._flush()
        elif len(self._pieces) == 1:
            asyncio.get_running_loop().call_soon(self._flush)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        pieces, self._pieces, self._size = self._pieces, [], 0
        if pieces and not self._transport.is_closing():
            self._transport.writelines(pieces)


class HttpProtocol(HttpToolsProtocol):
    """uvicorn would wait for a request for ever, and hold any amount of headers."""

    _header_bytes: int | None = 0
    _is_arriving = True
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, _GatheringTransport(transport)))
        self._start_clock()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_clock()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._is_arriving = True
        if self._header_bytes is not None:
            self._header_bytes += len(data)
        super().data_received(data)
        if self._is_arriving:  # most requests come in one read, and need no timer
            self._start_clock()
        if (self._header_bytes or 0) > HEADER_BYTES:
            self.send_400_response("The request's headers are too large.")

    def on_message_begin(self) -> None:
        self._is_arriving = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._header_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._header_bytes, self._is_arriving = 0, False
        cast("dict[str, Any]", self.scope)[HAS_ARRIVED] = True
        self._stop_clock()
        super().on_message_complete()

    def _start_clock(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(REQUEST_SECONDS, self.transport.abort)

    def _stop_clock(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None
