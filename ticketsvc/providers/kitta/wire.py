"""What a realtime provider can say, in terms that are the same for each version of its protocol."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol, cast

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.faults import count

Frame = dict[str, Any]


class Authenticated(NamedTuple):
    pass


class Ready(NamedTuple):
    sample_rate: int | None


class AudioFrame(NamedTuple):
    data: bytes
    sample_rate: int | None


class StrayAudio(NamedTuple):
    """Audio that is labelled as another piece's."""


class Completed(NamedTuple):
    units: int | None
    audio_bytes: int | None


class Warned(NamedTuple):
    code: object


class Finished(NamedTuple):
    pass


class Errored(NamedTuple):
    code: object
    message: object
    retryable: bool
    is_terminal: bool


class Unreadable(NamedTuple):
    pass


Message = Authenticated | Ready | AudioFrame | StrayAudio | Completed | Warned | Finished | Errored | Unreadable


class Wire(Protocol):
    """One connection's version of the protocol. No I/O."""

    subprotocol: str
    first_format: str
    """The audio format to ask for, unless the provider has refused it."""
    has_true_wav_lengths: bool

    def start(self, voice: VoiceSettings, audio_format: str) -> Frame: ...

    def say(self, text: str) -> list[Frame]: ...

    def stop(self) -> Frame: ...

    def read(self, frame: Frame) -> Message | None:
        """None for a frame that changes nothing."""


def join_audio(messages: Iterable[Message | None]) -> Iterator[Message]:
    """Makes one message of each run of audio, so that the pipeline handles it once."""
    meaningful = (message for message in messages if message is not None)
    for is_audio, run in itertools.groupby(meaningful, lambda message: isinstance(message, AudioFrame)):
        if is_audio:
            chunks = cast(list[AudioFrame], list(run))
            yield AudioFrame(b"".join(chunk.data for chunk in chunks), chunks[-1].sample_rate)
        else:
            yield from run


def stated_rate(value: object) -> int | None:
    rate = count(value)
    return rate if rate and 4_000 <= rate <= 384_000 else None


def read_session_frame(frame: Frame, *, is_terminal: bool) -> Message | None:
    """Reads the frames that every version has alike."""
    match frame.get("event"):
        case "authenticated":
            return Authenticated()
        case "ready":
            return Ready(stated_rate(frame.get("sample_rate")))
        case "warning":
            return Warned(frame.get("code"))
        case "finish":
            return Finished()
        case "error":
            return Errored(frame.get("code"), frame.get("message"), frame.get("retryable") is True, is_terminal)
        case None | "audio":
            return Unreadable()
    return None
