"""The speech of a relay session that has started: its text into the pipeline, and the pipeline's events as ours."""

import asyncio
import time

from ticketsvc.audio.formats import UNCOMPRESSED, AudioFormat
from ticketsvc.billing.account import Account
from ticketsvc.errors import Code, Refusal
from ticketsvc.protocol.conversation import ClientEvent
from ticketsvc.protocol.limits import SESSION_CHARS
from ticketsvc.protocol.narration import Narration
from ticketsvc.protocol.voice import VoiceSettings, describe
from ticketsvc.providers.lane import ProviderWarning
from ticketsvc.runtime import Runtime
from ticketsvc.speech.encoded import Audio, EncodedSpeech
from ticketsvc.speech.events import Queued, SegmentEnd, TimedWords
from ticketsvc.speech.narrated import NarratedWords
from ticketsvc.speech.narrator import NarrationEvent, Narrator, SegmentStart
from ticketsvc.speech.playlist import Playlist
from ticketsvc.text.pronunciations import Pronunciations
from ticketsvc.text.script import Sentence
from ticketsvc.web.session import Event

QUEUED_SEGMENTS = 2_000
_HEAD_START_SECONDS = 0.3

_Spoken = SegmentStart | TimedWords | NarratedWords | SegmentEnd | Queued | ProviderWarning


