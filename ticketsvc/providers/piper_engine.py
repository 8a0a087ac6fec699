"""The `piper` provider, which speaks on threads of the service's own process."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ticketsvc.audio.silence import silence
from ticketsvc.config.providers import ProviderSettings
from ticketsvc.piper.model import PiperModel
from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Billed, Ending, LaneEvent, PieceRequest, Sound, Words
from ticketsvc.providers.provider import Traits
from ticketsvc.providers.voice_list import VoicePage, listed_voice

_UNPRONOUNCEABLE_SECONDS = 0.1


class PiperEngine:
    def __init__(self, settings: ProviderSettings) -> None:
        """Blocks while the voices are fetched and loaded."""
        folder = Path(settings.model).expanduser() if settings.model else None
        self._models = {name: PiperModel(name, folder, settings.url or None) for name in settings.voices}
        # Not the loop's own pool, where speech would hold up the service's other work.
        self._threads = ThreadPoolExecutor(settings.most_requests, "piper")
        # Piper's own control of speed is far from exact, so the service stretches its audio.
        self.traits = Traits(sample_rate=self._models[settings.voices[0]].sample_rate)

    async def prepare(self) -> None:
        """A model's first sentence is slow."""
        for model in self._models.values():
            await asyncio.wrap_future(self._threads.submit(next, model.speak("1"), None))

    async def speak(self, request: PieceRequest, key: ProviderKey) -> AsyncGenerator[LaneEvent]:
        model, billed = self._models[request.voice.model_id], Billed.NO
        sentences = model.speak(request.text)
        try:
            while sentence := await asyncio.wrap_future(self._threads.submit(next, sentences, None)):
                billed = Billed.YES
                if sentence.words:
                    yield Words(sentence.words)
                yield Sound(sentence.samples, model.sample_rate)
        except Exception as error:  # only its type is kept, as its message may quote the text
            yield Ending(Fault(Kind.FATAL, f"Piper failed ({type(error).__name__})"), billed)
            return
        if billed is Billed.NO:
            yield Sound(silence(_UNPRONOUNCEABLE_SECONDS, model.sample_rate), model.sample_rate)
        yield Ending(None, Billed.YES, len(request.text))

    async def voice_page(self, cursor: None) -> VoicePage:
        about = "A natural voice, spoken by Piper."
        return VoicePage([listed_voice(name, name, about, [model.language]) for name, model in self._models.items()])

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
