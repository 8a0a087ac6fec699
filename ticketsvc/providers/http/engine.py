"""Speaks through any vendor's HTTP route, and decides whether its audio is whole and whether it was billed."""

import asyncio
import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack
from typing import Any

import httpx

from ticketsvc.providers import faults
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.http.client import HttpClient
from ticketsvc.providers.http.errors import OUTAGE_STATUSES, refusal_in
from ticketsvc.providers.http.vendor import Vendor
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Billed, Ending, LaneEvent, PieceRequest, StatedUnits
from ticketsvc.providers.reply_check import DamagedReply, ReplyCheck, ReplyEvent
from ticketsvc.providers.voice_list import VoiceListError, VoicePage

_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout)
_OTHER_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_MOST_SILENCES = 10  # a whole reply may take this many times the longest silence


class HttpEngine:
    def __init__(self, vendor: Vendor, http: HttpClient, keys: Sequence[ProviderKey]) -> None:
        self.traits = vendor.traits
        self._vendor = vendor
        self._http = http
        self._keys = keys

    async def prepare(self) -> None:
        await self._vendor.explore(self._http, self._keys[0])
        await self._http.prepare()

    async def speak(self, request: PieceRequest, key: ProviderKey) -> AsyncGenerator[LaneEvent]:
        """Whatever was sent and not plainly refused may have been billed."""
        vendor, text, clock = self._vendor, request.text, asyncio.get_running_loop().time
        await vendor.explore(self._http, key)
        audio, units = ReplyCheck(request, vendor.least_seconds_a_letter), vendor.units(None, text)
        patience = faults.patience(self._http.timeout, text)
        silent_at, too_slow_at = clock() + patience, clock() + _MOST_SILENCES * patience
        try:
            async with AsyncExitStack() as stack:
                async with asyncio.timeout_at(silent_at):
                    sending = self._http.send(vendor.request(request), vendor.credentials(key))
                    reply = await stack.enter_async_context(sending)
                units = vendor.units(reply, text)
                if reply.status_code != 200:
                    ending = await refusal_in(reply, vendor.errors, key)
                    yield ending if ending.billed is Billed.NO else ending._replace(units=units)
                    return
                if units is not None:
                    yield StatedUnits(units)
                events = vendor.read(reply, text)
                while event := await _next_before(min(silent_at, too_slow_at), events):
                    for ready in audio.add(event):
                        yield ready
                        silent_at = clock() + patience
            audio.finish()
            fault = None
        except _NOT_SENT as error:
            yield Ending(faults.from_network(error))
            return
        except httpx.HTTPError as error:
            fault = Fault(Kind.TRANSIENT, f"broke off its reply ({type(error).__name__})")
        except TimeoutError:
            fault = faults.SILENT
        except DamagedReply as damage:
            fault = Fault(Kind.FATAL, str(damage))
        except _OTHER_SHAPE:
            fault = Fault(Kind.FATAL, "answered 200 with something other than speech")
        yield Ending(fault, Billed.YES if audio.seconds else Billed.PERHAPS, units)

    async def voice_page(self, cursor: Any) -> VoicePage:
        """Always asks the first key that works, since personal voices differ between accounts."""
        for key in sorted(self._keys, key=lambda each: each.is_resting):
            try:
                async with asyncio.timeout(self._http.timeout):
                    return await self._voice_page(cursor, key)
            except (httpx.HTTPError, TimeoutError) as error:
                raise VoiceListError(faults.from_network(error)) from None
            except VoiceListError as error:
                refused = error
                if error.fault.kind not in (Kind.KEY_REFUSED, Kind.NO_CREDIT):
                    break
        raise refused

    async def close(self) -> None:
        await self._http.close()

    async def _voice_page(self, cursor: Any, key: ProviderKey) -> VoicePage:
        vendor = self._vendor
        async with self._http.send(vendor.voices_request(cursor), vendor.credentials(key)) as reply:
            status = reply.status_code
            try:
                if status == 200:
                    return vendor.read_voices(json.loads(await reply.aread()), cursor)
                fault = (await refusal_in(reply, {}, key)).fault
            except _OTHER_SHAPE:
                fault = Fault(Kind.FATAL, "answered with something other than a voice list")
        assert fault
        if not vendor.has_voice_list and status not in OUTAGE_STATUSES:
            return VoicePage([])
        raise VoiceListError(fault)


async def _next_before(deadline: float, events: AsyncGenerator[ReplyEvent]) -> ReplyEvent | None:
    async with asyncio.timeout_at(deadline):
        return await anext(events, None)
