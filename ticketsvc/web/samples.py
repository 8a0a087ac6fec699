"""The playground's sample texts. Their tickets are bound to the text, so each is paid for once."""

from typing import NamedTuple


class Sample(NamedTuple):
    id: str
    title: str
    language: str
    text: str
    """Plain prose, since a bound text is spoken unchanged, and short enough for an ordinary public ticket."""


SAMPLES = {
    sample.id: sample
    for sample in [
        Sample(
            "welcome",
            "Welcome",
            "en",
            "Hello! This page is speaking to you, and it has never seen the provider's key. "
            "It asked for a ticket, used it once, and played the sound as it arrived. "
            "Change these words and hear for yourself.",
        ),
        Sample(
            "story",
            "Story",
            "en",
            "The lighthouse keeper counted the ships each night. There were always eleven. "
            "On Tuesday there were twelve, and the last one carried no lamp.",
        ),
        Sample(
            "station",
            "Station",
            "en",
            "The 9:40 to St. Ives leaves from platform 2. A return costs £14.50. Is Dr. Okafor here, please?",
        ),
        Sample(
            "spanish",
            "Español",
            "es",
            "Mañana amanecerá nublado, con algo de lluvia hasta las diez. ¿Y por la tarde? ¡Sol en toda la costa!",
        ),
        Sample("chinese", "中文", "zh", "山上的雪已经化了，河水也涨了起来。你听见鸟叫了吗？春天到了！"),
    ]
}
