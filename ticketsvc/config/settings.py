"""The service's configuration. docs/configuration.md describes each setting."""

import difflib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from types import NoneType
from typing import Any, Self, get_args

from ticketsvc.config import values, voice_names
from ticketsvc.config.environment import parse_variable, read_variables, variable
from ticketsvc.config.providers import (
    KITTA,
    ProviderSettings,
    provider_list,
    read_entries,
    read_providers,
    setting_names,
)
from ticketsvc.config.voice_names import VoiceNames
from ticketsvc.errors import SetupError
from ticketsvc.protocol.origins import normal_origin


def _setting(parse: values.Parser, default: Any = MISSING, *, hidden: bool = False) -> Any:
    return field(default=default, repr=not hidden, metadata={"parse": parse})


@dataclass(frozen=True, kw_only=True)
class Settings:
    secret: str = _setting(values.secret, hidden=True)
    old_secrets: Sequence[str] = _setting(values.listed(values.secret), (), hidden=True)
    providers: Sequence[ProviderSettings] = _setting(provider_list, KITTA)
    provider_keys: Sequence[str] = _setting(values.listed(values.token), (), hidden=True)
    provider_ws_url: str = _setting(values.url("wss", "ws"), "wss://realtime.fishaudio.org/v1/tts/live")
    provider_http_url: str = _setting(values.url("https", "http"), "https://kittaai.com")
    connections_per_key: int = _setting(values.whole(1), 3)
    http_requests_per_key: int = _setting(values.whole(1), 8)
    voice_pages_per_minute: int = _setting(values.whole(1), 25)
    overflow: str = _setting(values.one_of("http", "off"), "http")
    provider_timeout_seconds: float = _setting(values.seconds, 12)
    provider_idle_seconds: float = _setting(values.seconds, 300)
    voice_aliases: Mapping[str, str] = _setting(voice_names.aliases, "")
    default_voice: str | None = _setting(voice_names.with_stand_ins, None)

    database_url: str = _setting(values.database_url, "sqlite:///ticketsvc.db", hidden=True)
    audio_store_url: str | None = _setting(values.url("s3"), None)
    ledger_days: int = _setting(values.whole(2), 90)
    public_url: str | None = _setting(values.url("https", "http"), None)
    allowed_origins: Sequence[str] = _setting(values.listed(normal_origin), ())
    trusted_proxies: Sequence[str] = _setting(values.listed(values.network), ())
    metrics_token: str | None = _setting(values.token, None, hidden=True)
    admin_token: str | None = _setting(values.token, None, hidden=True)
    log_level: str = _setting(values.one_of("debug", "info", "warning", "error"), "info")

    subject_daily_chars: int = _setting(values.whole(0), 100_000)
    daily_chars: int | None = _setting(values.budget, 1_000_000)
    monthly_chars: int | None = _setting(values.budget, None)
    listener_daily_chars: int | None = _setting(values.budget, 250_000)
    price_per_million_units: float | None = _setting(values.price, None)
    currency: str = _setting(values.currency, "USD")

    playground: str = _setting(values.one_of("private", "public", "off"), "private")
    playground_ticket_chars: int = _setting(values.whole(1), 300)
    playground_visitor_chars: int = _setting(values.whole(0), 2_000)
    playground_daily_chars: int = _setting(values.whole(0), 20_000)
    playground_tickets_per_minute: int = _setting(values.whole(1), 60)

    max_sessions: int = _setting(values.whole(1), 10_000)
    max_sessions_per_subject: int = _setting(values.whole(1), 20)
    max_unauthenticated_per_address: int = _setting(values.whole(1), 256)
    failed_logins_per_minute: int = _setting(values.whole(1), 60)
    idle_seconds: float = _setting(values.seconds, 600)
    stall_seconds: float = _setting(values.seconds, 30)
    queue_size: int = _setting(values.whole(1), 2_000)
    queue_seconds: float = _setting(values.seconds, 30)
    drain_seconds: float = _setting(values.seconds, 20)
    cache_mb: int = _setting(values.whole(0), 128)
    audio_store_mb: int = _setting(values.whole(1), 2_048)
    app_text_mb: int = _setting(values.whole(1), 256)
    buffer_mb: int = _setting(values.whole(1), 512)
    session_buffer_mb: int = _setting(values.whole(1), 128)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None or NoneType not in get_args(setting.type):
                object.__setattr__(self, setting.name, parse_setting(setting.name, value))
        if not self.provider_keys and any(provider.kind == KITTA for provider in self.providers):
            raise _missing("provider_keys")
        _ = self.voice_names  # so that a mistake in an alias stops the start

    @cached_property
    def voice_names(self) -> VoiceNames:
        return VoiceNames(self.providers, self.voice_aliases, self.default_voice)

    def voice_id(self, name: str) -> str:
        """The full name of a voice as a client names it, with any stand-ins. Refuses one that is not allowed."""
        return self.voice_names.resolve(name)

    def keys_of(self, provider: ProviderSettings) -> Sequence[str]:
        return self.provider_keys if provider.kind == KITTA else provider.keys

    def price_of(self, name: str) -> float | None:
        """For a million of that provider's units."""
        provider = next((each for each in self.providers if name in each.names), None)
        if provider and provider.price is None and provider.kind == KITTA:
            return self.price_per_million_units
        return provider.price if provider else None

    @classmethod
    def from_env(cls, env_file: str | Path | None = None) -> Self:
        given = _known_variables(env_file)
        needed = ("secret",) if "providers" in given else ("secret", "provider_keys")
        if missing := [name for name in needed if name not in given]:
            raise _missing(*missing)
        own: dict[str, Any] = {name: value for name, value in given.items() if name in _PARSERS}
        own["providers"] = read_providers(given.get("providers", KITTA), given)
        return cls(**own)


