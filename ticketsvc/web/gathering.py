"""Holds back the start of a file that is about to be complete, so that its header can state its length."""

import asyncio
import contextlib

from ticketsvc.errors import Refusal
from ticketsvc.speech.cutter import UNCUT_CHARS
from ticketsvc.speech.encoded import Audio, EncodedSpeech
from ticketsvc.speech.events import PlaylistEvent, SegmentEnd
from ticketsvc.speech.playlist import Playlist

_LONGEST_WAIT = 0.25
_UNMEASURED_WAIT = 0.05
_MOST_BYTES = 8 * 1024 * 1024

Speech = EncodedSpeech[PlaylistEvent]


async def ready_audio(speech: Speech, playlist: Playlist) -> Audio | SegmentEnd | None:
    """After None, `playlist.changed` is set when there may be more."""
    while True:
        playlist.changed.clear()
        event = await speech.take()
        if event is None or isinstance(event, (Audio, SegmentEnd)):
            return event


async def gather_audio(first: Audio, speech: Speech, playlist: Playlist, text: str) -> tuple[Audio, bool]:
    """The audio that is there or nearly so, and whether that is all. A playlist raises its failure again later."""
    held, event = bytearray(first.data), None
    deadline = asyncio.get_running_loop().time() + _worth_waiting(playlist, text)
    with contextlib.suppress(TimeoutError, Refusal):
        while not isinstance(event, SegmentEnd) and len(held) < _MOST_BYTES:
            event = await ready_audio(speech, playlist)
            if isinstance(event, Audio):
                held += event.data
            elif event is None:
                async with asyncio.timeout_at(deadline):
                    await playlist.changed.wait()
    return first._replace(data=bytes(held)), isinstance(event, SegmentEnd)


def _worth_waiting(playlist: Playlist, text: str) -> float:
    """No time at all, unless the text is one piece and the provider's pace says that the rest is close behind."""
    pace = playlist.voice.estimate().soonest
    if len(text) > UNCUT_CHARS or pace.streaming_per_second * playlist.seconds_coming > _LONGEST_WAIT / 2:
        return 0
    return _LONGEST_WAIT if pace.is_measured else _UNMEASURED_WAIT
