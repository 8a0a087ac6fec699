"""Tells what an HTTP error means. Its message is read for that, and then dropped: it may hold the key or the text."""

import asyncio
import contextlib
import re
from collections.abc import Mapping
from typing import Any

import httpx
import orjson

from ticketsvc.providers.faults import Fault, Kind
from ticketsvc.providers.http.readers import header_count
from ticketsvc.providers.keys import ProviderKey
from ticketsvc.providers.lane import Billed, Ending

KEY_REFUSED = Fault(Kind.KEY_REFUSED, "refused the key", blames_key=True)
NO_CREDIT = Fault(Kind.NO_CREDIT, "out of credit")
VOICE_REJECTED = Fault(Kind.REJECTED, "rejected the voice")
OUTAGE_STATUSES = (429, 502, 503, 504)
"""These say nothing of whether a route exists."""

_KINDS = {
    400: Kind.REJECTED,
    401: Kind.KEY_REFUSED,
    402: Kind.NO_CREDIT,
    403: Kind.KEY_REFUSED,
    408: Kind.TRANSIENT,
    409: Kind.TRANSIENT,
    413: Kind.REJECTED,
    422: Kind.REJECTED,
    429: Kind.TOO_MANY,
}
# A 502 is what an outage looks like, and charging for it would use up the budgets. The last five are Cloudflare's, for
# an origin that it can't reach.
_NOT_TAKEN = (502, 503, 521, 522, 523, 525, 526)
_LONGEST_BODY = 16 * 1024
_BODY_SECONDS = 1

Errors = Mapping[tuple[int | None, str], Fault]
"""Faults by a status, or None for any, and a pattern that is sought in an error's codes and message. The first wins.

One that rules out the key is sought in the codes alone, as the message may quote a voice that a client made up.
"""


async def refusal_in(reply: httpx.Response, errors: Errors, key: ProviderKey) -> Ending:
    status, fields = reply.status_code, await _error_fields(reply)
    words = " ".join(value for value in fields.values() if isinstance(value, str)).lower()
    codes = list(filter(None, (key.plain_code(fields.get(name)) for name in ("code", "status", "type"))))
    known = (
        fault
        for (own, pattern), fault in errors.items()
        if own in (None, status) and re.search(pattern, " ".join(codes).lower() if fault.rules_out_key else words)
    )
    fault = next(known, None) or _by_status(reply)
    fault = fault._replace(code=next(iter(codes), None), retry_after=header_count(reply, "retry-after") or 0)
    return Ending(fault, Billed.NO if 300 <= status < 500 or status in _NOT_TAKEN else Billed.PERHAPS)


def _by_status(reply: httpx.Response) -> Fault:
    """A 402 may be about this one text, and a 403 a firewall's or about this one voice. So only a 401 rests the key."""
    status = reply.status_code
    kind = _KINDS.get(status, Kind.TRANSIENT if status >= 500 else Kind.FATAL)
    if kind is Kind.TRANSIENT and reply.headers.get("x-should-retry") == "false":
        kind = Kind.FATAL
    hint = ", so its URL may be wrong" if status in (404, 405) or reply.is_redirect else ""
    return Fault(
        kind, f"answered HTTP {status}{hint}", blames_key=status == 401, may_be_limit=status in (403, 409, 429)
    )


async def _error_fields(reply: httpx.Response) -> dict[str, Any]:
    """Some vendors put an error's fields in `error` or `detail`."""
    body, parts = b"", reply.aiter_bytes()
    with contextlib.suppress(httpx.HTTPError, TimeoutError, ValueError):
        async with asyncio.timeout(_BODY_SECONDS):
            while len(body) < _LONGEST_BODY and (part := await anext(parts, b"")):
                body += part
        if isinstance(fields := orjson.loads(body), dict):
            return next((fields[name] for name in ("error", "detail") if isinstance(fields.get(name), dict)), fields)
    return {}
