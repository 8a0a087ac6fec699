"""The voice that a listener hears, which is the one that it asked for or a stand-in, and what to expect of it."""

from ticketsvc.errors import Refusal
from ticketsvc.providers.provider import Estimate, VoiceUse
from ticketsvc.scheduling import sizing
from ticketsvc.scheduling.job import Listener
from ticketsvc.scheduling.router import RoutedVoice, first_working

_NOTICEABLE_DELAY = 0.25


class VoiceChoice:
    """A speech keeps its voice until that voice fails."""

    __slots__ = ("_is_live", "_voices", "current", "listener", "needs_language")

    def __init__(self, voices: list[RoutedVoice], listener: Listener, *, is_live: bool) -> None:
        self.current = first_working(voices)
        self.listener = listener
        """As the schedulers know it."""
        self.needs_language = False
        """Whether its language is meant for the provider. Otherwise it only guides how the text is read."""
        self._voices = voices
        self._is_live = is_live

    @property
    def longest_piece(self) -> int:
        """A stand-in may have to speak any piece as it was cut."""
        return min(voice.scheduler.provider.traits.longest_piece for voice in self._voices)

    @property
    def sample_rate(self) -> int:
        """The likely one."""
        scheduler = self.current.scheduler
        return scheduler.sample_rates.get(self.current.asked.model_id, scheduler.provider.traits.sample_rate)

    @property
    def look_ahead(self) -> float:
        """How many seconds of speech the listener should have in hand or coming."""
        return sizing.look_ahead(self.estimate())

    @property
    def first_wait(self) -> float:
        """From sending a first piece to its audio, on the slower of the lanes that it is likely to get."""
        return self.estimate().usual.wait(sizing.FIRST_PIECE)

    @property
    def is_grouping_worthwhile(self) -> bool:
        """Whether a request has a fixed cost that several sentences should share."""
        return self.estimate().usual.delay > _NOTICEABLE_DELAY

    async def try_out(self) -> None:
        """Gets the provider ready, and waits a little if that will show whether it accepts the voice."""
        await self.current.scheduler.provider.try_voice(self.current.asked)

    def check(self) -> None:
        """Raises a Refusal if the provider has just rejected the voice or another of the settings."""
        if fault := self.current.scheduler.provider.rejection(self.use()):
            raise fault.as_refusal()

    def why_late(self, message: str) -> Refusal:
        return self.current.scheduler.why_late(message)

    def begin_speech(self) -> None:
        self.current = first_working(self._voices)

    def has_stand_in(self, voice: RoutedVoice) -> bool:
        return voice is not self._voices[-1]

    def replace(self, failed: RoutedVoice) -> None:
        """Moves on to a voice after the one that has failed, unless it has done so already."""
        later = self._voices[self._voices.index(failed) + 1 :]
        if self.current not in later:
            self.current = first_working(later)

    @property
    def passed_over(self) -> list[RoutedVoice]:
        """Those that the current voice stands in for."""
        return self._voices[: self._voices.index(self.current)]

    def use(self) -> VoiceUse:
        return VoiceUse(self.current.asked, self._is_live, self.needs_language)

    def estimate(self) -> Estimate:
        """For lengths as the listener hears them."""
        voice = self.current
        soonest, usual, is_crowded = voice.scheduler.estimate(self.use(), self.listener)
        return Estimate(soonest.sped_up(voice.stretch), usual.sped_up(voice.stretch), is_crowded)
