"""The voice catalogue, in the shape of the provider's list."""

import uuid

from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.protocol.voice_list import Voice


def voice_id(name: str) -> str:
    """The same in every run, so that a page can name it."""
    return str(uuid.uuid5(uuid.UUID(TEST_VOICE), name))


def listing(identifier: str, title: str, language: str, description: str, *, personal: bool = False) -> Voice:
    return {
        "voiceId": identifier,
        "title": title,
        "description": description,
        "isPersonal": personal,
        "primaryLanguage": language,
        "languages": [language],
    }


OTHER_VOICE = voice_id("en-gb+f3")
PERSONAL_VOICE = voice_id("en-us+m3")

# Id, title, language, and eSpeak NG's name for it.
_TABLE = (
    (TEST_VOICE, "American English", "en", "en-us"),
    (OTHER_VOICE, "British English", "en", "en+f3"),
    (voice_id("de"), "German", "de", "de"),
    (voice_id("es"), "Spanish", "es", "es"),
    (voice_id("fr"), "French", "fr", "fr"),
    (voice_id("it"), "Italian", "it", "it"),
    (voice_id("pt-br"), "Brazilian Portuguese", "pt", "pt-br"),
    (voice_id("ru"), "Russian", "ru", "ru"),
    (voice_id("hi"), "Hindi", "hi", "hi"),
    (voice_id("cmn"), "Mandarin Chinese", "zh", "cmn"),
    (voice_id("ko"), "Korean", "ko", "ko"),
    (PERSONAL_VOICE, "Personal voice", "en", "en-us+m3"),
)
VOICES = [
    listing(identifier, title, language, "A built-in synthetic voice.", personal=identifier == PERSONAL_VOICE)
    for identifier, title, language, _ in _TABLE
]
ESPEAK_NAMES = {identifier: name for identifier, _, _, name in _TABLE}


def extra_voices(count: int) -> list[Voice]:
    return [
        listing(voice_id(f"extra-{number}"), f"Extra voice {number}", "en", "The test voice under another id.")
        for number in range(1, count + 1)
    ]
