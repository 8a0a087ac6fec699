"""A reply on a reading's link, which ends when its client leaves or the link dies."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocketDisconnect

from ticketsvc.plumbing.asgi import error_response
from ticketsvc.readings.listeners import AudioRequest, WatchedRequest
from ticketsvc.runtime import Runtime
from ticketsvc.web.endpoint import as_refusal, report
from ticketsvc.web.streaming import StreamedReply, until_client_leaves

_PROMPT_BYTES = 64 * 1024


class LinkResponse:
    """Waits for the first bytes before it sends a status, so that an early failure is a JSON error.

    With `begins_at_once` it doesn't, for a body that may have nothing to send for a long while.
    """

    def __init__(
        self,
        runtime: Runtime,
        request: Request,
        listener: AudioRequest,
        headers: dict[str, str],
        body: AsyncGenerator[bytes],
        *,
        status: int = 200,
        begins_at_once: bool = False,
    ) -> None:
        self._runtime = runtime
        self._request = request
        self._listener = listener
        self._body = body
        self._status = status
        self._headers = headers
        self._begins_at_once = begins_at_once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        listeners, reading = self._runtime.readings.listeners, self._listener.contents.reading
        reply = StreamedReply(send, self._runtime.settings.stall_seconds)
        try:
            with listeners.place(self._listener):
                async with contextlib.aclosing(self._body), listeners.watch(self._listener) as watched:
                    awaiting_departure = asyncio.create_task(_abort_on_departure(receive, watched))
                    try:
                        await self._stream(reply)
                    finally:
                        awaiting_departure.cancel()
        except (ClientDisconnect, WebSocketDisconnect):
            pass
        except Exception as error:
            refusal = as_refusal(error, self._request)
            report(self._runtime, self._request, "listener_refused", refusal, app=reading.app, subject=reading.subject)
            await (reply.cut() if reply.has_begun else error_response(self._request, refusal)(scope, receive, send))

    async def _stream(self, reply: StreamedReply) -> None:
        if self._begins_at_once:
            await self._send(reply, b"")
        if self._request.method != "HEAD":
            sent = 0
            async for chunk in self._body:
                if sent > _PROMPT_BYTES:
                    async with self._runtime.readings.bulk_turn:
                        await asyncio.sleep(0)
                await self._send(reply, chunk)
                sent += len(chunk)
        await self._send(reply, b"", is_last=True)

    async def _send(self, reply: StreamedReply, chunk: bytes, *, is_last: bool = False) -> None:
        if not reply.has_begun:
            await reply.begin(self._status, self._headers)
        if chunk and self._headers["Content-Type"] == "audio/mpeg":
            self._runtime.readings.listeners.count_as_recent(self._listener)
        await reply.write(chunk, is_last=is_last)


async def _abort_on_departure(receive: Receive, watched: WatchedRequest) -> None:
    await until_client_leaves(receive)
    watched.abort(ClientDisconnect())
