"""What a backend sends: a reading, or more text for an open one."""

import secrets
import unicodedata
from typing import NamedTuple, Self

from ticketsvc.access.claims import read_plan, read_subject
from ticketsvc.config.settings import Settings
from ticketsvc.errors import invalid
from ticketsvc.protocol.fields import Fields, required
from ticketsvc.protocol.limits import BODY_BYTES, READING_CHARS
from ticketsvc.protocol.voice import read_speed
from ticketsvc.readings.digests import digest_of
from ticketsvc.store.preparations import Extent
from ticketsvc.store.readings import Reading
from ticketsvc.text.script import MARKUPS, PAGE_CHARS, SELECTOR_CHARS

_FIELDS = (
    *("voice", "speed", "language", "text", "markup", "select", "skip", "title", "name"),
    *("open", "subject", "daily_chars", "monthly_chars", "renews_on", "ttl", "prepare", "keep"),
)
_HOUR, _DAY = 3_600, 86_400
_LONGEST_TTL = 3_653 * _DAY
_LABEL_CHARS = 500
_TIME_TO_GET_A_LINK = 60


class ReadingRequest(NamedTuple):
    reading: Reading
    """Before it has any sentence or link."""
    text: str
    select: str | None
    skip: str | None
    is_open: bool
    ttl: int | None
    """None for a link that never expires."""
    prepare: Extent
    key_id: str | None

    @classmethod
    def parse(cls, body: Fields, app: str, key_id: str | None, settings: Settings, now: float) -> Self:
        body.allow_only(_FIELDS)
        is_open = bool(body.boolean("open"))
        text = body.string("text", READING_CHARS if is_open else PAGE_CHARS) or ""
        if not (is_open or text.strip()):
            raise invalid("text is required, unless open is true.")
        select, skip = body.string("select", SELECTOR_CHARS), body.string("skip", SELECTOR_CHARS)
        if is_open and (select, skip) != (None, None):
            raise invalid("select and skip need the whole text, so an open reading can't have them.")
        reading = Reading(
            id="",
            version="",
            app=app,
            voice=_read_voice(body, settings, is_open),
            created_at=now,
            expires_at=now + _TIME_TO_GET_A_LINK,
            name=_read_name(body),
            subject=read_subject(body),
            title=" ".join((_read_label(body, "title") or "").split()) or None,
            speed=read_speed(body) or 1.0,
            language=body.identifier("language"),
            markup=body.choice("markup", MARKUPS) or "plain",
            keep=bool(body.boolean("keep")),
            **read_plan(body)._asdict(),
            fed_at=now if is_open else None,
            characters=0 if is_open else len(text),
        )
        digest = secrets.token_hex(16) if is_open else _request_digest(reading, text, select, skip)
        # With the subject in it, one user's old link can never come to say another's text.
        reading_id = digest_of("name", app, reading.subject, reading.name) if reading.name else digest
        usual_ttl = None if reading.name else _HOUR if is_open or reading.subject else 30 * _DAY
        ttl = body.integer("ttl", 1, _LONGEST_TTL) or usual_ttl
        prepare = Extent(body.choice("prepare", tuple(Extent)) or Extent.NONE)
        reading = reading._replace(id=reading_id, request_digest=digest)
        return cls(reading, text, select, skip, is_open, ttl, prepare, key_id)


class Addition(NamedTuple):
    text: str = ""
    offset: int | None = None
    """The characters sent before, if the sender says."""
    is_last: bool = False

    @classmethod
    def parse(cls, body: Fields) -> Self:
        body.allow_only(("text", "offset", "done"))
        text = body.string("text", READING_CHARS) or ""
        return cls(text, body.integer("offset", 0, READING_CHARS), bool(body.boolean("done")))


def largest_body(text_chars: int) -> int:
    """The bytes to allow for a text of that length. JSON may spell one character as two escapes of six bytes."""
    return max(BODY_BYTES, 12 * text_chars + 16 * 1024)


def _request_digest(reading: Reading, text: str, select: str | None, skip: str | None) -> str:
    """It is an unnamed reading's id, so it must stay the same for the requests that earlier releases took."""
    always = reading.app, reading.subject, reading.title, reading.voice, reading.speed, reading.language, reading.markup
    if_given = select, skip, reading.keep or None, reading.monthly_chars, reading.renews_on
    return digest_of(*always, reading.daily_chars, text, *(if_given if set(if_given) != {None} else ()))


def _read_voice(body: Fields, settings: Settings, is_open: bool) -> str:
    """A closed reading is heard for long after an outage, so it keeps to one voice and has no stand-ins."""
    voices = settings.voice_names.resolve(required(body.voice("voice"), "voice"))
    return settings.voice_names.to_stored(voices if is_open else voices.partition("|")[0])


def _read_name(body: Fields) -> str | None:
    if type(number := body.values.get("name")) is int and abs(number) < 10**_LABEL_CHARS:
        return str(number)
    name = _read_label(body, "name")
    if name is not None and not name.strip():
        raise body.wrong("name", "more than white space")
    return name and unicodedata.normalize("NFC", name.strip())  # a file's name has other code points on a Mac


def _read_label(body: Fields, field: str) -> str | None:
    label = body.string(field, _LABEL_CHARS)
    if label and "\0" in label:
        raise body.wrong(field, "text with no NUL character")
    return label
