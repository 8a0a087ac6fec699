"""The names of readings and audio, made from their contents. They hold no secret, so changing SECRET loses nothing."""

import hashlib

import msgpack

from ticketsvc.store.readings import Reading
from ticketsvc.store.sentences import StoredSentence
from ticketsvc.text.pronunciations import Pronunciations
from ticketsvc.text.sentences import Sentence


def digest_of(*parts: object) -> str:
    return hashlib.sha256(msgpack.packb(parts)).hexdigest()[:32]


def to_store(reading: Reading, sentence: Sentence, pronunciations: Pronunciations) -> StoredSentence:
    said = pronunciations.apply(sentence.text, reading.language)
    # Audio that a stand-in may have spoken is no voice's, so it is named for its reading alone.
    speaker = ["stand-ins", reading.version] if "|" in reading.voice else reading.voice
    words = said.text.split()  # an edit moves the line breaks in the rest of a wrapped paragraph
    return StoredSentence(
        digest_of(reading.app, reading.subject, speaker, reading.speed, reading.language, words),
        sentence.text,
        sentence.gap == "\n",
        sentence.pause,
        sentence.written,
        said.text,
        sentence.to_written.to_bytes(),
        said.to_original.to_bytes(),
    )
