"""The connections to one provider's HTTP routes."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Mapping
from typing import NamedTuple

import httpx

from ticketsvc.providers.keys import USER_AGENT


class Call(NamedTuple):
    """A request, apart from its key. One with a body is a POST."""

    url: httpx.URL
    body: bytes | None = None
    headers: Mapping[str, str] = {}


class HttpClient:
    """Each request under way has an httpx transport of its own, since a pool slows down with each connection it keeps.

    httpx's client would add cookies, which must not pass between keys, and a third to the cost of a request.
    """

    def __init__(self, tls: ssl.SSLContext, timeout: float) -> None:
        self.timeout = timeout
        self._tls = tls
        self._spare: list[httpx.AsyncHTTPTransport] = []

    @contextlib.asynccontextmanager
    async def send(self, call: Call, credentials: Mapping[str, str]) -> AsyncIterator[httpx.Response]:
        """The reply, with its body unread. The caller limits the wait for it."""
        request = httpx.Request(
            "GET" if call.body is None else "POST",
            call.url,
            content=call.body,
            headers={"User-Agent": USER_AGENT, "Accept": "*/*", **call.headers, **credentials},
            extensions={"timeout": {"connect": self.timeout}},
        )
        transport = self._spare.pop() if self._spare else self._new_transport()
        try:
            async with contextlib.aclosing(await transport.handle_async_request(request)) as reply:
                reply.request = request
                yield reply
        finally:
            self._spare.append(transport)

    async def prepare(self) -> None:
        """httpx loads much of its code at its first request, which would stall the speech that is under way."""
        await asyncio.sleep(1)  # and at once, it would slow the first speech after a start
        self._spare.append(await asyncio.to_thread(self._new_transport))

    async def close(self) -> None:
        while self._spare:
            await self._spare.pop().aclose()

    def _new_transport(self) -> httpx.AsyncHTTPTransport:
        # A connection that the provider closes just as we reuse it would leave us unsure whether we were billed.
        return httpx.AsyncHTTPTransport(verify=self._tls, limits=httpx.Limits(keepalive_expiry=4))
