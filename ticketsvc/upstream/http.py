"""The provider's HTTP routes, with a bound on the requests under way."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple

import httpx

from ticketsvc.errors import Code, Refusal
from ticketsvc.protocol.limits import TTS_PATH, VOICES_PATH
from ticketsvc.protocol.speech_request import CREDITS_HEADER, SpeechRequest
from ticketsvc.settings import Settings
from ticketsvc.upstream import faults
from ticketsvc.upstream.faults import ALL_KEYS_RESTING, Ending, Fault, Kind
from ticketsvc.upstream.keys import ProviderKey

_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout)


class Head(NamedTuple):
    units: int | None
    length: int | None


class ProviderError(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


class ProviderHttp:
    def __init__(self, settings: Settings, tls: ssl.SSLContext, keys: list[ProviderKey]) -> None:
        self._url = settings.provider_http_url
        self._tls = tls
        self._keys = keys
        self._timeout = settings.provider_timeout_seconds
        self._places = asyncio.Semaphore(settings.http_requests_per_key * len(keys))
        self._turn = 0
        # httpx's pool slows down with each connection that it keeps, so each request under way has a client of its own.
        self._spare: list[httpx.AsyncClient] = []

    @contextlib.asynccontextmanager
    async def place(self, wait_seconds: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(wait_seconds):
                await self._places.acquire()
        except TimeoutError:
            raise Refusal(Code.BUSY, "Too many requests are waiting for the provider. Try again shortly.") from None
        try:
            yield
        finally:
            self._places.release()

    async def speak(
        self, request: SpeechRequest, on_head: Callable[[Head], None], on_audio: Callable[[bytes], None]
    ) -> Ending:
        """One attempt, read at full speed. Whatever was sent and not plainly refused may have been billed."""
        key = self._next_key()
        if key is None:
            return Ending(ALL_KEYS_RESTING)
        headers = key.headers | ({"model": request.model} if request.model else {})
        # The provider may make all of the audio before it answers.
        patience = self._timeout + len(request.text) / 10
        timeout = httpx.Timeout(self._timeout, read=patience)
        units = None
        try:
            async with (
                asyncio.timeout(10 * patience),
                self._client() as client,
                client.stream("POST", TTS_PATH, json=request.as_fish_body(), headers=headers, timeout=timeout) as reply,
            ):
                units = _header_count(reply, CREDITS_HEADER)
                if not (ending := _refusal_in(reply, units)):
                    is_plain = "content-encoding" not in reply.headers
                    on_head(Head(units, _header_count(reply, "content-length") if is_plain else None))
                    fault: Fault | None = Fault(Kind.FATAL, "answered 200 with no audio")
                    async for chunk in reply.aiter_bytes():
                        on_audio(chunk)
                        fault = None
                    ending = Ending(fault, billed=True, units=units)
        except (httpx.HTTPError, TimeoutError) as error:
            ending = Ending(faults.from_network(error), billed=not isinstance(error, _NOT_SENT), units=units)
        key.record(ending.fault)
        return ending

    async def voice_page(self, page: int) -> Any:
        """Always asks the first key that works, since personal voices differ between accounts."""
        fault = ALL_KEYS_RESTING
        query = {"page": str(page), "pageSize": "100", "includePersonal": "true"}
        for key in sorted(self._keys, key=lambda each: each.is_resting):
            try:
                async with asyncio.timeout(self._timeout), self._client() as client:
                    reply = await client.get(VOICES_PATH, params=query, headers=key.headers)
                if reply.status_code == 200:
                    return reply.json()
                fault = faults.from_status(reply.status_code)
            except (httpx.HTTPError, TimeoutError) as error:
                fault = faults.from_network(error)
            except (ValueError, RecursionError):
                fault = Fault(Kind.FATAL, "answered 200 with something other than JSON")
            if not fault.blames_key:
                break
        raise ProviderError(fault)

    async def close(self) -> None:
        while self._spare:
            await self._spare.pop().aclose()

    def _next_key(self) -> ProviderKey | None:
        working = [key for key in self._keys if not key.is_resting]
        self._turn += 1
        return working[self._turn % len(working)] if working else None

    @contextlib.asynccontextmanager
    async def _client(self) -> AsyncIterator[httpx.AsyncClient]:
        client = self._spare.pop() if self._spare else self._new_client()
        try:
            yield client
        finally:
            self._spare.append(client)

    def _new_client(self) -> httpx.AsyncClient:
        # A connection that the provider closes just as we reuse it would leave us unsure whether we were billed.
        limits = httpx.Limits(keepalive_expiry=4)
        return httpx.AsyncClient(
            base_url=self._url, verify=self._tls, timeout=self._timeout, limits=limits, trust_env=False
        )


def _refusal_in(reply: httpx.Response, units: int | None) -> Ending | None:
    status = reply.status_code
    if status == 200:
        if reply.headers.get("content-type", "").lower().startswith(("audio/", "application/octet-stream")):
            return None
        return Ending(Fault(Kind.FATAL, "answered 200 with something other than audio"), billed=True, units=units)
    fault = faults.from_status(status)._replace(retry_after=_header_count(reply, "retry-after") or 0)
    if status in (400, 404, 413, 422):
        return Ending(fault._replace(kind=Kind.REJECTED))
    if status == 403:  # a firewall's, or about this one request: no reason to rest the key for the relay too
        return Ending(fault._replace(kind=Kind.FATAL))
    return Ending(fault, billed=not 300 <= status < 500 and status != 503, units=units)


def _header_count(reply: httpx.Response, name: str) -> int | None:
    try:
        return faults.count(float(reply.headers[name]))
    except (KeyError, ValueError):
        return None
