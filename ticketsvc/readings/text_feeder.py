"""Feeds an open reading from an async iterable of strings, such as a language model's answer."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterable

from ticketsvc.errors import Refusal
from ticketsvc.protocol.fields import Fields
from ticketsvc.protocol.limits import READING_CHARS
from ticketsvc.readings.open_readings import OpenReadings, too_long
from ticketsvc.readings.request import Addition
from ticketsvc.store.database import until_stored
from ticketsvc.store.readings import Reading
from ticketsvc.telemetry import logs

_GATHER_SECONDS = 0.02


class TextFeeder:
    """Reads the iterable while it writes, so that tokens which come during one write share the next."""

    def __init__(self, open_readings: OpenReadings, reading: Reading, source: AsyncIterable[str]) -> None:
        self._open_readings = open_readings
        self._reading = reading
        self._source = source
        self._unsent: list[str] = []
        self._offset = 0
        self._has_news = asyncio.Event()

    async def run(self) -> None:
        """However the iterable ends, what it gave is spoken and the reading is done."""
        reading_source = asyncio.create_task(self._read_source())
        reading_source.add_done_callback(lambda _: self._has_news.set())
        try:
            while not reading_source.done():
                with contextlib.suppress(TimeoutError):  # an empty addition keeps the reading open
                    await asyncio.wait_for(self._has_news.wait(), self._open_readings.abandoned_seconds / 3)
                self._has_news.clear()
                await self._send(is_last=False)
                await asyncio.sleep(_GATHER_SECONDS)
            await self._send(is_last=True)
        except Refusal as refusal:
            self._report(refusal)
            with contextlib.suppress(Refusal):
                await self._add(Addition(is_last=True))
        finally:
            reading_source.cancel()

    async def _read_source(self) -> None:
        characters = 0
        try:
            async for part in self._source:
                text = Fields({"text": part}, "Each part of ").string("text", READING_CHARS) or ""
                self._unsent.append(text[: READING_CHARS - characters])
                self._has_news.set()
                characters += len(text)
                if characters > READING_CHARS:
                    raise too_long()
                await asyncio.sleep(0)  # an iterable need never wait
        except Exception as error:
            self._report(logs.as_refusal(error))
        finally:
            if isinstance(self._source, AsyncGenerator):
                await self._source.aclose()

    async def _send(self, is_last: bool) -> None:
        addition, self._unsent = Addition("".join(self._unsent), self._offset, is_last), []
        await until_stored(lambda: self._add(addition))
        self._offset += len(addition.text)

    async def _add(self, addition: Addition) -> None:
        await self._open_readings.add(self._reading.app, self._reading.id, addition, self._reading.version)

    def _report(self, refusal: Refusal) -> None:
        logs.warning("reading_cut_short", app=self._reading.app, outcome=refusal.code.value, detail=refusal.message)
