"""The shape in which every provider's voices are listed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ticketsvc.protocol.voice_list import Voice
from ticketsvc.providers.faults import Fault


class VoicePage(NamedTuple):
    voices: Sequence[Voice]
    further: Sequence[Any] = ()
    """The cursors of the pages that this one tells of."""


class VoiceListError(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


def listed_voice(
    voice_id: object,
    title: object = None,
    description: object = None,
    languages: object = None,
    *,
    is_personal: bool = False,
) -> Voice:
    """Only these fields of a provider's pass through: others could tell of the account."""
    known = [_text(each) for each in languages if isinstance(each, str)] if isinstance(languages, list) else []
    return {
        "voiceId": _text(voice_id),
        "title": _text(title) or _text(voice_id),
        "description": _text(description),
        "primaryLanguage": known[0] if known else None,
        "languages": list(dict.fromkeys(known)),
        "isPersonal": is_personal,
    }


def _text(value: object) -> str | None:
    return value.encode(errors="replace").decode() if isinstance(value, str) else None  # JSON can hold half a pair
