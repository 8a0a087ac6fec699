"""What the errors of a realtime session mean."""

import re
from collections.abc import Iterable
from enum import Enum

from ticketsvc.providers.faults import Fault, Kind


class Stage(Enum):
    """How far a connection had come when an error event arrived."""

    UNAUTHENTICATED = "unauthenticated"
    STARTING = "starting"
    FIRST_PIECE = "first piece"
    LATER_PIECE = "later piece"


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
