"""Conditional and partial requests, as RFC 9110 has them."""

import re

from starlette.datastructures import Headers

_ONE_RANGE = re.compile(r"bytes=\s*(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))\s*", re.IGNORECASE)


def is_unchanged(headers: Headers, etag: str) -> bool:
    known = {each.strip().removeprefix("W/") for each in headers.get("if-none-match", "").split(",")}
    return not known.isdisjoint((etag, "*"))


def fails_precondition(headers: Headers, etag: str | None) -> bool:
    """`etag` is None for audio that isn't all spoken, which can't be what the client has a part of."""
    wanted = {each.strip() for each in headers.get("if-match", "*").split(",")}
    return wanted.isdisjoint((etag, "*"))


def has_validator(headers: Headers) -> bool:
    return "if-range" in headers or "if-match" in headers


def wanted_span(headers: Headers, size: int, etag: str) -> range | None:
    """None for the whole file, which also answers several ranges or a malformed one. Empty if it lies past the end."""
    match = _ONE_RANGE.fullmatch(headers.get("range", ""))
    if not match or headers.get("if-range", etag) != etag:
        return None
    first, last, suffix = match.groups()
    if suffix:
        return range(max(0, size - int(suffix)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(size, int(last) + 1) if last else size)


def resumes_at(headers: Headers) -> int:
    """The first byte asked for, or 0 if that depends on the length."""
    match = _ONE_RANGE.fullmatch(headers.get("range", ""))
    return int(match[1] or 0) if match else 0