class KittaSpeech:
    def __init__(
        self,
        runtime: Runtime,
        account: Account,
        voice: VoiceSettings,
        audio_format: AudioFormat,
        pronunciations: Pronunciations,
        changed: asyncio.Event,
    ) -> None:
        voice = voice._replace(model_id=runtime.settings.voice_id(voice.model_id))
        account.claims.check_voice(voice.model_id, audio_format.name, voice.speed)
        self.playlist = Playlist(runtime.synthesizer, account, voice, changed=changed, most_chars=SESSION_CHARS)
        self.playlist.expect_text(True)
        self.playlist.voice.needs_language = True
        self._runtime = runtime
        self._claims = account.claims
        self._voice = voice
        self._format = audio_format
        self._pronunciations = pronunciations
        self._encoded: EncodedSpeech[_Spoken] = EncodedSpeech(self._take, audio_format)
        self._narrator: Narrator | None = None
        self._bound_text: list[str] = []
        self._has_stopped = False
        self._audio_sequence = self._audio_bytes = 0
        self._asked_at: float | None = None
        self._trial: asyncio.Task[None] | None = asyncio.create_task(self.playlist.voice.try_out())
        """Until `ready` has been sent."""
        self._trial.add_done_callback(lambda _: changed.set())

    @property
    def is_speaking(self) -> bool:
        return not (self.playlist.is_idle and self._encoded.is_idle)

    @property
    def is_finished(self) -> bool:
        has_no_text = self._narrator is None or self._narrator.is_finished
        return self._has_stopped and self._trial is None and has_no_text and not self.is_speaking

    def act_on(self, event: ClientEvent) -> None:
        self._has_stopped |= event.name == "stop"
        if event.name == "cancel":
            self._cancel()
        elif event.narration:
            self._narrate(event.narration)
        elif self._narrator:
            self._feed(self._narrator, event)
        elif event.segment:
            self._add_segment(event.segment)
        if self._has_stopped:
            self.playlist.expect_text(False)
            self.playlist.changed.set()

    async def next_event(self) -> Event | None:
        if self._trial:
            return self._ready() if self._trial.done() else None
        match await self._take_encoded():
            case Audio() as audio:
                return self._audio(audio)
            case SegmentStart(segment, sentences):
                return {"event": "segment", "segment": segment, "sentences": [_listed(each) for each in sentences]}
            case TimedWords(segment, words) | NarratedWords(segment, words):
                return {"event": "words", "segment": segment, "words": [each._asdict() for each in words]}
            case SegmentEnd() as end:
                audio_bytes, self._audio_bytes = self._audio_bytes, 0
                figures = {name: value for name, value in end._asdict().items() if name != "voice"}
                return {"event": "usage", **figures, "audio_bytes": audio_bytes}
            case Queued(position):
                return {"event": "queued", "position": position}
            case ProviderWarning(code):
                return {"event": "warning", "code": code}
        return None

    def wind_up(self, refusal: Refusal) -> None:
        """Narrates no further than the segments that have been made."""
        if self._narrator:
            self._narrator.wind_up(refusal)

    def close(self, refusal: Refusal | None) -> None:
        if refusal:
            self.playlist.abort(refusal)
        self.playlist.close()
        self._encoded.cancel()
        self._narrator = None
        if self._trial:
            self._trial.cancel()

    async def _take_encoded(self) -> Audio | _Spoken | None:
        try:
            return await self._encoded.take()
        except Refusal as refusal:
            # A client that retries sends only the segments that had no audio, and would skip the rest of this one.
            if refusal.retryable and self._audio_bytes and not self._narrator:
                message = f"The rest of this segment could not be spoken. {refusal.message}"
                raise Refusal(Code.PROVIDER_FAILED, message) from None
            raise

    def _take(self, most: int) -> NarrationEvent | None:
        is_idle = self.playlist.is_idle
        event = (self._narrator or self.playlist).take(most)
        if isinstance(event, SegmentStart) and is_idle and not self.playlist.seconds_in_hand:
            self._asked_at = time.monotonic()
        return event

    def _ready(self) -> Event:
        self._trial = None
        self.playlist.voice.check()
        sample_rate = self._format.sample_rate or self.playlist.voice.sample_rate
        if self._format.name in UNCOMPRESSED:  # clients play it at the rate that is stated here
            self._encoded = EncodedSpeech(self._take, self._format._replace(sample_rate=sample_rate))
        return {"event": "ready", **describe(self._format.name, sample_rate)}

    def _audio(self, audio: Audio) -> Event:
        if self._asked_at:
            self._runtime.metrics.first_audio.observe(time.monotonic() - self._asked_at)
            self._asked_at = None
        self._audio_bytes += len(audio.data)
        self._audio_sequence += 1
        numbers = {"segment": audio.segment, "audio_sequence": self._audio_sequence - 1}
        return {"event": "audio", "data": audio.data, **numbers, **describe(self._format.name, audio.sample_rate)}

    def _add_segment(self, text: str) -> None:
        self._claims.check_text(text)
        if self.playlist.segments_waiting >= QUEUED_SEGMENTS:
            raise Refusal(Code.LIMIT_EXCEEDED, f"More than {QUEUED_SEGMENTS:,} segments are waiting in this session.")
        if self.playlist.is_idle:
            self._asked_at = time.monotonic()
        self.playlist.add(text)

    def _narrate(self, narration: Narration) -> None:
        if self._claims.text_digest:  # its backend chose the words, so none may be hidden
            narration = narration._replace(markup="plain", is_whole=True, opens_in_reasoning=False)
        self.playlist.voice.needs_language = False
        self.playlist.head_start = _HEAD_START_SECONDS
        self._narrator = Narrator(
            self.playlist, narration, self._voice.language, self._pronunciations, pause_scale=1 / self._voice.speed
        )

    def _feed(self, narrator: Narrator, event: ClientEvent) -> None:
        match event.name:
            case "text":
                narrator.add(event.text)
                if self._claims.text_digest:
                    self._bound_text.append(event.text)
            case "flush":
                narrator.flush()
            case "heard":
                narrator.heard(event.seconds, is_paused=event.is_paused)
            case "stop":
                self._claims.check_text("".join(self._bound_text))
                narrator.end()

    def _cancel(self) -> None:
        self.playlist.cancel()
        self._encoded.cancel()
        self._bound_text.clear()
        self._audio_bytes, self._asked_at = 0, None
        if self._narrator and self._has_stopped:
            self._narrator = None
        elif self._narrator:
            self._narrate(self._narrator.narration._replace(start_at=0))


def _listed(sentence: Sentence) -> Event:
    listed = {"text": sentence.text, "start": sentence.start, "end": sentence.end}
    return listed if sentence.written == sentence.text else listed | {"written": sentence.written}
