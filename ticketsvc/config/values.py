"""Parsers for the kinds of setting. Each raises ValueError with what the value must be, never with the value."""

import ipaddress
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ticketsvc.protocol.fields import VOICE, VOICE_RULE

Parser = Callable[[Any], Any]

_WHOLE = re.compile(r"[0-9]{1,15}|[0-9]{1,3}(?:[,_][0-9]{3}){1,4}")
_TOKEN = re.compile(r"""(?:(?!["'])[!-~])+""")


def whole(lowest: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        text = str(value)
        if not _WHOLE.fullmatch(text) or (number := int(text.replace(",", ""))) < lowest:
            raise ValueError(f"a whole number, {lowest} or more")
        return number

    return parse


def budget(value: object) -> int | None:
    """A count of characters, or None for no limit."""
    if str(value).strip().lower() == "unlimited":
        return None
    try:
        return whole(0)(str(value).strip())
    except ValueError as error:
        raise ValueError(f"{error}, or 'unlimited'") from None


def seconds(value: object) -> float:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,2})?", str(value)) or float(str(value)) == 0:
        raise ValueError("a number of seconds above 0, such as 30 or 2.5")
    return float(str(value))


def price(value: object) -> float:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,6})?", str(value)):
        raise ValueError("a plain number such as 15 or 12.50, with no currency sign")
    return float(str(value))


def currency(value: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", value):
        raise ValueError("a three-letter code such as USD")
    return value.upper()


def secret(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("a string")
    if len(value) < 32:
        raise ValueError(
            "32 characters or more. Make one with: python3 -c 'import secrets; print(secrets.token_hex())'"
        )
    return value


def token(value: str) -> str:
    if not _TOKEN.fullmatch(value):
        raise ValueError("plain ASCII with no quotes, spaces or line ends inside")
    return value


def text(value: str) -> str:
    if not value.isprintable() or value.startswith(tuple("\"'“‘")):
        raise ValueError("one line of text, with no quotes inside the value")
    return value


def voice(value: str) -> str:
    if not VOICE.fullmatch(value):
        raise ValueError(f"a voice's name of {VOICE_RULE}")
    return value


def one_of(*choices: str) -> Parser:
    def parse(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError(f"one of: {', '.join(choices)}")
        return value.lower()

    return parse


def url(*schemes: str, query: bool = False) -> Parser:
    def parse(value: str) -> str:
        try:
            parts = urlsplit(token(value))
            plain = parts.hostname and parts.port != 0 and not (parts.username or parts.fragment)
        except ValueError:
            plain = False
        if not plain or parts.scheme not in schemes or (parts.query and not query):
            unwanted = "login" if query else "login or query"
            raise ValueError(f"a URL that starts with {':// or '.join(schemes)}://, with no {unwanted}")
        return parts._replace(path=parts.path.rstrip("/")).geturl()

    return parse


def database_url(value: str) -> str:
    if not re.fullmatch(r"sqlite:///(?!:memory:).+|postgres(ql)?://.*", value):
        raise ValueError("sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")
    return value


def network(value: str) -> str:
    try:
        return str(ipaddress.ip_network(value, strict=False))
    except ValueError:
        raise ValueError("an IP address or a range such as 10.0.0.0/8") from None


def listed(item: Parser) -> Parser:
    def parse(value: Any) -> tuple[Any, ...]:
        parts = value.split(",") if isinstance(value, str) else value
        try:
            items = tuple(dict.fromkeys(item(part.strip()) for part in parts if part.strip()))
        except ValueError as error:
            raise ValueError(f"a comma-separated list, each item {error}") from None
        if not items and value:
            raise ValueError("a comma-separated list of at least one item")
        return items

    return parse
