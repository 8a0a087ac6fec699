"""Recordings that have been paid for, kept for whoever may ask for the same again."""

import hashlib
from typing import NamedTuple, Self

from cachetools import TTLCache

from ticketsvc.access.claims import Claims
from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.speech.recording import Recording

_KEEP_SECONDS = 86_400
_ENTRY_OVERHEAD = 1_024
_WORD_OVERHEAD = 160
_UNHEARD_PIECES = 64
_UNHEARD_SECONDS = 600
_ENDING_SECONDS = 60


class PieceKey(NamedTuple):
    """A fast, free answer tells its listener that the text was spoken before, so subjects never share one.

    Holders of tickets that are bound to the same text may: they can ask for nothing else.
    """

    app: str
    scope: str | bytes | None
    voice: VoiceSettings
    """With the full name of the one voice that speaks."""
    digest: bytes
    is_cacheable: bool

    @classmethod
    def of(cls, claims: Claims, voice: VoiceSettings, text: str) -> Self:
        scope = (claims.cache and claims.text_digest) or claims.subject
        digest = hashlib.sha256(text.encode()).digest()
        return cls(claims.app, scope, voice, digest, is_cacheable=claims.cache and scope is not None)


class Cache:
    def __init__(self, size: int) -> None:
        self._whole: TTLCache[PieceKey, Recording] = TTLCache(size, _KEEP_SECONDS, getsizeof=_memory_of)
        self._unheard: TTLCache[PieceKey, Recording] = TTLCache(_UNHEARD_PIECES, _UNHEARD_SECONDS)
        self._just_forgotten: TTLCache[str, bool] = TTLCache(4_096, _ENDING_SECONDS)
        """An erasure also ends its subject's sessions, which must leave nothing behind."""

    def get(self, key: PieceKey) -> Recording | None:
        return self._whole.get(key) or self._unheard.get(key)

    def put(self, key: PieceKey, recording: Recording) -> None:
        if recording.size > 0 and _memory_of(recording) <= self._whole.maxsize // 4:
            self._whole[key] = recording

    def keep_for_retry(self, key: PieceKey, recording: Recording) -> None:
        """For audio that a failure kept from its listener, cacheable or not. It may still be growing."""
        if recording.payer not in self._just_forgotten:
            self._unheard[key] = recording

    def note_heard(self, key: PieceKey) -> None:
        self._unheard.pop(key, None)

    def forget(self, payer: str) -> None:
        self._just_forgotten[payer] = True
        for recordings in self._whole, self._unheard:
            for key in [key for key, recording in recordings.items() if recording.payer == payer]:
                recordings.pop(key, None)


def _memory_of(recording: Recording) -> int:
    return recording.size + _ENTRY_OVERHEAD + _WORD_OVERHEAD * len(recording.words)
