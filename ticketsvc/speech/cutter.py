"""Decides where a listener's text is cut into pieces."""

import math
import time
from collections.abc import Sequence

import regex

from ticketsvc.billing.account import Account
from ticketsvc.scheduling import sizing
from ticketsvc.speech.cache import PieceKey
from ticketsvc.speech.forecast import Forecast
from ticketsvc.speech.synthesizer import Synthesizer
from ticketsvc.speech.voice_choice import VoiceChoice
from ticketsvc.text.pieces import piece_ends, word_ends

UNCUT_CHARS = 150
_SPOKEN = regex.compile(r"[^\p{P}\p{Z}\p{C}]|[%‰&#@§/]")


def is_silent(text: str) -> bool:
    """Whether it has only space and punctuation, which some providers fail on, and charge for."""
    return not _SPOKEN.search(text)


class Cutter:
    """It cuts where the piece is free, if it can. Otherwise the audio that the listener has in hand sets the size."""

    __slots__ = ("_account", "_forecast", "_synthesizer", "_voice")

    def __init__(self, synthesizer: Synthesizer, account: Account, voice: VoiceChoice, forecast: Forecast) -> None:
        self._synthesizer = synthesizer
        self._account = account
        self._voice = voice
        self._forecast = forecast

    def key(self, piece: str) -> PieceKey:
        return PieceKey.of(self._account.claims, self._voice.current.heard, piece)

    def cut(self, text: str, start: int) -> str:
        """The piece of a segment's text that begins at `start`."""
        longest = self._voice.longest_piece
        if len(text) <= min(UNCUT_CHARS, longest):
            return text
        ends = [end for end in piece_ends(text, start, self._voice.current.heard.language) if end - start <= longest]
        ends = ends or [start + word_ends(text[start : start + 2 * longest], longest)[-1]]
        return self.choose([text[start:end] for end in ends])

    def choose(self, candidates: Sequence[str], most_paid: float = math.inf) -> str:
        """Picks the next piece from texts that each begin with the one before.

        One that has to be paid for has at most `most_paid` characters, unless it is the first.
        """
        for text in reversed(candidates):
            if self._is_free(text):
                return text
        most = max(min(most_paid, self._voice.longest_piece), len(candidates[0]))
        lengths = [self._voice.current.seconds(len(text.encode())) for text in candidates if len(text) <= most]
        return candidates[sizing.choose(lengths, self._forecast.slack(time.monotonic()), self._voice.estimate())]

    def is_affordable(self, text: str) -> bool:
        """Whether the budgets have enough left for what follows the free pieces at its start."""
        free, remaining = 0, self._account.remaining
        while remaining is not None and len(text) - free > remaining:
            piece = self.cut(text, free)
            if not (is_silent(piece) or self._is_free(piece)):
                return False
            free += len(piece)
        return True

    def _is_free(self, piece: str) -> bool:
        return self._synthesizer.find(self.key(piece)) is not None
