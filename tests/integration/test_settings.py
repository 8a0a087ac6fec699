"""Settings and env files as people write them."""

import os

import pytest

from tests.integration.calls import tts
from tests.support.processes import SECRET, Service, environment, settings_for
from ticketsvc import Settings, SetupError
from ticketsvc.config.providers import ProviderSettings

PLAIN = f"TICKETSVC_SECRET={SECRET}\nTICKETSVC_PROVIDER_KEYS=canary-a,canary-b\nTICKETSVC_DAILY_CHARS=5000\n"
EXPECTED = Settings(secret=SECRET, provider_keys=["canary-a", "canary-b"], daily_chars=5_000)


@pytest.fixture
def read(tmp_path, monkeypatch):
    for name in os.environ.keys() - environment().keys():
        monkeypatch.delenv(name)

    def read(text, encoding="utf-8"):
        (tmp_path / ".env").write_bytes(text.encode(encoding))
        return Settings.from_env(tmp_path / ".env")

    return read


def each_line(pattern):
    return "".join(pattern.format(*line.split("=")) for line in PLAIN.splitlines())


SAVED_AS = {
    "crlf": PLAIN.replace("\n", "\r\n"),
    "bom": f"\ufeff{PLAIN}",
    "no last line end": PLAIN.strip(),
    "double quotes": each_line('{}="{}"\n'),
    "single quotes": each_line("{}='{}'\n"),
    "export": each_line("export {}={}\n"),
    "spaces": each_line("  {} = {} \t\n\n"),
    "comments": each_line("# a note\n{}={}  # another\n"),
    "spaces after commas": PLAIN.replace(",", ", "),
    "a comma at the end": PLAIN.replace("-b", "-b,"),
    "a list over two lines": PLAIN.replace("canary-a,canary-b", '"canary-a,\n  canary-b"'),
    "thousands": PLAIN.replace("5000", "5,000"),
    "blank and foreign values": f"{PLAIN}TICKETSVC_PUBLIC_URL=\nOTHER=${{HOME}}\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it(read, form):
    assert read(SAVED_AS[form]) == EXPECTED


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("TICKETSVC_DAILY_CHARS=5.000", "TICKETSVC_DAILY_CHARS must be"),
        ("TICKETSVC_DAILY_CHARS=5k", "TICKETSVC_DAILY_CHARS must be"),
        ("TICKETSVC_DAILY_CHAR=5", "Did you mean TICKETSVC_DAILY_CHARS"),
        ("TICKETSVC_ORIGINS=https://shop.example", "Did you mean TICKETSVC_ALLOWED_ORIGINS"),
        ("SUBJECT_DAILY_CHARS=5", "Write TICKETSVC_SUBJECT_DAILY_CHARS"),
        ("TICKETSVC_DAILY_CHARS: 5", "line 5"),
        ("ticketsvc_daily_chars=5", "line 5"),
        ('TICKETSVC_SECRET="canary-unclosed', "line 5"),
        ("TICKETSVC_SECRET=canary-short", "TICKETSVC_SECRET must be"),
        ("TICKETSVC_SECRET=$(python3 -c 'import secrets; print(secrets.token_hex())')", "not expanded"),
        ("TICKETSVC_PROVIDER_KEYS=${KITTA_KEY}", "not expanded"),
        ("TICKETSVC_PROVIDER_KEYS=canary-a canary-b", "TICKETSVC_PROVIDER_KEYS must be"),
        ("TICKETSVC_PROVIDER_KEYS=“canary-a”", "TICKETSVC_PROVIDER_KEYS must be"),
        ("TICKETSVC_PUBLIC_URL=tts.example.com", "TICKETSVC_PUBLIC_URL must be"),
        ("TICKETSVC_ALLOWED_ORIGINS=https://*.example.com", "TICKETSVC_ALLOWED_ORIGINS must be"),
        ("TICKETSVC_ALLOWED_ORIGINS=,", "TICKETSVC_ALLOWED_ORIGINS must be"),
        ("TICKETSVC_TRUSTED_PROXIES=*", "TICKETSVC_TRUSTED_PROXIES must be"),
        ("TICKETSVC_DATABASE_URL=mysql://user:canary@host/name", "TICKETSVC_DATABASE_URL must be"),
    ],
)
def test_a_mistake_is_named_and_no_value_is_shown(read, line, named):
    with pytest.raises(SetupError, match=named) as raised:
        read(f"{PLAIN}\n{line}\n")
    assert "canary" not in str(raised.value)


