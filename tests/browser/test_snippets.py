"""Every snippet is copied from the page and really run."""

import subprocess
import sys

import av
import msgpack
import pytest

from tests.browser.playground import Playground
from tests.browser.sound import SECONDS_PER_CHAR
from tests.browser.waiting import until
from tests.support.processes import ROOT, Process, Provider, Service, environment, free_port, need
from ticketsvc.builtin.voices import OTHER_VOICE

AWKWARD = 'It\'s "odd": </script> <!-- x --> &amp; $(echo) `id` ${x} {y} \\n 春 and\nJSON\nmore.'
LONG = "".join(f"This is sentence **number {number}** of a text that is long. " for number in range(1000, 1120))
SETTINGS = {"model_id": OTHER_VOICE, "speed": 1.5, "chunk_length": 120, "latency": "normal", "format": "pcm"}
PROGRAMS = {"Python": sys.executable, "Node": "node", "curl": "sh"}
QUICK = SECONDS_PER_CHAR / 4


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """It has no cache, so that what is billed shows what was spoken."""
    folder = tmp_path_factory.mktemp("snippets")
    with Provider(folder, seconds_per_char=QUICK) as provider, Service(folder, provider, CACHE_MB=0) as it:
        yield it


@pytest.fixture
def save(metered, service, tmp_path):
    """Saves a snippet's files, and returns the name of the one to run."""

    def save(language, text, *, clean=False, audio_format="mp3"):
        playground = Playground(metered, service, app_key=service.key)
        playground.text.fill(text)
        metered.get_by_role("radio", name="British English").check()
        metered.get_by_role("switch", name="Skip Markdown").set_checked(clean)
        metered.get_by_label("Speed").fill("1.5")
        metered.get_by_label("Chunk length").fill("120")
        playground.choose("normal", audio_format, language)
        files = playground.code()
        assert service.key not in str(files)
        for name, code in files.items():
            (tmp_path / name).write_text(code)
        return list(files)[-1]

    need("node")
    need("curl")
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    return save


def run(language, name, folder, key):
    env = environment() | {"APP_KEY": key, "no_proxy": "127.0.0.1"}
    return subprocess.run([PROGRAMS[language], name], cwd=folder, env=env, capture_output=True, text=True, timeout=60)


def seconds_of(path):
    bare = {"format": "s16le", "options": {"sample_rate": "44100"}} if path.suffix == ".pcm" else {}
    with av.open(str(path), **bare) as file:
        assert file.format.name == {".opus": "ogg", ".pcm": "s16le"}.get(path.suffix, path.suffix[1:])
        return sum(frame.samples / frame.sample_rate for frame in file.decode(audio=0))


@pytest.mark.parametrize(
    ("language", "text", "audio_format"),
    [
        ("Python", AWKWARD, "opus"),
        ("Python", LONG, "wav"),
        ("Node", AWKWARD, "wav"),
        ("Node", LONG, "pcm"),
        ("curl", AWKWARD, "opus"),
        ("curl", LONG, "mp3"),
    ],
    ids=lambda value: {AWKWARD: "awkward", LONG: "long"}.get(value),
)
def test_a_program_writes_all_of_the_speech_in_the_format(save, service, tmp_path, language, text, audio_format):
    before, spoken = service.usage()["characters"], len(text.replace("**", ""))
    done = run(language, save(language, text, clean=text is LONG, audio_format=audio_format), tmp_path, service.key)
    assert done.returncode == 0, done.stderr
    assert service.usage()["characters"] - before == pytest.approx(spoken, rel=0.03)
    assert seconds_of(tmp_path / f"speech.{audio_format}") > 0.95 * spoken * QUICK / 1.5


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_program_that_fails_says_why_in_a_line_and_leaves_the_last_file(save, service, tmp_path, language):
    name, file = save(language, "Hello."), tmp_path / "speech.mp3"
    file.write_text("The last speech.")
    broke = service.cli("keys", "create", "broke", "--daily-chars", 0)
    failures = [(run(language, name, tmp_path, key), why) for key, why in [("tsk_no", "not known"), (broke, "budget")]]
    failures.append((run(language, name, tmp_path, ""), "ticketsvc keys create"))
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(str(service.port), str(free_port())))
    failures.append((run(language, name, tmp_path, service.key), "connect"))
    for done, why in failures:
        assert (done.returncode != 0, why in done.stderr, done.stderr.count("\n") <= 3) == (True,) * 3, done.stderr
    assert [(each, each.read_text()) for each in tmp_path.glob("speech*")] == [(file, "The last speech.")]


def test_the_demo_s_snippets_advise_a_key_that_it_takes(tab, demo):
    playground = Playground(tab, demo)
    playground.choose("Python")
    code = playground.code()["speak.py"]
    assert ("keys create" in code, f"{demo.url}/admin" in code) == (False, True)


@pytest.mark.parametrize(("language", "button"), [("Page", "Speak"), ("Element", "Listen")])
def test_a_page_speaks_from_the_server_that_comes_with_it(save, metered, service, tmp_path, language, button):
    port, before = free_port(), service.usage()["characters"]
    env = environment() | {"APP_KEY": service.key, "PORT": str(port)}
    sent = []
    metered.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(msgpack.unpackb(frame))))
    with Process(tmp_path, ["node", save(language, AWKWARD, audio_format="pcm")], port, env) as site:
        metered.goto(site.url)
        assert metered.evaluate("document.characterSet") == "UTF-8"
        metered.get_by_role("button", name=button).click()
        until(metered, "secondsOfSound > 0.05")
    assert SETTINGS.items() <= next(frame["request"] for frame in sent if frame["event"] == "start").items()
    assert service.usage()["characters"] - before == pytest.approx(len(AWKWARD), abs=2)
