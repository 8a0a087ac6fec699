"""Which connection each piece gets, and which to open or replace. No I/O and no clock."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ticketsvc.protocol.voice import VoiceSettings
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.kitta.connection import Connection, State
from ticketsvc.providers.kitta.pool import Pool
from ticketsvc.providers.provider import Need, Urgency

_FIRST_USE_SECONDS = 0.5  # a client that waits for `ready` needs a round trip to send its text
_UNPROVEN_SECONDS = 5
_STALE_SECONDS = 30
_NOTICEABLE_DELAY = 0.05
_LONG_DELAY = 0.25


@dataclass(slots=True)
class Plan:
    connections: dict[Need, Connection | None] = field(default_factory=dict)
    """None is one on its way."""
    opens: list[tuple[VoiceSettings, Collection[ProviderKey]]] = field(default_factory=list)
    """Each with the keys to prefer."""
    replacements: list[tuple[Connection, VoiceSettings]] = field(default_factory=list)


class Placement:
    """Used once: `plan` takes connections from its lists as it hands them out."""

    def __init__(self, now: float, pool: Pool) -> None:
        self._now = now
        self._pool = pool
        self._room = pool.room()
        staying = [each for each in pool.connections if each.state is not State.CLOSING]
        # Those that have never spoken come first, so that they are the first to be replaced.
        self._idle = sorted(
            (each for each in staying if each.state is State.IDLE), key=lambda each: (each.pieces > 0, each.changed_at)
        )
        self._opening = Counter(each.voice for each in staying if each.state is State.OPENING)
        self._is_any_opening = bool(self._opening)
        self._voices = Counter(each.voice for each in staying)
        self._free = len(self._idle) + self._opening.total() + self._room
        self._capacity = len(staying) + self._room
        self._unproven = sum(not each.pieces and each.state is not State.BUSY for each in staying)
        self._later: defaultdict[VoiceSettings, dict[Need, None]] = defaultdict(dict)
        """By voice, the needs of the same urgency that have yet to be placed."""
        self._patience = max(1.0, 2 * pool.connect_seconds)
        self._plan = Plan()

    def plan(self, needs: Sequence[Need], warm_ups: Sequence[VoiceSettings]) -> Plan:
        is_short = False
        for urgency, kept_free in (Urgency.NOW, 0), (Urgency.AHEAD, min(1, self._capacity - 1)):
            for need in self._line_up([each for each in needs if each.urgency is urgency]):
                is_short |= not (self._free > kept_free and self._place(need))
        for voice, wanted in self._spares(needs).items():
            for _ in range(min(self._room, wanted - self._unclaimed(voice))):
                self._open(voice, ())
        for voice in () if is_short else warm_ups:
            self._warm(voice)
        return self._plan

    def _line_up(self, needs: list[Need]) -> list[Need]:
        self._later.clear()
        for need in needs if self._idle else ():
            self._later[need.use.voice][need] = None
        return needs

    def _place(self, need: Need) -> bool:
        voice, keys, connection = need.use.voice, self._pool.group.keys_for(need), None
        self._later[voice].pop(need, None)
        usable = [each for each in self._idle if each.key in keys]
        if suitable := [each for each in usable if each.voice == voice]:
            self._idle.remove(connection := suitable[-1])
        else:
            if not self._opening[voice]:
                if self._room and any(map(self._pool.room_on, keys)):
                    self._open(voice, keys)
                elif old := next((each for each in usable if self._may_take(each, need)), None):
                    self._replace(old, voice)
                else:
                    return False
            self._opening[voice] -= 1
        self._free -= 1
        self._plan.connections[need] = connection
        return True

    def _may_take(self, connection: Connection, need: Need) -> bool:
        """Whether a piece may have an idle connection replaced by one for its own voice."""
        if not connection.pieces:
            if self._now < connection.changed_at + _FIRST_USE_SECONDS:
                return False
        elif self._unproven >= max(1, self._capacity // 3) and self._now < need.since + _UNPROVEN_SECONDS:
            return False  # asking for new settings and leaving is free, so it must not turn over every connection
        # A piece that can use the connection as it is has a head start, but not one that starves a rare voice.
        rival = next(iter(self._later[connection.voice]), None)
        if rival is None or need.since + self._patience < rival.since:
            return True
        return not self._voices[need.use.voice] and (need.continues or need.since + self._patience < self._now)

    def _spares(self, needs: Sequence[Need]) -> Counter[VoiceSettings]:
        """Opening a connection costs nothing but time, so those for pieces that will overlap are opened early."""
        pace, spares = self._pool.group.pace, Counter[VoiceSettings]()
        for need in needs if self._room else ():
            is_slow = pace.delay > _NOTICEABLE_DELAY if pace.is_measured else self._now > need.since + _LONG_DELAY
            if is_slow and need.urgency in (Urgency.NOW, Urgency.EARLY):
                spares[need.use.voice] += (need.urgency is Urgency.EARLY) + need.has_more
        return spares

    def _warm(self, voice: VoiceSettings) -> None:
        """A guess at what will be wanted takes nothing that a listener is likely to miss."""
        if self._unclaimed(voice) or self._is_any_opening:
            return
        if self._room > (0 if self._voices[voice] or not self._voices.total() else 1):
            self._open(voice, ())
        elif not self._voices[voice]:
            unused = (each for each in self._idle if self._now > each.changed_at + _idle_enough(each))
            if old := next(unused, None):
                self._replace(old, voice)

    def _unclaimed(self, voice: VoiceSettings) -> int:
        return self._opening[voice] + sum(each.voice == voice for each in self._idle)

    def _open(self, voice: VoiceSettings, keys: Collection[ProviderKey]) -> None:
        self._room -= 1
        self._plan.opens.append((voice, keys))
        self._expect(voice)

    def _replace(self, old: Connection, voice: VoiceSettings) -> None:
        self._idle.remove(old)
        self._voices[old.voice] -= 1
        self._plan.replacements.append((old, voice))
        self._unproven -= not old.pieces
        self._expect(voice)

    def _expect(self, voice: VoiceSettings) -> None:
        self._opening[voice] += 1
        self._voices[voice] += 1
        self._unproven += 1
        self._is_any_opening = True


def _idle_enough(connection: Connection) -> float:
    return _STALE_SECONDS if connection.pieces else _UNPROVEN_SECONDS
