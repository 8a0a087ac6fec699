"""The speech of one turn on a fish.audio socket: text as it gathers in, and one stream of audio out."""

from ticketsvc.audio.encoder import Encoder
from ticketsvc.audio.formats import AudioFormat
from ticketsvc.errors import Refusal
from ticketsvc.protocol.narration import Narration
from ticketsvc.scheduling.sizing import USUAL_LOOK_AHEAD
from ticketsvc.speech.encoded import ENCODING_STEP
from ticketsvc.speech.events import Samples
from ticketsvc.speech.narrator import Narrator
from ticketsvc.speech.playlist import Playlist
from ticketsvc.text.pronunciations import Pronunciations

# Pipecat, which never sends `stop`, takes 3 s without audio for the end of a reply and drops the rest. So until `stop`
# a long piece is not sent at once and followed by silence: it trickles out while the next is made.
_MOST_SECONDS_IN_HAND = USUAL_LOOK_AHEAD - 2


class FishTurn:
    """Sentences are spoken just ahead of playback, so that an agent that is interrupted has paid for little."""

    def __init__(self, playlist: Playlist, audio_format: AudioFormat, pronunciations: Pronunciations) -> None:
        self.playlist = playlist
        self.has_stopped = self.is_delivered = False
        self._claims = playlist.account.claims
        self._is_bound = self._claims.text_digest is not None
        self._narrator = Narrator(playlist, Narration("plain", is_whole=self._is_bound), None, pronunciations)
        self._encoder = Encoder(audio_format)
        self._bound_text: list[str] = []
        self._has_unflushed_text = self._is_ending = False
        self._failure: Refusal | None = None

    @property
    def is_speaking(self) -> bool:
        return not self.is_delivered and (self._is_ending or not self.playlist.is_idle)

    def add(self, text: str) -> None:
        if not text:
            return
        self._narrator.add(text)
        self._has_unflushed_text |= not text.isspace()
        if self._is_bound:
            self._bound_text.append(text)

    def flush(self) -> None:
        """Speaks all that has gathered, even half a sentence. A ticket's own text waits for `stop`, to be checked."""
        if self._has_unflushed_text and not (self._is_bound or self._is_ending):
            self._has_unflushed_text = False
            self._narrator.add("\n\n")  # the end of a paragraph ends any sentence
            self._narrator.flush()

    def stop(self) -> None:
        if self._bound_text:
            self._claims.check_text("".join(self._bound_text))
        self.has_stopped = self._is_ending = True
        self._narrator.end()

    def wind_up(self, refusal: Refusal) -> None:
        """Ends once the text that has come is spoken."""
        if self._is_bound and not self.has_stopped:
            return self.break_off(refusal)
        self._is_ending = True
        return self._narrator.end()

    def break_off(self, refusal: Refusal) -> None:
        """Ends once the sentences that have been begun are spoken."""
        self._is_ending = True
        self._narrator.wind_up(refusal)

    async def next_audio(self) -> bytes | None:
        """Waits for nothing but the encoder. Raises the Refusal that ends the turn, after the audio before it."""
        if not (self.is_delivered or self._failure):
            try:
                while samples := self._next_samples():
                    if audio := await self._encoder.encode(samples.data, samples.sample_rate):
                        return audio
            except Refusal as refusal:
                self._failure = refusal
            self.is_delivered |= not self._failure and self._narrator.is_finished
            if (self._failure or self.is_delivered) and (audio := await self._encoder.finish()):
                return audio
        if self._failure:
            raise self._failure
        return None

    def close(self, refusal: Refusal | None) -> None:
        if refusal:
            self.playlist.abort(refusal)
        self.playlist.close()
        self.is_delivered = True

    def _next_samples(self) -> Samples | None:
        while not self.is_delivered:  # it may have been closed while the encoder was at work
            if not self._is_ending and self.playlist.seconds_in_hand > _MOST_SECONDS_IN_HAND:
                self.playlist.wake_soon()
                break
            event = self._narrator.take(ENCODING_STEP)
            if event is None or isinstance(event, Samples):
                return event
        return None
