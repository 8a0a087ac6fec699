"""What a reading's link says of its sentences."""

from collections.abc import Iterator

import orjson

from ticketsvc.readings import mp3, words
from ticketsvc.readings.catalog import shown_expiry
from ticketsvc.readings.contents import Contents
from ticketsvc.readings.listeners import AudioRequest
from ticketsvc.store.batch import in_batches
from ticketsvc.store.clips import Clip

_SENTENCES_PER_PART = 200


def parts(listener: AudioRequest, audio_url: str, positions: range, with_words: bool) -> Iterator[bytes]:
    """One JSON object, in parts, so that listing a book holds up nothing else."""
    contents = listener.contents
    listed = contents.existing(positions)
    before = (
        orjson.dumps(_overview(contents, listener.expires_at, listed) | {"audio_url": audio_url})[:-1]
        + b',"sentences":['
    )
    batches = list(in_batches(listed, _SENTENCES_PER_PART)) or [listed]
    for batch in batches:
        sentences = b",".join(orjson.dumps(_sentence(contents, position, with_words)) for position in batch)
        yield before + sentences + (b"]}" if batch is batches[-1] else b"")
        before = b","


def timing(contents: Contents, position: int, clip: Clip | None, with_words: bool) -> dict[str, object]:
    if clip is None:
        return {"seconds": None}
    seconds = round(mp3.seconds_of(clip.size + contents.pause_size(position, clip)), 6)
    if with_words and clip.words:
        return {"seconds": seconds, "words": words.listed(clip.words, contents.sentences[position])}
    return {"seconds": seconds}


def _sentence(contents: Contents, position: int, with_words: bool) -> dict[str, object]:
    sentence = contents.sentences[position]
    written = {} if sentence.written == sentence.text else {"written": sentence.written}
    return {"text": sentence.text, **written, **timing(contents, position, contents.clip(position), with_words)}


def _overview(contents: Contents, expires_at: float, listed: range) -> dict[str, object]:
    reading, count = contents.reading, len(contents.sentences)
    last = count - 1 if reading.is_done else None
    return {
        "id": reading.id,
        # Only a name or pronunciations let one link have several. Without one, players and CDNs need only one URL.
        "version": None if reading.request_digest == reading.id else reading.version,
        "title": reading.title,
        "language": reading.language,
        "done": reading.is_done,
        "count": count,
        "from": listed.start,
        "paragraphs": [each for each in listed if contents.sentences[each].ends_paragraph or each == last],
        "seconds_per_char": round(contents.seconds_per_char, 6),
        "characters": reading.characters,
        "spoken_characters": reading.spoken_characters,
        "paid": reading.paid,
        "expires_at": shown_expiry(expires_at),
    }
