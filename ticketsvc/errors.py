"""The error codes, and how each one is sent on a WebSocket and over HTTP."""

import sys
from enum import StrEnum
from typing import NamedTuple


class Code(StrEnum):
    UNAUTHORIZED = "unauthorized"
    TICKET_EXPIRED = "ticket_expired"
    TICKET_USED = "ticket_used"
    AUTH_TIMEOUT = "auth_timeout"
    SESSION_EXPIRED = "session_expired"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    INVALID_REQUEST = "invalid_request"
    LIMIT_EXCEEDED = "limit_exceeded"
    QUOTA_EXCEEDED = "quota_exceeded"
    RATE_LIMITED = "rate_limited"
    BUSY = "busy"
    PROVIDER_UNAVAILABLE = "provider_unavailable"
    PROVIDER_FAILED = "provider_failed"
    RESTARTING = "restarting"
    INTERNAL_ERROR = "internal_error"


class Mapping(NamedTuple):
    close_code: int
    status: int
    retryable: bool = False


MAPPINGS = {
    Code.UNAUTHORIZED: Mapping(1008, 401),
    Code.TICKET_EXPIRED: Mapping(1008, 401),
    Code.TICKET_USED: Mapping(1008, 401),
    Code.AUTH_TIMEOUT: Mapping(1008, 401),
    Code.SESSION_EXPIRED: Mapping(1008, 401),
    Code.FORBIDDEN: Mapping(1008, 403),
    Code.NOT_FOUND: Mapping(1008, 404),
    Code.INVALID_REQUEST: Mapping(1008, 400),
    Code.LIMIT_EXCEEDED: Mapping(1008, 400),
    Code.QUOTA_EXCEEDED: Mapping(1008, 402),
    Code.RATE_LIMITED: Mapping(1013, 429, retryable=True),
    Code.BUSY: Mapping(1013, 503, retryable=True),
    Code.PROVIDER_UNAVAILABLE: Mapping(1013, 503, retryable=True),
    Code.PROVIDER_FAILED: Mapping(1011, 500),
    Code.RESTARTING: Mapping(1012, 503, retryable=True),
    Code.INTERNAL_ERROR: Mapping(1011, 500),
}


class Refusal(Exception):
    """An error for the client. Its message never holds a key, a ticket or spoken text."""

    def __init__(
        self,
        code: Code,
        message: str,
        *,
        status: int | None = None,
        budget: str | None = None,
        period: str | None = None,
        renews_at: int | None = None,
    ) -> None:
        """`budget` says whose has run out, if one has: the ticket's, session's, subject's, app's or service's.

        One that renews has a `period`, "day" or "month".
        """
        super().__init__(message)
        self.code = code
        self.message = message
        self.close_code, usual_status, self.retryable = MAPPINGS[code]
        self.status = status or usual_status
        self.budget = budget
        self.period = period
        self.renews_at = renews_at

    def as_fields(self) -> dict[str, str | int]:
        fields = {
            "code": self.code.value,
            "message": self.message,
            "budget": self.budget,
            "period": self.period,
            "renews_at": self.renews_at,
        }
        return {name: value for name, value in fields.items() if value is not None}


def invalid(message: str) -> Refusal:
    return Refusal(Code.INVALID_REQUEST, message)


class SetupError(Exception):
    """An error for the operator. A command prints its message, with no traceback, and stops."""


def missing_extra(extra: str) -> SetupError:
    # This Python's pip finds ticketsvc installed, however that was done, and adds only what the extra needs.
    return SetupError(f'This needs the "{extra}" extra. Run: {sys.executable} -m pip install "ticketsvc[{extra}]"')
