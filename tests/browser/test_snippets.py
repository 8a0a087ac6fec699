"""Every snippet is copied from the page and really run."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.playground import Playground
from tests.browser.sound import SECONDS_PER_CHAR
from tests.browser.waiting import until
from tests.support.processes import ROOT, need
from ticketsvc.builtin.pattern import pattern_audio
from ticketsvc.builtin.voices import OTHER_VOICE

AWKWARD = 'It\'s "odd": </script> <!-- x --> &amp; $(echo) `id` ${x} {y} \\n 😀\nand more'
SETTINGS = {"model_id": OTHER_VOICE, "speed": 1.5, "chunk_length": 120, "latency": "normal"}


@pytest.fixture
def copy(metered, service):
    def copy(language, text, *, clean=False):
        playground = Playground(metered, service, app_key=service.key)
        playground.text.fill(text)
        metered.get_by_role("radio", name="British English").check()
        metered.get_by_role("switch", name="Skip Markdown").set_checked(clean)
        metered.get_by_label("Speed").fill("1.5")
        metered.get_by_label("Chunk length").fill("120")
        playground.choose("normal", "wav", language)
        playground.button("Copy").click()
        expect(playground.button("Copied")).to_be_visible()
        snippet = metered.evaluate("navigator.clipboard.readText()")
        assert service.key not in snippet
        return snippet

    metered.context.grant_permissions(["clipboard-read", "clipboard-write"])
    return copy


@pytest.mark.parametrize(
    ("language", "text", "clean", "spoken"),
    [
        *((language, AWKWARD, False, AWKWARD) for language in ["Python", "Node", "curl"]),
        *((language, "# 😀 **Long**.\n" * 400, True, "\n".join(["😀 Long."] * 400)) for language in ["Python", "Node"]),
    ],
    ids=["Python", "Node", "curl", "Python, long", "Node, long"],
)
def test_a_program_writes_the_speech(copy, service, tmp_path, language, text, clean, spoken):
    program, name = {
        "Python": (sys.executable, "speak.py"),
        "Node": (need("node", "nodejs npm"), "speak.mjs"),
        "curl": (need("curl", "curl") and "sh", "speak.sh"),
    }[language]
    (tmp_path / name).write_text(copy(language, text, clean=clean))
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    env = os.environ | {"APP_KEY": service.key, "no_proxy": "127.0.0.1"}
    done = subprocess.run([program, name], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "speech.wav").read_bytes() == pattern_audio(spoken, OTHER_VOICE, 1.5, SECONDS_PER_CHAR)


@pytest.mark.parametrize(("language", "button"), [("Page", "Speak"), ("Element", "Listen")])
def test_a_page_speaks(copy, metered, site, provider, language, button):
    site.html, site.csp = copy(language, AWKWARD), ""
    metered.goto(site.url)
    metered.get_by_role("button", name=button).click()
    until(metered, "secondsOfSound > 0.2")
    stats = provider.stats()
    assert SETTINGS.items() <= stats["last_start"].items()
    assert stats["billed"][-1]["characters"] == len(AWKWARD)
