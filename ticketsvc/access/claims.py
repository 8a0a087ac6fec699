"""What a credential allows, and the checks that hold its holder to that."""

import hashlib
import re
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from ticketsvc.audio.formats import CONTENT_TYPES
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.fields import Fields
from ticketsvc.protocol.limits import (
    LONGEST_SESSION,
    LONGEST_TTL,
    PLAYGROUND_APP,
    SEGMENT_CHARS,
    SESSION_CHARS,
    TEXT_EVENT_CHARS,
)
from ticketsvc.protocol.origins import normal_origin
from ticketsvc.protocol.voice import read_speed
from ticketsvc.store.budgets import Budget
from ticketsvc.store.periods import Period

TICKET_ID = re.compile(r"[0-9a-f]{32}")


class Plan(NamedTuple):
    """A subject's budgets, as a ticket or a reading gives them."""

    daily_chars: int | None = None
    monthly_chars: int | None = None
    renews_on: int | None = None


_REQUEST_FIELDS = (
    "subject",
    "ttl",
    "max_seconds",
    "max_chars",
    *Plan._fields,
    "voices",
    "formats",
    "speed",
    "origin",
    "text",
    "cache",
)
_LONGEST_LIST = 100
_SUBJECT = re.compile(r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,256}")


class Claims(NamedTuple):
    """An app key used directly has the defaults. Tickets carry the fields in this order, so add new ones last."""

    app: str
    key_id: str | None
    ticket_id: str | None = None
    subject: str | None = None
    issued_at: float = 0
    expires_at: float = 0
    max_seconds: int | None = None
    max_chars: int | None = None
    daily_chars: int | None = None
    voices: Sequence[str] | None = None
    formats: Sequence[str] | None = None
    origin: str | None = None
    text_digest: bytes | None = None
    cache: bool = True
    speed: float | None = None
    revision: int | None = None
    """The directory's revision when the ticket was issued. An issuer with no database has none."""
    monthly_chars: int | None = None
    renews_on: int | None = None

    @classmethod
    def for_ticket(cls, request: Fields, app: str, key_id: str | None, now: float, revision: int | None = None) -> Self:
        request.allow_only(_REQUEST_FIELDS)
        text = request.spoken("text")
        return cls(
            app=app,
            key_id=key_id,
            ticket_id=secrets.token_hex(16),
            subject=read_subject(request),
            issued_at=now,
            expires_at=now + (request.integer("ttl", 1, LONGEST_TTL) or 60),
            max_seconds=request.integer("max_seconds", 1, LONGEST_SESSION) or 1_800,
            max_chars=request.integer("max_chars", 1, SESSION_CHARS) or (len(text) if text else 10_000),
            voices=_read_list(request, "voices", Fields.voice),
            formats=_read_list(request, "formats", lambda fields, name: fields.choice(name, CONTENT_TYPES)),
            origin=_read_origin(request),
            text_digest=_digest(text) if text else None,
            cache=request.boolean("cache") is not False,
            speed=read_speed(request),
            revision=revision,
            **read_plan(request)._asdict(),
        )

    @property
    def is_anonymous(self) -> bool:
        return self.app == PLAYGROUND_APP

    def subject_budget(self, default: int | None) -> int | None:
        if self.subject is None:
            return None
        return default if self.daily_chars is None else self.daily_chars

    def budgets(self, settings: Settings) -> list[Budget]:
        playground = settings.playground_daily_chars if self.is_anonymous else None
        subject, app, service = (self.subject or "", self.app), ("", self.app), ("", "")
        budgets = [
            Budget("subject", Period.DAY, self.subject_budget(settings.subject_daily_chars), subject),
            Budget("subject", Period.MONTH, self.monthly_chars if self.subject else None, subject, self.renews_on or 1),
            Budget("app", Period.DAY, playground, app),
            Budget("app", Period.MONTH, None, app),
            Budget("service", Period.DAY, settings.daily_chars, service),
            Budget("service", Period.MONTH, settings.monthly_chars, service),
        ]
        return [budget for budget in budgets if budget.characters is not None or budget.whose == "app"]

    def limits(self, subject_daily_chars: int | None) -> dict[str, Any]:
        return {
            "max_chars": self.max_chars,
            "max_seconds": self.max_seconds,
            "daily_chars": self.subject_budget(subject_daily_chars),
            "monthly_chars": self.monthly_chars,
            "renews_on": None if self.monthly_chars is None else self.renews_on or 1,
            "voices": self.voices,
            "formats": self.formats,
            "speed": self.speed,
            "origin": self.origin,
            "text_bound": self.text_digest is not None,
            "text_event_chars": TEXT_EVENT_CHARS,
            "segment_chars": SEGMENT_CHARS,
            "session_chars": SESSION_CHARS,
        }

    def check_voice(self, voice: str, audio_format: str, speed: float) -> None:
        if self.voices is not None and voice not in self.voices:
            raise Refusal(Code.FORBIDDEN, "This ticket may not use that voice.")
        if self.formats is not None and audio_format not in self.formats:
            raise Refusal(Code.FORBIDDEN, f"This ticket may not use the format {audio_format}.")
        if self.speed not in (None, speed):
            raise Refusal(Code.FORBIDDEN, f"This ticket may use only the speed {self.speed:g}. Ask for that speed.")

    def check_text(self, text: str) -> None:
        if self.text_digest is not None and _digest(text) != self.text_digest:
            raise Refusal(Code.FORBIDDEN, "This ticket may speak only its own text, unchanged and as one segment.")

    def check_spending(self, characters: int) -> None:
        if self.max_chars is not None and characters > self.max_chars:
            raise Refusal(
                Code.QUOTA_EXCEEDED,
                f"This ticket's budget of {self.max_chars:,} characters is too small.",
                budget="ticket",
            )


def read_subject(fields: Fields) -> str | None:
    value = fields.values.get("subject")
    if value is None:
        return None
    if type(value) is int and abs(value) < 10**256:
        value = str(value)
    if not isinstance(value, str) or not _SUBJECT.fullmatch(value):
        raise fields.wrong("subject", "an integer, or a string of 1 to 256 characters with no control characters")
    return str(value)


def read_plan(fields: Fields) -> Plan:
    plan = Plan(
        fields.integer("daily_chars", 0, 10**12),
        fields.integer("monthly_chars", 0, 10**12),
        fields.integer("renews_on", 1, 31),
    )
    for name, value in plan._asdict().items():
        if value is not None and read_subject(fields) is None:
            raise invalid(f"{name} is for a subject's budget, so it needs a subject.")
    return plan


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _read_list(request: Fields, name: str, read: Callable[[Fields, str], str | None]) -> list[str] | None:
    items = request.values.get(name)
    if items is None:
        return None
    if not isinstance(items, (list, tuple)) or not 1 <= len(items) <= _LONGEST_LIST or None in items:
        raise request.wrong(name, f"a list of 1 to {_LONGEST_LIST} strings. Leave it out to allow any")
    return [str(read(Fields({name: item}, "Each item of "), name)) for item in items]


def _read_origin(request: Fields) -> str | None:
    origin = request.string("origin", 256)
    try:
        return None if origin is None else normal_origin(origin)
    except ValueError as error:
        raise request.wrong("origin", str(error)) from None
