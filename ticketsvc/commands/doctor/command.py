"""The doctor's order of work, and its output."""

import asyncio
import ssl
import textwrap
import wave
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from ticketsvc.access.admin_login import UNGUESSABLE_CHARS
from ticketsvc.commands.doctor.findings import Finding, Verdict
from ticketsvc.commands.doctor.kitta_checks import KittaChecks
from ticketsvc.commands.doctor.measuring import Heard
from ticketsvc.commands.doctor.request_checks import RequestChecks
from ticketsvc.commands.doctor.storage_checks import try_storage
from ticketsvc.config.environment import variable
from ticketsvc.config.providers import KITTA, ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.errors import SetupError
from ticketsvc.providers.assembly import ConfiguredProvider, configure_one
from ticketsvc.telemetry import logs

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ADVICE_INDENT = " " * 26


def doctor(arguments: Namespace) -> None:
    logs.configure("error")  # a fault is a finding here, not a log line
    settings, tally = Settings.from_env(arguments.env_file), Counter[Verdict]()
    for finding in review_settings(settings):
        _show(finding, tally)
    if not tally[Verdict.FAIL]:  # or the keys might go to the wrong service
        for finding in try_storage(settings):
            _show(finding, tally)
        asyncio.run(_try_providers(settings, tally, arguments.save))
    summary = f"{tally[Verdict.OK]} passed, {tally[Verdict.WARN]} with a warning, {tally[Verdict.FAIL]} failed."
    print(flush=True)
    if tally[Verdict.FAIL]:
        raise SetupError(summary)
    print(summary)


def review_settings(settings: Settings) -> Iterator[Finding]:
    """Values that are well formed, and still likely to be mistakes."""
    yield Finding(Verdict.OK, "settings", "every value is well formed")
    for provider in settings.providers:
        for name, url in _addresses(settings, provider).items():
            parts = urlsplit(url)
            if provider.kind == KITTA and f".{parts.hostname}".endswith(".fish.audio"):
                advice = f"That setting is for Kitta AI, a different service. Set {variable('providers')}=fish instead."
                yield Finding(Verdict.FAIL, "settings", f"{name} points at fish.audio", advice)
            elif parts.scheme in ("ws", "http") and parts.hostname not in _LOOPBACK and settings.keys_of(provider):
                yield Finding(
                    Verdict.WARN, "settings", f"{name} sends the keys unencrypted", f"Use {parts.scheme}s://."
                )
    if settings.daily_chars is None:
        advice = "Set TICKETSVC_DAILY_CHARS to the most characters that you would pay for in a day."
        yield Finding(Verdict.WARN, "settings", "the service has no daily budget", advice)
    if settings.admin_token and len(settings.admin_token) < UNGUESSABLE_CHARS:
        advice = f"Use {UNGUESSABLE_CHARS} random characters or more, or strangers' failed logins can lock you out."
        yield Finding(Verdict.WARN, "settings", "the admin token is short", advice)
    if settings.playground == "public" and not settings.trusted_proxies:
        advice = "Behind a proxy, set TICKETSVC_TRUSTED_PROXIES, or all visitors share one visitor's budget."
        yield Finding(Verdict.WARN, "settings", "the playground is public, and no proxy is trusted", advice)


def _addresses(settings: Settings, provider: ProviderSettings) -> dict[str, str]:
    """By their variables, and without a query, which may hold a key."""
    if provider.kind == KITTA:
        return {variable(name): getattr(settings, name) for name in ("provider_ws_url", "provider_http_url")}
    return {provider.variable("url"): provider.url.partition("?")[0]} if provider.url else {}


async def _try_providers(settings: Settings, tally: Counter[Verdict], folder: Path | None) -> None:
    tls = httpx.create_ssl_context()
    for provider in settings.providers:
        print(f"\nTrying {provider.name}", *_addresses(settings, provider).values(), sep="\n  ")
        secrets = settings.keys_of(provider)
        for number, secret in enumerate(secrets or [""], 1):
            try:
                configured = configure_one(provider, settings, tls, [secret])
            except SetupError as error:
                _show(Finding(Verdict.FAIL, "start", str(error)), tally)
                break
            checks = _checks_for(settings, configured, tls)
            if number == 1:
                print(f"This spends up to {checks.most_characters} characters on each key, outside the ledger.")
            print(f"\nKey {number} of {len(secrets)}" if secrets else "", flush=True)
            async for finding in checks.run():
                _show(finding, tally)
            await configured.engine.close()
            if folder:
                for trial in checks.working:
                    _save(trial.spoken[-1], folder / f"key-{number}-{trial.name}.wav")


def _checks_for(settings: Settings, configured: ConfiguredProvider, tls: ssl.SSLContext) -> KittaChecks | RequestChecks:
    if configured.settings.kind == KITTA:
        return KittaChecks(settings, configured, tls)
    return RequestChecks(settings, configured)


def _save(heard: Heard, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file, wave.open(file, "wb") as sound:
            sound.setparams((1, 2, heard.sample_rate, 0, "NONE", ""))
            sound.writeframes(heard.samples)
    except OSError as error:
        raise SetupError(f"Can't write {path}: {error.strerror}.") from None
    print(f"Saved {path}")


def _show(finding: Finding, tally: Counter[Verdict]) -> None:
    tally[finding.verdict] += 1
    print(f"{finding.verdict:6}{finding.topic:18}  {finding.fact}", flush=True)
    if finding.advice:
        lines = textwrap.wrap(finding.advice, 80, break_on_hyphens=False, break_long_words=False)
        print(textwrap.indent("\n".join(lines), _ADVICE_INDENT), flush=True)
