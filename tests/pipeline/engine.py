"""Providers with no sockets, whose audio tells which text it is."""

import asyncio
import contextlib
import math
import random
import time
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

from ticketsvc.protocol.words import Word
from ticketsvc.providers.engine_provider import EngineProvider
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.keys import provider_keys
from ticketsvc.providers.lane import Billed, Ending, Sound, Words
from ticketsvc.providers.provider import Traits

SAMPLE_RATE = 4_000
BYTES_PER_SECOND = 2 * SAMPLE_RATE
SECONDS_PER_CHAR = 0.06
FRAME_SECONDS = 0.5
UNREACHABLE = Ending(Fault(Kind.TRANSIENT, "could not be reached"))
LOST = Ending(Fault(Kind.LOST, "the connection was lost"), Billed.PERHAPS)
HANG = object()


def samples_of(text):
    """One sample for the whole text, so that a listener can tell whose audio it got. None looks like mp3."""
    return (zlib.crc32(text.encode()) % 32_768).to_bytes(2) * round(len(text) * SECONDS_PER_CHAR * SAMPLE_RATE)


def frames_of(text):
    audio, size = samples_of(text), round(FRAME_SECONDS * BYTES_PER_SECOND)
    return [audio[start : start + size] for start in range(0, len(audio), size)]


class Bill(NamedTuple):
    text: str
    route: str
    at: float


@dataclass
class Biller:
    rng: random.Random = field(default_factory=lambda: random.Random(0))
    billed: list[Bill] = field(default_factory=list)

    @property
    def characters(self):
        return sum(len(bill.text) for bill in self.billed)

    def bill(self, text, route):
        self.billed.append(Bill(text, route, time.monotonic()))

    def spells(self, text, audio):
        """Whether the audio is that of billed pieces which, one after another, are this text."""
        pieces, rest, offset = {bill.text for bill in self.billed}, text.strip(), 0
        while rest:
            fitting = [each for each in pieces if rest.startswith(each.strip())]
            piece = next((each for each in fitting if audio.startswith(samples_of(each), offset)), None)
            if piece is None:
                return False
            rest, offset = rest[len(piece.strip()) :].strip(), offset + len(samples_of(piece))
        return offset == len(audio)

    def jitter(self, seconds):
        return seconds * self.rng.uniform(0.95, 1.05)


@dataclass
class Server(Biller):
    """One that takes plain requests."""

    delay: float = 0.4
    pace: float = 4
    total_pace: float = math.inf
    """Of all its requests together, if it is short of CPU."""
    streams: bool = True
    times_words: bool = False
    limit: int = 5
    share_spoken: float = 1
    is_cut: bool = False
    """Whether a reply that stops short breaks off, or ends in order."""
    stalls: bool = False
    """Whether it then stays open instead."""
    traits: Traits = Traits(sample_rate=SAMPLE_RATE)  # noqa: RUF009
    fault: object = None
    """The Ending of every request, or HANG."""
    requests: list = field(default_factory=list)
    under_way: int = 0

    def settings(self, name):
        return {"kind": "openai", "name": name, "url": "http://127.0.0.1/v1", "model": "made-up"}

    def provider(self, name, settings, database):
        return EngineProvider(name, self.traits, self, provider_keys([], self.limit), self.limit)

    async def speak(self, request, key):
        self.requests.append(request)
        if self.fault is HANG:
            await asyncio.Event().wait()
        if self.fault:
            yield self.fault
            return
        self.bill(request.text, "http")
        await asyncio.sleep(self.jitter(self.delay))
        with self._working():
            for frame in frames_of(request.text[: round(self.share_spoken * len(request.text))]):
                await asyncio.sleep(len(frame) / BYTES_PER_SECOND / min(self.pace, self.total_pace / self.under_way))
                if self.streams:
                    yield Sound(frame, SAMPLE_RATE)
        if not self.streams:
            yield Sound(samples_of(request.text), SAMPLE_RATE)
        if self.stalls:
            await asyncio.Event().wait()
        if self.share_spoken < 1 and self.is_cut:
            yield LOST
            return
        if self.times_words:
            yield Words(words_of(request.text))
        yield Ending(None, Billed.YES, len(request.text))

    @contextlib.contextmanager
    def _working(self):
        self.under_way += 1
        try:
            yield
        finally:
            self.under_way -= 1


def words_of(text):
    start, words = 0, []
    for word in text.split():
        start = text.index(word, start)
        words.append(Word(start, start + len(word), start * SECONDS_PER_CHAR, len(word) * SECONDS_PER_CHAR))
        start += len(word)
    return words
