"""Readers for the kinds of body in which providers send speech. They need no closing: the engine closes the reply."""

import base64
import re
from collections.abc import AsyncGenerator
from typing import Any

import httpx
import orjson

from ticketsvc.audio import wav
from ticketsvc.audio.formats import SAMPLE_BYTES
from ticketsvc.providers import faults
from ticketsvc.providers.lane import Sound
from ticketsvc.providers.reply_check import DamagedReply, ReplyEvent, StatedLength

_LONGEST_LINE = 32 * 1024 * 1024
_BARE_SAMPLES = re.compile(r'audio/(?:x-)?pcm\b(?!.*channels="?[2-9])(?:.*?rate="?(?P<rate>\d{1,9}))?', re.IGNORECASE)


def header_count(reply: httpx.Response, name: str) -> int | None:
    try:
        return faults.count(float(reply.headers[name]))
    except (KeyError, ValueError):
        return None


async def wav_sounds(reply: httpx.Response, usual_rate: int | None = None) -> AsyncGenerator[ReplyEvent]:
    """A body with no wav header passes only as mono `audio/pcm`, at the rate that it states or at `usual_rate`."""
    reader, bare_rate = wav.WavReader(), _bare_rate(reply, usual_rate)
    try:
        async for part in reply.aiter_bytes():
            if samples := reader.read(part):
                if not (rate := reader.sample_rate or bare_rate):
                    raise DamagedReply("answered 200 with something other than wav")
                yield Sound(samples, rate)
        reader.finish()
    except ValueError as error:
        raise DamagedReply(f"sent a wav that can't be used. {error}") from None
    yield StatedLength(reader.stated_seconds)


def _bare_rate(reply: httpx.Response, usual_rate: int | None) -> int:
    stated = _BARE_SAMPLES.match(reply.headers.get("content-type", ""))
    rate = int(stated["rate"] or usual_rate or 0) if stated else 0
    return rate if rate in wav.RATES else 0


async def _lines(reply: httpx.Response) -> AsyncGenerator[bytes]:
    """httpx's own reader also ends a line at characters that JSON may hold, such as U+2028."""
    held = bytearray()
    async for part in reply.aiter_bytes():
        *ended, rest = part.split(b"\n")
        for line in ended:
            yield bytes(held + line).strip()
            held.clear()
        held += rest
        if len(held) > _LONGEST_LINE:
            raise DamagedReply("sent a line that is far too long")
    yield bytes(held).strip()


async def json_lines(reply: httpx.Response) -> AsyncGenerator[Any]:
    async for line in _lines(reply):
        if line:
            yield orjson.loads(line)


async def json_events(reply: httpx.Response) -> AsyncGenerator[Any]:
    """The data of each server-sent event that has no name. One named `error` is a failure."""
    name, data = b"", list[bytes]()
    async for line in _lines(reply):
        field, _, value = line.partition(b":")
        if field == b"event":
            name = value.strip()
        elif field == b"data" and value.strip() != b"[DONE]":
            data.append(value)
        elif not line:
            if name == b"error":
                raise DamagedReply("reported an error after its 200")
            if data and name in (b"", b"message"):
                yield orjson.loads(b"\n".join(data))
            name, data = b"", []
    if name or data:
        raise DamagedReply("stopped in the middle of an event")


class Base64Samples:
    """Joins bare samples that come in base64, and may be cut at any byte."""

    def __init__(self, sample_rate: int) -> None:
        self.seconds = 0.0
        """Of all that was read."""
        self._sample_rate = sample_rate
        self._half = b""

    def read(self, encoded: str | None) -> Sound:
        data = self._half + base64.b64decode(encoded or "", validate=True)
        whole = len(data) - len(data) % SAMPLE_BYTES
        self._half = data[whole:]
        self.seconds += whole / SAMPLE_BYTES / self._sample_rate
        return Sound(data[:whole], self._sample_rate)
