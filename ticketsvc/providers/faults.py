"""What can go wrong at the provider. Its message is read to tell which, and then dropped: it may hold the key."""

import math
import random
import re
import ssl
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from ticketsvc.errors import Code, Refusal
from ticketsvc.protocol.voice_list import WHERE_VOICES_ARE

RETRIES = 3
LONGEST_PAUSE = 5


class Kind(Enum):
    TRANSIENT = "transient"
    FATAL = "fatal"
    LOST = "lost"  # the provider said nothing of what became of the text
    REJECTED = "rejected"  # the voice or another setting
    KEY_REFUSED = "key_refused"
    NOT_ENABLED = "not_enabled"
    NO_CREDIT = "no_credit"
    TOO_MANY = "too_many_connections"
    SESSION_FULL = "session_full"


class Fault(NamedTuple):
    kind: Kind
    detail: str
    """Our own words, safe to log."""
    code: str | None = None
    """The provider's error code, if it is a plain word."""
    blames_key: bool = False
    """It would befall any request on this key and route."""
    blames_voice: bool = False
    is_denial: bool = False
    """The realtime route lacks a permission, which the HTTP route may have."""
    may_be_limit: bool = False
    """On a key that has other lanes in use, it is taken for the limit on their number."""
    retry_after: float = 0

    def as_refusal(self) -> Refusal:
        """For a piece that cost nothing."""
        if self.kind is Kind.REJECTED:
            return Refusal(
                Code.INVALID_REQUEST,
                f"The speech provider rejected the voice or another of the settings. {WHERE_VOICES_ARE}",
            )
        if self.kind is Kind.FATAL:
            return Refusal(Code.PROVIDER_FAILED, "The speech provider could not speak this segment.")
        return Refusal(Code.PROVIDER_UNAVAILABLE, "The speech provider is unavailable. Try again shortly.")


class Stage(Enum):
    """How far a connection had come when an error event arrived."""

    UNAUTHENTICATED = "unauthenticated"
    STARTING = "starting"
    FIRST_PIECE = "first piece"
    LATER_PIECE = "later piece"


ALL_KEYS_RESTING = Fault(Kind.KEY_REFUSED, "every key is resting", blames_key=True)
SILENT = Fault(Kind.LOST, "did not answer in time")

# The provider documents no error codes, so these match the words that such codes are made of.
_VOICE = re.compile(r"voice|model")
_NOT_ENABLED = re.compile(r"not.(enabled|activated|entitled)|disabled")
_TOO_MANY = re.compile(r"concurren|limit|too.many")
_SESSION_FULL = re.compile(r"session|limit|exceed|too.(many|long)|maximum")
_NO_CREDIT = re.compile(r"quota|credit|balance|payment|funds")
_DENIED = re.compile(r"permission|forbidden|denied")
_KEY_REFUSED = re.compile(r"unauthori|authenticat|auth_|api_?key|invalid_(key|token)")


def from_error_event(code: str, message: str, *, retryable: bool, stage: Stage, echoes: Iterable[str]) -> Fault:
    """`echoes` are the strings that a listener chose. The message may repeat them, and they must decide nothing."""
    names_voice = bool(_VOICE.search(f"{code} {message}".lower()))
    for echo in echoes:
        message = re.sub(rf"(?<![\w-]){re.escape(echo)}(?![\w-])", "", message)
    code, words = code.lower(), f"{code} {message}".lower()
    is_opening = stage in (Stage.UNAUTHENTICATED, Stage.STARTING)
    # Once the provider has read a request, an error may be about that request alone.
    is_about_key = stage is Stage.UNAUTHENTICATED
    may_be_full = stage is Stage.LATER_PIECE and not (retryable or names_voice)
    if _NO_CREDIT.search(code) and "concurren" not in words and not (may_be_full and "session" in words):
        return Fault(Kind.NO_CREDIT, "out of credit", blames_key=is_about_key)
    if may_be_full and _SESSION_FULL.search(words):
        return Fault(Kind.SESSION_FULL, "would speak no more on this connection")
    if not names_voice:
        if _NOT_ENABLED.search(words) and (is_about_key or "realtime" in words):
            return Fault(Kind.NOT_ENABLED, "realtime is not enabled for this account", blames_key=True)
        if is_opening and _TOO_MANY.search(words):
            return Fault(Kind.TOO_MANY, "refused one more connection")
        if _KEY_REFUSED.search(code) and stage is not Stage.STARTING:
            return Fault(Kind.KEY_REFUSED, "refused the key", blames_key=is_about_key)
        if is_about_key:
            return Fault(Kind.TRANSIENT, "refused the connection", may_be_limit=True)
    if retryable:
        return Fault(Kind.TRANSIENT, "sent a retryable error")
    if is_opening:
        return Fault(Kind.REJECTED, "rejected the settings", blames_voice=names_voice)
    return Fault(Kind.FATAL, "sent a final error", is_denial=bool(_DENIED.search(code)))


def from_close(code: int | None) -> Fault:
    if code in (None, 1006):
        return Fault(Kind.LOST, "the connection was lost")
    kind = Kind.TRANSIENT if code in (1012, 1013) else Kind.LOST
    return Fault(kind, f"closed with code {code}", may_be_limit=code in (1008, 1013))


def from_status(status: int) -> Fault:
    kind = {401: Kind.KEY_REFUSED, 402: Kind.NO_CREDIT, 403: Kind.KEY_REFUSED}.get(status, Kind.TRANSIENT)
    blames_key, may_be_limit = kind is not Kind.TRANSIENT, status in (403, 409, 429)
    return Fault(kind, f"answered HTTP {status}", blames_key=blames_key, may_be_limit=may_be_limit)


def from_network(error: BaseException | None) -> Fault:
    while error and not isinstance(error, OSError) and (error.__cause__ or error.__context__):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        return Fault(Kind.TRANSIENT, "its TLS certificate is not trusted")
    return Fault(Kind.TRANSIENT, f"could not be reached ({type(error).__name__})")


def backoff(attempt: int) -> float:
    """Seconds to wait before a retry, counted from 0."""
    return 0.4 * 2.0**attempt * random.uniform(0.5, 1)


def patience(timeout: float, text: str) -> float:
    """The longest silence while a piece is spoken. The provider may make all of its audio before it sends any."""
    return timeout * (2 + len(text.encode()) / 100)


def count(value: object) -> int | None:
    """A figure from the provider, if it is a believable one."""
    if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 2**31:
        return math.ceil(value)
    return None