def test_the_environment_may_hold_a_platforms_names_but_no_misnamed_budget(read, monkeypatch):
    monkeypatch.setenv("TICKETSVC_SERVICE_HOST", "x")
    assert read(PLAIN) == EXPECTED
    monkeypatch.setenv("TICKETSVC_DAILY_LIMIT", "5")
    with pytest.raises(SetupError, match="Did you mean TICKETSVC_DAILY_CHARS"):
        read(PLAIN)


def test_utf_16_and_missing_settings_say_what_to_do(read):
    with pytest.raises(SetupError, match="Save it as UTF-8"):
        read(PLAIN, "utf-16")
    with pytest.raises(SetupError, match="Set TICKETSVC_SECRET and TICKETSVC_PROVIDER_KEYS"):
        read("")


def test_the_environment_wins_and_loses_its_line_ends(read, monkeypatch):
    monkeypatch.setenv("TICKETSVC_PROVIDER_KEYS", " canary-c\r\n")
    assert read(PLAIN).provider_keys == ("canary-c",)


def test_printing_the_settings_shows_no_secret():
    hidden = {"old_secrets": [SECRET], "metrics_token": "canary", "database_url": "postgres://user:canary@host/name"}
    assert "canary" not in repr(Settings(secret=SECRET, provider_keys="canary", **hidden))


def test_the_service_runs_from_a_file_saved_on_windows(tmp_path, provider):
    lines = "".join(f'export TICKETSVC_{name}="{value}"\r\n' for name, value in settings_for(provider).items())
    (tmp_path / "settings.env").write_bytes(lines.encode("utf-8-sig"))
    service = Service(tmp_path, provider)
    service.env = environment()
    service.command += ["--env-file", "settings.env"]
    with service:
        assert tts(service).status_code == 200


AZURE = "https://shop.example/openai/deployments/tts?api-version=2025-03-01"
OTHERS = f"""TICKETSVC_SECRET={SECRET}
TICKETSVC_PROVIDERS="ElevenLabs, my-azure : openai,"
TICKETSVC_ELEVENLABS_KEYS=canary-a,canary-b
TICKETSVC_MY_AZURE_URL={AZURE}
TICKETSVC_MY_AZURE_MODEL=tts
TICKETSVC_MY_AZURE_PRICE=15
"""


def test_other_providers_need_nothing_of_kitta_ais(read):
    settings = read(OTHERS)
    assert settings.providers == (
        ProviderSettings("elevenlabs", keys=["canary-a", "canary-b"]),
        ProviderSettings("openai", "my-azure", url=AZURE, model="tts", price=15),
    )
    assert (settings.price_of("my-azure"), settings.price_of("elevenlabs")) == (15, None)
    assert "canary" not in repr(settings)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("TICKETSVC_ELEVENLABS_KEY=canary", "Did you mean TICKETSVC_ELEVENLABS_KEYS"),
        ("TICKETSVC_FISH_KEYS=canary", "or of a provider in TICKETSVC_PROVIDERS"),
        ("TICKETSVC_MY_AZURE_CONCURRENCY=0", "TICKETSVC_MY_AZURE_CONCURRENCY must be"),
        ("TICKETSVC_MY_AZURE_URL=https://canary:canary@shop.example", "TICKETSVC_MY_AZURE_URL must be"),
        ("TICKETSVC_PROVIDERS=elevenlabs,my-azure", "the kinds are kitta, openai"),
        ("TICKETSVC_PROVIDERS=elevenlabs,my-azure:openai,kitta", "Set TICKETSVC_PROVIDER_KEYS"),
        ("TICKETSVC_PROVIDERS=elevenlabs,my-azure:openai,openai", "Set TICKETSVC_OPENAI_URL and .*_MODEL"),
        ("TICKETSVC_PROVIDERS=elevenlabs,my-azure:openai,my_azure:openai", "a name of its own"),
        ("TICKETSVC_PROVIDERS=elevenlabs,my-azure:openai,public:openai", "TICKETSVC_PUBLIC_URL means something else"),
        ("TICKETSVC_PROVIDERS=elevenlabs,my-azure:openai,kitta:piper", "other than another kind"),
        ("TICKETSVC_PROVIDERS=elevenlabs,my-azure:openai,kitta\nTICKETSVC_KITTA_KEYS=canary", "_PROVIDER_KEYS"),
    ],
)
def test_a_mistake_in_a_provider_is_named(read, line, named):
    with pytest.raises(SetupError, match=named) as raised:
        read(f"{OTHERS}{line}\n")
    assert "canary" not in str(raised.value)
