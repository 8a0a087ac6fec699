"""What a reading's link says of its sentences."""

import asyncio

from ticketsvc.readings import mp3, words
from ticketsvc.readings.catalog import shown_expiry
from ticketsvc.readings.contents import Contents
from ticketsvc.store.clips import Clip
from ticketsvc.store.links import Link

_SENTENCES_PER_TURN = 200


async def listing(contents: Contents, link: Link, positions: range, with_words: bool) -> dict[str, object]:
    """Other tasks run between its steps."""
    reading, count = contents.reading, len(contents.sentences)
    listed = range(positions.start, min(positions.stop, count))
    sentences = []
    for position in listed:
        sentence = contents.sentences[position]
        written = {} if sentence.written == sentence.text else {"written": sentence.written}
        sentences.append(
            {"text": sentence.text, **written, **timing(contents, position, contents.clip(position), with_words)}
        )
        if len(sentences) % _SENTENCES_PER_TURN == 0:
            await asyncio.sleep(0)
    last = count - 1 if reading.is_done else None
    return {
        "id": reading.id,
        # Only a name or pronunciations let one link have several. Without one, players and CDNs need only one URL.
        "version": None if reading.request_digest == reading.id else reading.version,
        "title": reading.title,
        "language": reading.language,
        "done": reading.is_done,
        "count": count,
        "from": positions.start,
        "sentences": sentences,
        "paragraphs": [each for each in listed if contents.sentences[each].ends_paragraph or each == last],
        "seconds_per_char": round(contents.seconds_per_char, 6),
        "characters": reading.characters,
        "spoken_characters": reading.spoken_characters,
        "paid": reading.paid,
        "expires_at": shown_expiry(link.expires_at),
    }


def timing(contents: Contents, position: int, clip: Clip | None, with_words: bool) -> dict[str, object]:
    if clip is None:
        return {"seconds": None}
    seconds = round(mp3.seconds_of(clip.size + contents.pause_size(position, clip)), 6)
    if with_words and clip.words:
        return {"seconds": seconds, "words": words.listed(clip.words, contents.sentences[position])}
    return {"seconds": seconds}
