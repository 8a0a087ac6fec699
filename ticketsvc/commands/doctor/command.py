"""The doctor's order of work, and its output."""

import asyncio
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
from ticketsvc.commands.doctor.key_checks import KeyChecks, most_characters
from ticketsvc.commands.doctor.measuring import Heard
from ticketsvc.config.settings import Settings
from ticketsvc.errors import SetupError
from ticketsvc.store import credentials, schema
from ticketsvc.telemetry import logs

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ADVICE_INDENT = " " * 22


def doctor(arguments: Namespace) -> None:
    logs.configure("error")  # a fault is a finding here, not a log line
    settings, tally = Settings.from_env(arguments.env_file), Counter[Verdict]()
    for finding in review_settings(settings):
        _show(finding, tally)
    if not tally[Verdict.FAIL]:  # or the keys might go to the wrong service
        _show(_try_database(settings), tally)
        asyncio.run(_try_keys(settings, tally, arguments.save))
    summary = f"{tally[Verdict.OK]} passed, {tally[Verdict.WARN]} with a warning, {tally[Verdict.FAIL]} failed."
    print(flush=True)
    if tally[Verdict.FAIL]:
        raise SetupError(summary)
    print(summary)


def review_settings(settings: Settings) -> Iterator[Finding]:
    """Values that are well formed, and still likely to be mistakes."""
    yield Finding(Verdict.OK, "settings", "every value is well formed")
    for name, url in ("WS", settings.provider_ws_url), ("HTTP", settings.provider_http_url):
        variable, parts = f"TICKETSVC_PROVIDER_{name}_URL", urlsplit(url)
        if f".{parts.hostname}".endswith(".fish.audio"):
            advice = (
                "Unset it. ticketsvc speaks to Kitta AI, which is a different service, with its own keys and voices."
            )
            yield Finding(Verdict.FAIL, "settings", f"{variable} points at fish.audio", advice)
        elif parts.scheme in ("ws", "http") and parts.hostname not in _LOOPBACK:
            yield Finding(
                Verdict.WARN, "settings", f"{variable} sends the keys unencrypted", f"Use {parts.scheme}s://."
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


def _try_database(settings: Settings) -> Finding:
    try:
        with schema.opened(settings.database_url) as sql:
            sql.write(credentials.try_writing)
            active = len(credentials.active_keys(sql))
    except SetupError as error:
        advice = "Check the URL, and that this user may create tables there."
        return Finding(Verdict.FAIL, "database", str(error), advice)
    if not active:
        advice = "Unless the service is embedded, make one: ticketsvc keys create APP"
        return Finding(Verdict.WARN, "database", "writable, but it holds no active app key", advice)
    return Finding(Verdict.OK, "database", f"writable; active app keys: {active}")


async def _try_keys(settings: Settings, tally: Counter[Verdict], folder: Path | None) -> None:
    count, tls = len(settings.provider_keys), httpx.create_ssl_context()
    print(f"\nTrying {settings.provider_ws_url} and {settings.provider_http_url}.")
    print(f"This spends up to {most_characters(settings)} characters on each key, outside the ledger.")
    for index in range(count):
        print(f"\nKey {index + 1} of {count}", flush=True)
        checks = KeyChecks(settings, tls, index)
        async for finding in checks.run():
            _show(finding, tally)
        if folder:
            for trial in checks.working:
                _save(trial.spoken[-1], folder / f"key-{index + 1}-{trial.name}.wav")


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
    print(f"{finding.verdict:6}{finding.topic:16}{finding.fact}", flush=True)
    if finding.advice:
        lines = textwrap.wrap(finding.advice, 80, break_on_hyphens=False, break_long_words=False)
        print(textwrap.indent("\n".join(lines), _ADVICE_INDENT), flush=True)
