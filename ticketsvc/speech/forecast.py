"""When a listener will need each of its pieces, going by the audio that it has and the provider's pace."""

import math

from ticketsvc.scheduling.job import NOT_DUE, Due, Listener, Tier
from ticketsvc.scheduling.speech_rate import RELIABLE_SHARE
from ticketsvc.speech.piece import Piece
from ticketsvc.speech.recording import Recording


class Forecast:
    __slots__ = ("_listener", "_pieces")

    def __init__(self, listener: Listener, pieces: list[Piece]) -> None:
        """`pieces` is the queue's own list of those begun and not yet read to their end."""
        self._listener = listener
        self._pieces = pieces

    def seconds_coming(self) -> float:
        return sum(_unread_seconds(piece, 1) for piece in self._pieces)

    def slack(self, now: float) -> float:
        """The time until the listener would need a piece that was begun now."""
        return self._end_of(self._pieces, now) - now

    def due(self, recording: Recording, now: float) -> Due:
        index = next((index for index, piece in enumerate(self._pieces) if piece.recording is recording), None)
        if index is None:
            return NOT_DUE
        listener, before = self._listener, self._pieces[:index]
        follows = any(piece.recording.outcome is None for piece in before)
        if listener.tier is Tier.BACKGROUND:
            return Due(listener.tier, math.inf, follows)
        return Due(listener.tier, self._end_of(before, now) if before else listener.runs_out_at, follows)

    def _end_of(self, pieces: list[Piece], now: float) -> float:
        """When the listener will have played these first pieces, at the earliest."""
        head = pieces[0] if pieces else None
        expected_at = head.synthesis.expected_at if head and head.synthesis and not head.recording.size else None
        resumes_at = max(now, self._listener.runs_out_at, expected_at or now)
        return resumes_at + sum(_unread_seconds(piece, RELIABLE_SHARE) for piece in pieces)


def _unread_seconds(piece: Piece, share_of_estimate: float) -> float:
    recording = piece.recording
    length = recording.seconds_of(recording.size)
    if recording.outcome is None:
        length = max(length, share_of_estimate * piece.voice.seconds(piece.size))
    return length - recording.seconds_of(piece.offset)
