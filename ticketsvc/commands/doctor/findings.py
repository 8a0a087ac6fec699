"""What the doctor found."""

from enum import StrEnum
from typing import NamedTuple

from ticketsvc.config.environment import variable
from ticketsvc.config.providers import KITTA, ProviderSettings
from ticketsvc.providers.faults import Fault, Kind

REPORT = "If it happens again, the provider differs from its documentation: send this output to ticketsvc's authors."
TRY_AGAIN = f"Run the doctor again in a minute. {REPORT}"
_CHECK_VOICE = "Check the voices in {}, TICKETSVC_DEFAULT_VOICE and TICKETSVC_VOICE_ALIASES."
_KEY_SOURCES = {
    KITTA: "It must come from Kitta AI (kittaai.com): fish.audio is a different service, whose keys don't work there. ",
    "fish": "It must come from fish.audio: Kitta AI is a different service, whose keys don't work there. ",
}


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"  # nothing is wrong
    WARN = "warn"  # the service works, but not as well as it could
    FAIL = "FAIL"


class Finding(NamedTuple):
    """In our own words: never a key, and of what the provider wrote only an error code that is a plain word."""

    verdict: Verdict
    topic: str
    fact: str
    advice: str | None = None


def failure(topic: str, fault: Fault, provider: ProviderSettings, usual_advice: str) -> Finding:
    code = f" (its code: {fault.code})" if fault.code else ""
    return Finding(
        Verdict.FAIL, topic, f"provider: {fault.detail}{code}", _advice(provider).get(fault.kind, usual_advice)
    )


def check_address(url_variable: str) -> str:
    return (
        f"Check {url_variable}, and that this machine reaches it without a proxy. "
        "SSL_CERT_FILE names a private certificate authority. If all that is right, try again in a minute."
    )


def _advice(provider: ProviderSettings) -> dict[Kind, str]:
    keys = variable("provider_keys") if provider.kind == KITTA else provider.variable("keys")
    return {
        Kind.KEY_REFUSED: f"Check this key in {keys}. {_KEY_SOURCES.get(provider.kind, '')}"
        "If the key is right, check the provider's address.",
        Kind.NOT_ENABLED: "Ask Kitta AI to enable realtime speech for this account.",
        Kind.NO_CREDIT: f"Add credit to this key's account, or take the key out of {keys}.",
        Kind.TOO_MANY: "Stop whatever else uses this key, a running ticketsvc included. "
        "A connection that was dropped can stay counted for an hour.",
    } | ({} if provider.kind == KITTA else {Kind.REJECTED: _CHECK_VOICE.format(provider.variable("voices"))})
