"""The service's configuration. docs/configuration.md describes each setting."""

import difflib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from types import NoneType
from typing import Any, Self, get_args

from ticketsvc.config import values, voice_names
from ticketsvc.config.environment import PREFIX, read_variables
from ticketsvc.errors import SetupError
from ticketsvc.protocol.limits import TEST_VOICE
from ticketsvc.protocol.origins import normal_origin


def _setting(parse: values.Parser, default: Any = MISSING, *, hidden: bool = False) -> Any:
    return field(default=default, repr=not hidden, metadata={"parse": parse})


@dataclass(frozen=True, kw_only=True)
class Settings:
    secret: str = _setting(values.secret, hidden=True)
    old_secrets: Sequence[str] = _setting(values.listed(values.secret), (), hidden=True)
    provider_keys: Sequence[str] = _setting(values.listed(values.token, needed=True), hidden=True)
    provider_ws_url: str = _setting(values.url("wss", "ws"), "wss://realtime.fishaudio.org/v1/tts/live")
    provider_http_url: str = _setting(values.url("https", "http"), "https://kittaai.com")
    connections_per_key: int = _setting(values.whole(1), 3)
    http_requests_per_key: int = _setting(values.whole(1), 8)
    voice_pages_per_minute: int = _setting(values.whole(1), 25)
    overflow: str = _setting(values.one_of("http", "off"), "http")
    provider_timeout_seconds: float = _setting(values.seconds, 12)
    provider_idle_seconds: float = _setting(values.seconds, 300)
    voice_aliases: Mapping[str, str] = _setting(voice_names.aliases, "")
    default_voice: str = _setting(voice_names.voice, TEST_VOICE)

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

    def voice_id(self, name: str) -> str:
        """The provider's id for a voice as a client names it: by an alias, by a name of OpenAI's, or by that id."""
        if name.lower() in voice_names.STOCK_VOICES and name.lower() not in self.voice_aliases:
            name = self.default_voice
        return self.voice_aliases.get(name.lower(), name)

    @classmethod
    def from_env(cls, env_file: str | Path | None = None) -> Self:
        given = _known_variables(env_file)
        missing = [_variable(each.name) for each in fields(cls) if each.default is MISSING and each.name not in given]
        if missing:
            raise SetupError(f"Set {' and '.join(missing)}. To try ticketsvc with no provider key, run its demo.")
        return cls(**given)


def database_url_from_env(env_file: str | Path | None = None) -> str:
    """For the commands that need no other setting."""
    return str(parse_setting("database_url", _known_variables(env_file).get("database_url", Settings.database_url)))


_SOUNDS_LIKE_A_BUDGET = re.compile("daily|chars|budget|quota")
_PARSERS: dict[str, values.Parser] = {setting.name: setting.metadata["parse"] for setting in fields(Settings)}


def _variable(name: str) -> str:
    return PREFIX + name.upper()


def parse_setting(name: str, value: object, *, called: str | None = None) -> Any:
    """`called` is its name in an error, if the value didn't come from the setting's variable."""
    try:
        return _PARSERS[name]("" if value is None else value.strip() if isinstance(value, str) else value)
    except ValueError as error:
        raise SetupError(f"{called or _variable(name)} must be {error}.") from None
    except (TypeError, AttributeError):  # from Python, where a value need not be a string
        raise SetupError(f"{called or _variable(name)} can't be read from this {type(value).__name__}.") from None


def _known_variables(env_file: str | Path | None) -> dict[str, Any]:
    """A misspelt limit must not pass. But platforms put TICKETSVC_ names of their own in the environment."""
    given = {name.lower(): value for name, value in read_variables(env_file).items()}
    for name in given.keys() - _PARSERS.keys():
        is_a_mistake = _variable(name) not in os.environ or _SOUNDS_LIKE_A_BUDGET.search(name)
        for meant in difflib.get_close_matches(name, _PARSERS, n=1, cutoff=0 if is_a_mistake else 0.8):
            raise SetupError(f"{_variable(name)} is not a setting. Did you mean {_variable(meant)}?")
    return {name: value for name, value in given.items() if name in _PARSERS}