def database_url_from_env(env_file: str | Path | None = None) -> str:
    """For the commands that need no other setting."""
    return str(parse_setting("database_url", _known_variables(env_file).get("database_url", Settings.database_url)))


_SOUNDS_LIKE_A_BUDGET = re.compile("daily|chars|budget|quota")
_PARSERS: dict[str, values.Parser] = {setting.name: setting.metadata["parse"] for setting in fields(Settings)}


def parse_setting(name: str, value: object, *, called: str | None = None) -> Any:
    """`called` is its name in an error, if the value didn't come from the setting's variable."""
    return parse_variable(called or variable(name), _PARSERS[name], value)


def _missing(*names: str) -> SetupError:
    return SetupError(
        f"Set {' and '.join(map(variable, names))}. {variable('providers')} chooses providers other than Kitta AI. "
        "To try ticketsvc with no account, run its demo."
    )


def _check_name(provider: str) -> None:
    for taken in _PARSERS.keys() & setting_names(provider).values():
        raise SetupError(f"A provider can't be named {provider}, since {variable(taken)} means something else.")


def _known_variables(env_file: str | Path | None) -> dict[str, str]:
    """A misspelt limit must not pass. But platforms put TICKETSVC_ names of their own in the environment."""
    given = {name.lower(): value for name, value in read_variables(env_file).items()}
    known = list(_PARSERS)
    for provider, _ in read_entries(given.get("providers", KITTA)):
        _check_name(provider)
        known += setting_names(provider).values()
    for name in given.keys() - known:
        is_a_mistake = variable(name) not in os.environ or _SOUNDS_LIKE_A_BUDGET.search(name)
        for meant in difflib.get_close_matches(name, known, n=1, cutoff=0 if is_a_mistake else 0.8):
            raise SetupError(
                f"{variable(name)} is not a setting of the service, or of a provider in {variable('providers')}. "
                f"Did you mean {variable(meant)}?"
            )
    return given
