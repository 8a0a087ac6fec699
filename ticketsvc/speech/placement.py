"""Which connection each ranked job gets, and which to open or replace. No I/O and no clock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.speech.demand import Job, Timings
from ticketsvc.speech.ranking import Ranking
from ticketsvc.upstream.connection import State

_FIRST_USE_SECONDS = 0.5  # a client that waits for `ready` needs a round trip to send its text


class Line(Protocol):
    voice: VoiceSettings
    state: State
    owner: object
    is_new: bool
    changed_at: float


L = TypeVar("L", bound=Line)


@dataclass(slots=True)
class Plan(Generic[L]):
    sends: list[tuple[Job, L]] = field(default_factory=list)
    opens: list[VoiceSettings] = field(default_factory=list)
    replacements: list[tuple[L, VoiceSettings]] = field(default_factory=list)
    unserved: list[Job] = field(default_factory=list)
    """Those that need audio and have no connection even on its way, in order."""


class Placement(Generic[L]):
    """Used once: `plan` takes connections from its lists as it hands them out."""

    def __init__(self, now: float, lines: Sequence[L], room: int, timings: Timings) -> None:
        self._now = now
        self._room = room
        self._idle = sorted((line for line in lines if line.state is State.IDLE), key=lambda line: line.changed_at)
        self._opening = Counter(line.voice for line in lines if line.state is State.OPENING)
        self._voices = Counter(line.voice for line in lines if line.state is not State.CLOSING)
        self._is_only_line = self._voices.total() + room <= 1
        self._patience = max(1.0, 2 * timings.connect)
        self._plan: Plan[L] = Plan()

    def plan(self, ranking: Ranking, warm_ups: Sequence[VoiceSettings]) -> Plan[L]:
        for index, job in enumerate(ranking.needy):
            if not (self._free and self._place(job, ranking.needy[index + 1 :], job in ranking.protected)):
                self._plan.unserved.append(job)
        self._plan.unserved += ranking.held
        for index, job in enumerate(ranking.ahead):
            # The last free connection is kept for whoever speaks next, unless newcomers have to wait anyway.
            if self._free > (0 if self._is_only_line or ranking.held else 1):
                self._place(job, ranking.ahead[index + 1 :], is_protected=False)
        for job in ranking.upcoming:
            self._warm(job.playback.voice, [])
        for voice in warm_ups:
            self._warm(voice, [] if self._voices[voice] else self._idle)
        return self._plan

    @property
    def _free(self) -> int:
        return len(self._idle) + self._opening.total() + self._room

    def _place(self, job: Job, later: list[Job], is_protected: bool) -> bool:
        voice = job.playback.voice
        if not job.size:
            return self._warm(voice, [line for line in self._idle if self._may_take(line, job, later, False)])
        if suitable := [line for line in self._idle if _suits(line, job)]:
            line = max(suitable, key=lambda each: (each.owner is not None, each.changed_at))
            self._idle.remove(line)
            self._plan.sends.append((job, line))
            return True
        if self._opening[voice] or self._open(
            voice, [line for line in self._idle if self._may_take(line, job, later, is_protected)]
        ):
            self._opening[voice] -= 1
            return True
        return False

    def _warm(self, voice: VoiceSettings, replaceable: list[L]) -> bool:
        is_there = self._opening[voice] or any(line.voice == voice and line.owner is None for line in self._idle)
        return bool(is_there) or self._open(voice, replaceable)

    def _open(self, voice: VoiceSettings, replaceable: list[L]) -> bool:
        settled = [line for line in replaceable if not line.is_new or self._now > line.changed_at + _FIRST_USE_SECONDS]
        if self._room:
            self._room -= 1
            self._plan.opens.append(voice)
        elif settled:
            self._idle.remove(settled[0])
            self._voices[settled[0].voice] -= 1
            self._plan.replacements.append((settled[0], voice))
        else:
            return False
        self._opening[voice] += 1
        self._voices[voice] += 1
        return True

    def _may_take(self, line: L, job: Job, later: list[Job], is_protected: bool) -> bool:
        """A job that can use the connection as it is has a head start, but not one that starves a rare voice."""
        rival = next((other for other in later if other.size and _suits(line, other)), None)
        if rival is None or job.since + self._patience < rival.since:
            return True
        return not self._voices[job.playback.voice] and (is_protected or job.since + self._patience < self._now)


def _suits(line: Line, job: Job) -> bool:
    return line.voice == job.playback.voice and line.owner in (None, job.playback)
