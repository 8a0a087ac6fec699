"""The providers that the service speaks through, and the settings of each."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ticketsvc.config import values
from ticketsvc.config.environment import parse_variable, variable
from ticketsvc.errors import SetupError

KITTA = "kitta"
PIPER_VOICE = "en_US-ljspeech-medium"

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_PARSERS: dict[str, values.Parser] = {
    "url": values.url("https", "http", query=True),
    "keys": values.listed(values.token),
    "model": values.text,
    "voices": values.listed(values.voice),
    "concurrency": values.whole(1),
    "price": values.price,
}


class _KindRules(NamedTuple):
    defaults: Mapping[str, Any] = {}
    required: Sequence[str] = ()
    refused: Mapping[str, str] = {}
    """Advice, by the setting that this kind doesn't take."""
    requests_per_key: int = 1
    unit: str = "characters"


_KINDS = {
    KITTA: _KindRules(
        refused={
            "url": f"Kitta AI's are {variable('provider_http_url')} and {variable('provider_ws_url')}",
            "keys": f"Kitta AI's are {variable('provider_keys')}",
            "model": "Clients choose Kitta AI's engine",
            "concurrency": f"Kitta AI's are {variable('connections_per_key')} and {variable('http_requests_per_key')}",
        },
        unit="units",
    ),
    "openai": _KindRules(required=("url", "model"), requests_per_key=8),
    "elevenlabs": _KindRules(
        {"url": "https://api.elevenlabs.io", "model": "eleven_flash_v2_5"},
        required=("keys",),
        requests_per_key=4,
        unit="credits",
    ),
    "fish": _KindRules(
        {"url": "https://api.fish.audio", "model": "s3-pro"}, required=("keys",), requests_per_key=5, unit="bytes"
    ),
    "piper": _KindRules({"voices": (PIPER_VOICE,)}, refused={"keys": "Piper needs no key"}, requests_per_key=2),
}


@dataclass(frozen=True)
class ProviderSettings:
    """One provider, as `NAME:KIND` and the `NAME_…` variables describe it. What is left out has its kind's default."""

    kind: str
    name: str = ""
    _: dataclasses.KW_ONLY
    url: str = field(default="", repr=False)  # its query may hold a key
    keys: Sequence[str] = field(default=(), repr=False)
    model: str = ""
    voices: Sequence[str] = ()
    """The only ids that it may be asked for, or none if it may be asked for any."""
    concurrency: int | None = None
    price: float | None = None

    def __post_init__(self) -> None:
        name, kind = parse_variable(variable("providers"), _entry, f"{self.name or self.kind}:{self.kind}")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "kind", kind)
        rules = _KINDS[kind]
        for setting, parse in _PARSERS.items():
            value = getattr(self, setting)
            if value in (None, "", (), []):
                object.__setattr__(self, setting, rules.defaults.get(setting, getattr(ProviderSettings, setting)))
            elif setting in rules.refused:
                raise SetupError(f"{self.variable(setting)} is not a setting. {rules.refused[setting]}.")
            else:
                object.__setattr__(self, setting, parse_variable(self.variable(setting), parse, value))
        if missing := [self.variable(setting) for setting in rules.required if not getattr(self, setting)]:
            raise SetupError(f"Set {' and '.join(missing)}.")

    @property
    def names(self) -> set[str]:
        """Kitta AI also answers to `kitta`, as older data calls it. No other provider may have that name."""
        return {self.name, KITTA} if self.kind == KITTA else {self.name}

    @property
    def unit(self) -> str:
        """What it charges for."""
        return _KINDS[self.kind].unit

    @property
    def requests_per_key(self) -> int:
        return self.concurrency or _KINDS[self.kind].requests_per_key

    @property
    def most_requests(self) -> int:
        """At once, on all of its keys together."""
        return self.concurrency or self.requests_per_key * max(1, len(self.keys))

    def variable(self, setting: str) -> str:
        return variable(setting_names(self.name)[setting])


def setting_names(name: str) -> dict[str, str]:
    """What a provider's settings are called among the service's, such as `kokoro_url` for `url`."""
    return {setting: f"{name.replace('-', '_')}_{setting}" for setting in _PARSERS}


def read_entries(listing: str) -> list[tuple[str, str]]:
    """The name and the kind of each provider in a value of `PROVIDERS`."""
    return [parse_variable(variable("providers"), _entry, item) for item in listing.split(",") if item.strip()]


def read_providers(listing: str, given: Mapping[str, str]) -> list[ProviderSettings]:
    """`given` has values by the names that `setting_names` gives."""
    providers = []
    for name, kind in read_entries(listing):
        own: dict[str, Any] = {setting: given.get(each) for setting, each in setting_names(name).items()}
        providers.append(ProviderSettings(kind, name, **own))
    return providers


def provider_list(value: str | Iterable[str | ProviderSettings]) -> tuple[ProviderSettings, ...]:
    providers: list[ProviderSettings] = []
    for item in [value] if isinstance(value, str) else value:
        providers += [item] if isinstance(item, ProviderSettings) else read_providers(item, {})
    if not providers:
        raise ValueError("a list of at least one provider")
    if len({provider.variable("url") for provider in providers}) < len(providers):
        raise ValueError("a list that gives each provider a name of its own, such as home:openai,spare:openai")
    if sum(provider.kind == KITTA for provider in providers) > 1:
        raise ValueError(f"a list with Kitta AI in it once. Give several keys in {variable('provider_keys')}")
    return tuple(providers)


def _entry(text: str) -> tuple[str, str]:
    """The name and the kind in `NAME:KIND` or `KIND`."""
    name, _, kind = (part.strip() for part in text.lower().partition(":"))
    kind = kind or name
    if kind not in _KINDS:
        raise ValueError(f"KIND or NAME:KIND, where the kinds are {', '.join(_KINDS)}")
    if not _NAME.fullmatch(name):
        raise ValueError("named by up to 32 letters, digits, dashes and underscores, beginning with a letter")
    if name in _KINDS and name != kind:  # stored audio would pass from one vendor's voices to another's
        raise ValueError("named by something other than another kind")
    return name, kind
