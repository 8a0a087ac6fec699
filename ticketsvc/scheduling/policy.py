"""Who is served next. No I/O and no clock.

1. Pieces that are needed soon go by tier. Within one, each share's one playing listener comes first, by deadline; then
   the share that holds the fewest lanes; then the earliest to arrive. The rest follow, by deadline.
2. A newcomer with a long text is admitted while the load stays at or below 1, counting newcomers double.
3. A piece overlaps the one before it when it is due.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping

from ticketsvc.providers.pace import READING_PIECE, Pace
from ticketsvc.providers.provider import Provider, Urgency, VoiceUse
from ticketsvc.scheduling.job import Due, Job, Listener, Turn
from ticketsvc.scheduling.sizing import FIRST_PIECE
from ticketsvc.scheduling.speech_rate import SpeechRate

_MOST_LANES = 3  # for one listener's overlapping pieces
_OVERLAP_AFTER_SECONDS = 0.25  # a quicker provider gains nothing from it
_LONG_TEXT_SECONDS = 15
_NEW_FOR_SECONDS = 7  # while it builds a lead, on short pieces
_BRIEF_EXCESS = 1.12  # with no queue behind it, the audio that listeners have in hand covers it
_SHORTEST_COUNTED = 4.0  # a client that flushes shorter segments gets gaps, and not the others' room


class Policy:
    """Used for one moment. `playing` has the last job of each listener who is in the middle of a speech."""

    def __init__(
        self,
        now: float,
        provider: Provider,
        rate: SpeechRate,
        playing: Mapping[Listener, Job],
        running: Collection[Turn],
        listeners: int,
    ) -> None:
        self._now = now
        self._provider = provider
        self._rate = rate
        self._running = running
        self._listeners = listeners
        self._paces: dict[VoiceUse, Pace] = {}
        self._by_share: defaultdict[Hashable, list[Job]] = defaultdict(list)
        for listener in sorted(playing, key=lambda each: each.began_at or now):
            self._by_share[listener.share].append(playing[listener])

    def rank(self, waiting: Collection[Turn]) -> list[Turn]:
        """Brings each turn up to date, and returns them in order."""
        newcomers = (turn for turn in waiting if not turn.continues and turn.urgency is Urgency.NOW)
        longest_hold = max((self._pace(turn).hold(turn.length) for turn in newcomers), default=0)
        for turn in waiting:
            due = turn.due(self._now)
            turn.tier, turn.deadline, turn.urgency = due.tier, due.at, self._urgency(turn, due, longest_hold)
        urgent = self._in_order([turn for turn in waiting if turn.urgency is Urgency.NOW])
        others = [turn for turn in waiting if turn.urgency is not Urgency.NOW]
        self._hold_back([turn for turn in urgent if self._begins_long_speech(turn)])
        return sorted(urgent + sorted(others, key=lambda turn: (turn.tier, turn.deadline)), key=lambda t: t.urgency)

    def _urgency(self, turn: Turn, due: Due, longest_hold: float) -> Urgency:
        """`longest_hold` is how long a newcomer who is about to get a lane may keep it."""
        pace, listener = self._pace(turn), turn.job.listener
        to_spare = due.at - self._now - 1.3 * pace.wait(turn.length) - 0.1
        wait_for_lane = pace.hold(FIRST_PIECE)
        # A series overlaps its parts freely, but a provider's first piece must show how fast it is alone.
        may_follow = listener.is_series and not pace.is_measured
        if not (due.follows or (may_follow and any(each.job.listener is listener for each in self._running))):
            return Urgency.NOW if to_spare < 1 + 1.5 * wait_for_lane else Urgency.AHEAD
        # A listener alone overlaps at the last moment, so that a cancel wastes little. Others may be in its way, and
        # a part of a series has yet to be encoded and fetched.
        needs_margin = self._listeners > 1 or listener.is_series
        if to_spare > (max(longest_hold, 0.4 * wait_for_lane) if needs_margin else 0):
            return Urgency.EARLY
        sent = [each.sent_at or 0 for each in self._running if each.job.listener is listener]
        may_overlap = len(sent) < _MOST_LANES and self._now >= max(sent, default=0) + _OVERLAP_AFTER_SECONDS
        return Urgency.NOW if may_overlap else Urgency.EARLY

    def _in_order(self, turns: list[Turn]) -> list[Turn]:
        lanes = Counter(turn.job.listener.share for turn in self._running)
        order = {}
        for turn in sorted(turns, key=lambda each: (not each.continues, each.silent_since)):
            share = turn.job.listener.share
            has_priority = self._has_priority(turn)
            turn.is_extra = lanes[share] > 0 and not has_priority
            if has_priority:
                order[turn] = turn.tier, -1, turn.deadline - self._pace(turn).wait(turn.length)
            else:
                order[turn] = turn.tier, lanes[share], turn.silent_since
            lanes[share] += 1
        return sorted(turns, key=order.__getitem__)

    def _has_priority(self, turn: Turn) -> bool:
        """A listener whose pieces are too short to cover the wait for the next has gaps whatever it is given."""
        listener = turn.job.listener
        playing = self._by_share.get(listener.share)
        is_first = not playing or playing[0].listener is listener
        return turn.continues and is_first and turn.length >= self._pace(turn).delay

    def _begins_long_speech(self, turn: Turn) -> bool:
        """One whose text is still open may be long."""
        listener = turn.job.listener
        seconds = self._rate.seconds(turn.use.voice, listener.size_left) / turn.job.stretch
        return not turn.continues and (listener.is_open or seconds > _LONG_TEXT_SECONDS)

    def _hold_back(self, newcomers: list[Turn]) -> None:
        """A share's further listeners have no priority, so they count only against its own newcomers."""
        if not newcomers:
            return
        firsts = [jobs[0] for jobs in self._by_share.values()]
        tiers = {turn.tier for turn in newcomers}
        loads = {tier: sum(self._load(job) for job in firsts if job.listener.tier <= tier) for tier in tiers}
        limit = _BRIEF_EXCESS if len(newcomers) == 1 else 1
        people, admitted, is_full = len(firsts), 0.0, False
        for turn in newcomers:
            load, own = loads[turn.tier] + admitted, 0 if is_full else self._load(turn.job)
            # Counted double, a second listener would never fit on a provider that carries two.
            is_full = is_full or (load > 0 and load + (own / 2 if people == 1 else own) > limit)
            siblings = [] if is_full else self._by_share.get(turn.job.listener.share, [])[1:]
            if is_full or (siblings and load + own + sum(map(self._load, siblings)) > limit):
                turn.urgency = Urgency.HELD
            else:
                people, admitted = people + 1, admitted + own

    def _load(self, job: Job) -> float:
        """The part of the provider's capacity that the job's listener uses."""
        listener = job.listener
        length = max(_SHORTEST_COUNTED, min(READING_PIECE, self._rate.seconds(job.use.voice, listener.usual_size)))
        capacity = self._provider.capacity(job.use, length)
        is_new = not listener.began_at or self._now < listener.began_at + _NEW_FOR_SECONDS
        return (2 if is_new else 1) * job.stretch / capacity if capacity else 0

    def _pace(self, turn: Turn) -> Pace:
        if turn.use not in self._paces:
            self._paces[turn.use] = self._provider.estimate(turn.use, self._listeners).soonest
        return self._paces[turn.use]
