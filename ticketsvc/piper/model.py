"""One Piper voice, loaded. Everything here blocks."""

import contextlib
import itertools
import json
import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import onnx
import onnxruntime  # type: ignore[import-untyped]
import sentencex
from piper import PiperConfig, PiperVoice, SynthesisConfig
from piper.patch_voice_with_alignment import add_alignment_output

from ticketsvc.audio.formats import SAMPLE_BYTES
from ticketsvc.audio.silence import silence
from ticketsvc.errors import SetupError
from ticketsvc.piper.alignment import Alignment
from ticketsvc.piper.files import NAME, VoiceFiles, fetch_voice, find_voice
from ticketsvc.protocol.words import Word

_SENTENCE_PAUSE_SECONDS = 0.26  # Piper leaves none
_MOST_PHONEMES = 450  # prose has about one for each character, but a digit or a symbol may have twenty
# To Piper, NUL ends the text, U+0001 starts a command, and double brackets hold phonemes.
_COMMANDS = re.compile(r"[\x00-\x08\x0e-\x1f]|\[(?=\[)|\](?=\])")
_STYLED_LETTERS = re.compile("[\uff01-\uff5e\U0001d400-\U0001d7ff]+")  # Piper would read out their code points
_ENDLESS_WORD = re.compile(r"\w{60}")  # Piper would drop the end of it
_TITLE_OR_INITIAL = re.compile(r"\b([A-Z][a-z]{0,3})\.(?= [A-Z])")


class SpokenSentence(NamedTuple):
    samples: bytes
    """With the pause before it."""
    words: list[Word]


class PiperModel:
    def __init__(self, name: str, folder: Path | None = None, hub: str | None = None) -> None:
        logging.getLogger("piper").setLevel(logging.ERROR)  # below that, it logs the text and its phonemes
        files = find_voice(name, folder) if folder else fetch_voice(name, hub)
        try:
            self._voice = _load(files)
        except Exception as error:  # ONNX Runtime's errors derive from Exception directly
            raise SetupError(f"Could not load the Piper voice {files.model}: {error}") from error
        named = NAME.fullmatch(name)
        self.language: str = named["language"] if named else self._voice.config.espeak_voice.partition("-")[0]
        self.sample_rate: int = self._voice.config.sample_rate

    def speak(self, text: str, speed: float = 1) -> Iterator[SpokenSentence]:
        """Words are counted in the whole text and its audio. A text with nothing to pronounce gives no sentence."""
        config, seconds = SynthesisConfig(length_scale=self._voice.config.length_scale / speed), 0.0
        for offset, passage, phonemes in self._passages(text):
            alignment = Alignment(passage, offset, phonemes, self._phonemize)
            for sentence in self._voice.synthesize(self._prepared(passage), config, include_alignments=True):
                pause = _SENTENCE_PAUSE_SECONDS / speed if seconds else 0
                samples = silence(pause, self.sample_rate) + sentence.audio_int16_bytes
                yield SpokenSentence(samples, alignment.words_in(sentence, seconds + pause))
                seconds += len(samples) / SAMPLE_BYTES / self.sample_rate

    def _passages(self, text: str, offset: int = 0) -> Iterator[tuple[int, str, list[str]]]:
        """Each with its place and its phonemes. Time and memory grow with the square of their number."""
        phonemes = self._phonemize(text)
        if len(phonemes) > _MOST_PHONEMES and len(text) > 1:
            middle = text.rfind(" ", 1, len(text) // 2) + 1 or len(text) // 2
            yield from self._passages(text[:middle], offset)
            yield from self._passages(text[middle:], offset + middle)
        elif any(map(str.isalpha, phonemes)):
            yield offset, text, phonemes

    def _prepared(self, text: str) -> str:
        """Piper would end a sentence at the dot in `Mr. Lee`."""
        text = _STYLED_LETTERS.sub(lambda styled: unicodedata.normalize("NFKC", styled[0]), text)
        text = _ENDLESS_WORD.sub(r"\g<0> ", _COMMANDS.sub(" ", text))
        return " ".join(_TITLE_OR_INITIAL.sub(r"\1", each) for each in sentencex.segment(self.language, text))

    def _phonemize(self, text: str) -> list[str]:
        return list(itertools.chain(*self._voice.phonemize(self._prepared(text))))


def _load(files: VoiceFiles) -> PiperVoice:
    """As `PiperVoice.load`, but its threads don't spin while they wait, which took a tenth of the processor."""
    model, options = onnx.load(files.model), onnxruntime.SessionOptions()
    with contextlib.suppress(ValueError):  # it has that output already, or can't have it and times no words
        add_alignment_output(model)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return PiperVoice(session, PiperConfig.from_dict(json.loads(files.config.read_bytes())))
