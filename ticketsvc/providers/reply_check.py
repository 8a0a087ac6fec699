"""Checks that one reply is speech, and all of it, whatever vendor sent it."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ticketsvc.audio.formats import SAMPLE_BYTES
from ticketsvc.protocol.words import Word
from ticketsvc.providers.lane import PieceRequest, Sound, Words

_TOLERANCE_SECONDS = 0.3  # by which audio may fall short of a time that the provider states

_NOT_SAMPLES = re.compile(
    rb"""\s* (?: \{\s*"\w+"\s*: | <!doctype | <html )
    | RIFF | ID3[\2-\4]\0 | OggS | fLaC
    | (\xff[\xe2\xe3\xf2\xf3\xfa\xfb]) (?: .{20,1440}? \1 ){2}  # three frames of mp3
    | [ -~\s]{16,512} \Z  # a message""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# Some models take a direction in [] or <>, and none says a drawn-out letter once for each time that it is written.
_PERHAPS_UNSPOKEN = re.compile(r"\[[^][]*]|<[^<>]*>|(\w)\1+(?=\1)")
_USUAL_SECONDS_A_CHARACTER = 0.06
_MOST_HASTE = 2.5  # how much faster the end of a text might be spoken than its start
_LEAST_SKIPPED = 20  # characters


class DamagedReply(Exception):
    """A 200 whose audio is not all there, or is not audio. The message is in our own words."""


class StatedLength(NamedTuple):
    """How long a reply says that its audio is."""

    seconds: float


ReplyEvent = Sound | Words | StatedLength


def spoken_letters(text: str) -> int:
    """How many of its letters and digits any voice would say."""
    return sum(map(str.isalnum, _PERHAPS_UNSPOKEN.sub("", text)))


def is_not_samples(start: bytes) -> bool:
    """Whether the first bytes of what should be bare samples are a message or a file."""
    return bool(_NOT_SAMPLES.match(start))


class ReplyCheck:
    """Passes a reply's events on, and raises DamagedReply. A word is held until its sound comes."""

    def __init__(self, request: PieceRequest, least_seconds_a_letter: float) -> None:
        self.seconds = 0.0
        self._text, self._speed = request.text, request.voice.speed
        self._most_seconds = (30 + len(self._text)) / self._speed
        self._least_seconds_a_letter = least_seconds_a_letter
        self._stated_seconds = 0.0
        self._held: deque[Word] = deque()
        self._last: Word | None = None
        self._has_skipped = False

    def add(self, event: ReplyEvent) -> Iterator[Sound | Words]:
        if isinstance(event, StatedLength):
            self._stated_seconds = event.seconds
        elif isinstance(event, Words):
            for word in event.words:
                if word.at + word.seconds < self._most_seconds:
                    self._hold(word)
        elif not self.seconds and is_not_samples(event.data):
            raise DamagedReply("answered 200 with something other than speech")
        else:
            self.seconds += len(event.data) / SAMPLE_BYTES / event.sample_rate
        if self.seconds > self._most_seconds:
            raise DamagedReply("sent far more audio than the text could need")
        if count := sum(word.at < self.seconds for word in self._held):
            yield Words([self._held.popleft() for _ in range(count)])
        if isinstance(event, Sound) and event.data:
            yield event

    def finish(self) -> None:
        if not self.seconds:
            raise DamagedReply("answered 200 with no audio")
        if self.seconds < self._stated_seconds - _TOLERANCE_SECONDS:
            raise DamagedReply("sent less audio than it stated")
        if self.seconds < self._least_seconds():
            raise DamagedReply("stopped before the end of the text")
        if self._has_skipped:
            raise DamagedReply("left out a part of the text")

    def _hold(self, word: Word) -> None:
        """Kokoro-FastAPI skips a part that fails. Its words then have no timings, and take no time."""
        last = self._last or Word(0, 0, 0, 0)
        if word.start - last.end > _LEAST_SKIPPED:
            pace = min(word.seconds / (word.end - word.start), _USUAL_SECONDS_A_CHARACTER / self._speed)
            untimed = spoken_letters(self._text[last.end : word.start])
            self._has_skipped |= word.at - last.at - last.seconds < untimed * pace / _MOST_HASTE - _TOLERANCE_SECONDS
        self._held.append(word)
        self._last = word

    def _least_seconds(self) -> float:
        """Most streams have no closing event. Their timings show that they stopped early, or else only their text."""
        if self._last:
            timed = self._last.at + self._last.seconds
            pace = min(timed / self._last.end, _USUAL_SECONDS_A_CHARACTER / self._speed)
            untimed = spoken_letters(self._text[self._last.end :])
            return timed + (untimed * pace / _MOST_HASTE if untimed else -_TOLERANCE_SECONDS)
        return 0 if self._stated_seconds else spoken_letters(self._text) * self._least_seconds_a_letter / self._speed
