"""Finds a piece's recording: in the cache, in a synthesis under way, or by running a new one."""

import time
from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakValueDictionary

from ticketsvc.access.claims import Claims
from ticketsvc.billing.account import Account
from ticketsvc.billing.reservation import Reservation
from ticketsvc.plumbing.background import Background
from ticketsvc.providers.lane import PieceRequest
from ticketsvc.providers.provider import VoiceUse
from ticketsvc.scheduling.job import Job, Listener, Tier
from ticketsvc.scheduling.router import RoutedVoice, Router
from ticketsvc.speech.buffers import Buffers
from ticketsvc.speech.cache import Cache, PieceKey
from ticketsvc.speech.recording import Recording, Spoken
from ticketsvc.speech.synthesis import Synthesis

_PROBE_TEXT = "Hello."


class Found(NamedTuple):
    recording: Recording
    synthesis: Synthesis | None = None
    """While it is being made."""


class Synthesizer:
    def __init__(self, router: Router, cache: Cache, buffers: Buffers) -> None:
        self.router = router
        self.cache = cache
        self.buffers = buffers
        self.tasks = Background()
        self._under_way: dict[PieceKey, Synthesis] = {}
        self._series: WeakValueDictionary[Hashable, Listener] = WeakValueDictionary()

    def listener_of(self, series: Hashable, share: Hashable, tier: Tier) -> Listener:
        """The same one, for as long as a playlist has it or a scheduler keeps room for it."""
        return self._series.setdefault((series, share), Listener(share, tier, is_series=True))

    def find(self, key: PieceKey) -> Found | None:
        """A recording that would cost this listener nothing."""
        synthesis = self._under_way.get(key)
        if synthesis and _is_usable(synthesis.recording):
            return Found(synthesis.recording, synthesis)
        recording = self.cache.get(key)
        return Found(recording) if recording and _is_usable(recording) else None

    def begin(self, key: PieceKey, synthesis: Synthesis) -> None:
        synthesis.task = self.tasks.spawn(synthesis.run())
        if key.is_cacheable:
            self._under_way[key] = synthesis
            synthesis.task.add_done_callback(lambda _: self._file(key, synthesis))

    def probe(self, voice: RoutedVoice, account: Account) -> None:
        """Has a provider say a word to nobody, at the cost of the account's app, to learn whether it speaks again."""
        listener, request = Listener(object(), Tier.BACKGROUND), PieceRequest(_PROBE_TEXT, voice.asked)
        job = Job(
            listener, VoiceUse(voice.asked), 1, request, b"", time.monotonic(), continues=False, has_stand_in=True
        )
        app = Account(account.meter, Claims(account.claims.app, None), None)
        self.tasks.spawn(Synthesis(voice, job, Reservation(app, voice.name, len(_PROBE_TEXT))).run())

    def forget(self, payer: str) -> None:
        """Keeps none of the audio that a subject has paid for, or is paying for."""
        self.cache.forget(payer)
        self._under_way = {key: each for key, each in self._under_way.items() if each.recording.payer != payer}

    def _file(self, key: PieceKey, synthesis: Synthesis) -> None:
        if self._under_way.get(key) is synthesis:
            del self._under_way[key]
            if isinstance(synthesis.recording.outcome, Spoken):
                self.cache.put(key, synthesis.recording)


def _is_usable(recording: Recording) -> bool:
    return recording.outcome is None or isinstance(recording.outcome, Spoken)
