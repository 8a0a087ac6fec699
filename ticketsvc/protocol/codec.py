"""Turns untrusted MessagePack and JSON into a map of fields, within limits."""

import json
from collections.abc import Iterable
from typing import Any

import msgpack

from ticketsvc.errors import Code, Refusal, invalid
from ticketsvc.protocol.limits import CONTAINER_ITEMS, NESTING_DEPTH


def pack(fields: dict[str, Any]) -> bytes:
    return msgpack.packb(fields)


def from_msgpack(data: bytes, what: str = "The frame", most_items: int = CONTAINER_ITEMS) -> dict[str, Any]:
    try:
        # The decoder allocates an array at its declared length, so that needs a bound of its own.
        value = msgpack.unpackb(
            data, max_array_len=most_items, max_map_len=most_items, object_pairs_hook=_MapMaker(what, most_items)
        )
    except msgpack.StackError:
        raise _too_deep(what) from None
    except (ValueError, OverflowError, msgpack.UnpackException):
        raise invalid(f"{what} is not valid MessagePack with string keys and at most {most_items:,} items.") from None
    return _small_map(value, what, most_items)


def from_json(data: bytes, what: str = "The body", most_items: int = CONTAINER_ITEMS) -> dict[str, Any]:
    try:
        value = json.loads(data, object_pairs_hook=_MapMaker(what, most_items))
    except RecursionError:
        raise _too_deep(what) from None
    except json.JSONDecodeError as error:
        raise invalid(f"{what} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}.") from None
    except UnicodeError:
        raise invalid(f"{what} is not UTF-8 text. For MessagePack, send Content-Type: application/msgpack.") from None
    except ValueError:
        raise invalid(f"{what} holds a number with too many digits.") from None
    return _small_map(value, what, most_items)


class _MapMaker:
    """Makes the maps of one frame or body. Each costs a call from the decoder, so too many stop it early."""

    def __init__(self, what: str, most_items: int) -> None:
        self._what = what
        self._most_items = most_items
        self._made = 0

    def __call__(self, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        self._made += 1
        if self._made > self._most_items:
            raise _too_many_items(self._what, self._most_items)
        listed = list(pairs)
        fields = dict(listed)
        if len(fields) < len(listed):
            raise invalid("A field is given twice.")
        return fields


def _small_map(value: object, what: str, most_items: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise invalid(f"{what} must be an object of named fields.")
    level: list[Any] = [value]
    items = 0
    for _ in range(NESTING_DEPTH):
        items += sum(map(len, level))
        if items > most_items:
            raise _too_many_items(what, most_items)
        level = [
            child
            for container in level
            for child in (container.values() if isinstance(container, dict) else container)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return value
    raise _too_deep(what)


def _too_deep(what: str) -> Refusal:
    return Refusal(Code.LIMIT_EXCEEDED, f"{what} is nested more than {NESTING_DEPTH} levels deep.")


def _too_many_items(what: str, most_items: int) -> Refusal:
    return invalid(f"{what} has more than {most_items:,} items in its lists and maps.")
