"""What can go wrong at the provider. Its message is read to tell which, and then dropped: it may hold the key."""

import math
import random
import ssl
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
    NOT_ENABLED = "not_enabled"  # the account lacks this way in
    NO_CREDIT = "no_credit"
    TOO_MANY = "too_many_connections"
    SESSION_FULL = "session_full"


class Retry(Enum):
    """Where a piece may be tried after a fault."""

    HERE = "here"  # after a pause
    ELSEWHERE = "elsewhere"  # at once, on another key or kind of lane
    NEVER = "never"


class Fault(NamedTuple):
    kind: Kind
    detail: str
    """Our own words, safe to log."""
    code: str | None = None
    """The provider's error code, if it is a plain word."""
    blames_key: bool = False
    """It would befall any request on this key and kind of lane."""
    blames_voice: bool = False
    is_denial: bool = False
    """This kind of lane lacks a permission, which another may have."""
    may_be_limit: bool = False
    """On a key that has other lanes in use, it is taken for the limit on their number."""
    retry_after: float = 0

    @property
    def rules_out_key(self) -> bool:
        """Whether its piece would fail again on the same key."""
        return self.blames_key or self.kind in (Kind.KEY_REFUSED, Kind.NO_CREDIT)

    @property
    def retry(self) -> Retry:
        if self.rules_out_key or self.kind is Kind.TOO_MANY:
            return Retry.ELSEWHERE
        is_final = self.kind in (Kind.REJECTED, Kind.FATAL) or self.retry_after > LONGEST_PAUSE
        return Retry.NEVER if is_final else Retry.HERE

    def as_refusal(self, *, is_billed: bool = False) -> Refusal:
        """It tells a listener nothing of the account. Only a piece that cost nothing invites a retry."""
        cause = "is not answering" if self == SILENT else "failed" if is_billed else "is unavailable"
        if is_billed:
            return Refusal(Code.PROVIDER_FAILED, f"The speech provider {cause}, and may have billed this segment.")
        if self.kind is Kind.REJECTED:
            return Refusal(
                Code.INVALID_REQUEST,
                f"The speech provider rejected the voice or another of the settings. {WHERE_VOICES_ARE}",
            )
        if self.kind is Kind.FATAL:
            return Refusal(Code.PROVIDER_FAILED, "The speech provider could not speak this segment.")
        return Refusal(Code.PROVIDER_UNAVAILABLE, f"The speech provider {cause}. Try again shortly.")


SILENT = Fault(Kind.LOST, "did not answer in time")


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
    """The longest silence while a piece is spoken. The provider may make all of its audio before it sends any.

    By default it is under 30 s, but for a text that takes longer to say than 300 Latin letters.
    """
    return 2.25 * timeout * max(1, len(text.encode()) / 300)


def count(value: object) -> int | None:
    """A figure from the provider, if it is a believable one."""
    if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 2**31:
        return math.ceil(value)
    return None
