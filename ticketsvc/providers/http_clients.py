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


class HttpClients:
    """httpx's pool slows down with each connection that it keeps, so each request under way has a client of its own."""

    def __init__(self, tls: ssl.SSLContext, timeout: float) -> None:
        self.timeout = timeout
        self._tls = tls
        self._spare: list[httpx.AsyncClient] = []

    @contextlib.asynccontextmanager
    async def send(self, call: Call, credentials: Mapping[str, str]) -> AsyncIterator[httpx.Response]:
        """The reply, with its body unread. The caller limits the wait for it."""
        client = self._spare.pop() if self._spare else self._new_client()
        method, headers = "GET" if call.body is None else "POST", {**call.headers, **credentials}
        try:
            async with client.stream(method, call.url, content=call.body, headers=headers) as reply:
                yield reply
        finally:
            self._spare.append(client)

    async def prepare(self) -> None:
        """httpx loads much of its code at its first request, which would stall the speech that is under way."""
        await asyncio.sleep(1)  # and at once, it would slow the first speech after a start
        self._spare.append(await asyncio.to_thread(self._new_client))

    async def close(self) -> None:
        while self._spare:
            await self._spare.pop().aclose()

    def _new_client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(
            headers={"User-Agent": USER_AGENT},
            verify=self._tls,
            timeout=httpx.Timeout(self.timeout, read=None),
            # A connection that the provider closes just as we reuse it would leave us unsure whether we were billed.
            limits=httpx.Limits(keepalive_expiry=4),
            trust_env=False,
        )
