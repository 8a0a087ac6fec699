"""An app's pronunciations, as its backend sends and gets them."""

from collections.abc import Iterable
from typing import Any

import regex

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.text.pronunciations import Entry

MOST_ENTRIES = 10_000
TEXT_CHARS = 64
SAY_CHARS = 200
LIST_BYTES = 2 * 1024 * 1024
LIST_ITEMS = 2 * MOST_ENTRIES * (1 + len(Entry._fields))
"""In the body's lists and maps. There is room to spare, so that a list that is too long is told as much."""

# No sentence has these, so an entry that was pasted with one would never match. Joiners are part of some spellings.
_INVISIBLE = regex.compile(r"(?![\s\u200c\u200d])[\p{Cc}\p{Cf}]")


def read_entries(body: Fields) -> list[Entry]:
    """A long list takes a tenth of a second, so call this in a thread."""
    body.allow_only(("entries",))
    items = required(body.values.get("entries"), "entries")
    if not isinstance(items, list):
        raise body.wrong("entries", "a list")
    if len(items) > MOST_ENTRIES:
        raise Refusal(Code.LIMIT_EXCEEDED, f"entries has more than {MOST_ENTRIES:,} items.")
    entries: list[Entry] = []
    numbers: dict[tuple[str, str], int] = {}
    for number, item in enumerate(items, 1):
        try:
            entries.append(entry := _read_entry(item))
        except Refusal as refusal:
            raise Refusal(refusal.code, f"Entry {number}: {refusal}") from None
        earlier = numbers.setdefault(entry.key, number)
        if entries[earlier - 1].say != entry.say:
            raise invalid(f"Entries {earlier} and {number} have the same text and language, but differ in say.")
    return entries


def as_json(entries: Iterable[Entry]) -> dict[str, Any]:
    return {"entries": [{name: value for name, value in entry._asdict().items() if value} for entry in entries]}


def _read_entry(item: object) -> Entry:
    if not isinstance(item, dict):
        raise invalid("It must be an object with text and say.")
    fields = Fields(item)
    fields.allow_only(Entry._fields)
    text, say = _read_words(fields, "text", TEXT_CHARS), _read_words(fields, "say", SAY_CHARS)
    if not any(map(str.isalnum, say)):
        raise fields.wrong("say", "text with a letter or a digit")
    return Entry(text, say, fields.identifier("language") if item.get("language") != "" else None)


def _read_words(fields: Fields, name: str, longest: int) -> str:
    words = _INVISIBLE.sub("", fields.string(name, longest) or "").split()
    return required(" ".join(words) or None, name)
