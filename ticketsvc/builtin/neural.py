"""Natural voices from Piper, fetched from Hugging Face or read from a folder."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ticketsvc.builtin.order import SpeechOrder
from ticketsvc.builtin.speech_engine import SpeechEngine
from ticketsvc.builtin.voices import listing, voice_id
from ticketsvc.piper.files import names_in
from ticketsvc.piper.model import PiperModel
from ticketsvc.protocol.voice_list import Voice


def piper_voices(names: Sequence[str], folder: Path | None) -> Iterator[tuple[Voice, SpeechEngine]]:
    for name in dict.fromkeys(names_in(folder) if folder and not names else names):
        model = PiperModel(name, folder)
        voice = listing(voice_id(name), f"{name} (Piper)", model.language, "A natural voice, spoken by Piper.")
        yield voice, SpeechEngine(partial(_synthesize, model), model.sample_rate)


def _synthesize(model: PiperModel, text: str, order: SpeechOrder) -> Iterator[bytes]:
    return (sentence.samples for sentence in model.speak(text, order.speed))
