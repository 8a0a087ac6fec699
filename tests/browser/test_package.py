"""The npm package, as it is packed, in Node and in the React example."""

import contextlib
import json
import shutil
import subprocess
import tarfile

import pytest
from playwright.sync_api import expect

from tests.browser.waiting import marked, until
from tests.browser.website import PAGES
from tests.support.processes import ROOT, Process, environment, free_port, need, wait_until
from ticketsvc.protocol.limits import TEST_VOICE

TOOLS = ROOT / "node_modules"
VITE, TSC = TOOLS / ".bin/vite", TOOLS / ".bin/tsc"


def run(folder, *command, **env):
    done = subprocess.run(command, cwd=folder, env=environment() | env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(tarball, folder, *others):
    """What `npm install` would do, with the other packages taken from the project's own."""
    with tarfile.open(tarball) as archive:
        archive.extractall(folder, filter="data")
    (folder / "node_modules").mkdir()
    (folder / "package").rename(folder / "node_modules/ticketsvc")
    for name in others:
        (folder / "node_modules" / name).symlink_to(TOOLS / name)


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    return folder / run(folder, need("npm"), "pack", "--silent", ROOT / "static").strip()


@pytest.fixture(scope="module")
def app(tmp_path_factory, tarball):
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(ROOT / "examples/react", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules"))
    install(tarball, folder, "react", "react-dom", "vite", "@types")
    return folder


@contextlib.contextmanager
def previewed(app, service, *options):
    port, env = free_port(), environment() | {"TTS_URL": service.url, "TTS_KEY": service.key}
    with Process(app, [VITE, "preview", "--host", "127.0.0.1", "--port", port, *options], port, env) as server:
        wait_until(lambda: "Local" in server.log, 60)  # Vite first opens the port for a moment, to see that it is free
        yield server


def test_its_version_is_in_the_changelog_and_it_has_none_of_the_playground(tarball):
    with tarfile.open(tarball) as archive:
        assert not [name for name in archive.getnames() if "playground" in name]
        version = json.load(archive.extractfile("package/package.json"))["version"]
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text()


def test_a_server_can_import_it_and_render_the_hook(app):
    script = """
        import { createElement } from "react";
        import { renderToString } from "react-dom/server";
        import "ticketsvc";
        import "ticketsvc/element";
        import { useSpeaker } from "ticketsvc/react";
        console.log(renderToString(createElement(() => useSpeaker().state)));
    """
    assert run(app, "node", "--input-type=module", "--eval", script) == "idle\n"


def test_its_types_need_no_react(tarball, tmp_path):
    install(tarball, tmp_path)
    (tmp_path / "page.mts").write_text("""
        import { Speaker } from "ticketsvc";
        import "ticketsvc/element";
        export const outcome: "finished" | "stopped" | "empty" = await new Speaker().speak(fetch("/chat"));
        document.querySelector("tts-player")?.jump(5);
        // @ts-expect-error
        new Speaker({ speed: "fast" });
    """)
    run(tmp_path, TSC, "--noEmit", "--strict", "--target", "es2022", "--module", "nodenext", "page.mts")


def test_the_example_type_checks_builds_and_speaks(app, service, metered):
    run(app, TSC)
    run(app, VITE, "build")
    with previewed(app, service) as server:
        metered.goto(server.url)
        expect(metered.locator("output")).to_be_attached()
        metered.evaluate("""() => {
            window.shown = new Set();
            const output = document.querySelector("output");
            const changes = { childList: true, characterData: true, subtree: true };
            new MutationObserver(() => shown.add(output.textContent)).observe(output, changes);
        }""")
        metered.get_by_role("button", name="Speak").click()
        until(metered, "shown.has('Each sentence shows as you hear it.') && shown.has('') && secondsOfSound > 0.3")

        metered.get_by_label("Text").fill("On and on it goes. " * 200)
        metered.get_by_role("button", name="Speak").click()
        wait_until(lambda: marked(metered)[0] == ["On and on it goes."], 30)
        metered.get_by_role("button", name="Listen").click()
        assert metered.locator("output").text_content() == ""
        until(metered, "document.querySelector('tts-speak').state === 'idle'")


def test_the_hook_under_strict_mode(app, service, tab):
    (app / "strict").mkdir()
    shutil.copy(PAGES / "strict.js", app / "strict")
    (app / "strict/index.html").write_text('<script type=module src="./strict.js"></script><main></main>')
    run(app, VITE, "build", "strict", NODE_ENV="development")
    with previewed(app, service, "--outDir", "strict/dist") as server:
        tab.goto(server.url)
        tab.mouse.click(5, 5)
        tab.evaluate("voice => render({ voice })", TEST_VOICE)
        until(tab, "window.greeting")
        assert tab.evaluate("greeting.then((outcome) => [outcome, mounts, tickets])") == ["finished", 2, 1]

        tab.evaluate("hook.prepare()")
        tab.evaluate("voice => render({ voice })", TEST_VOICE)
        assert tab.evaluate("hook.speak('With a new getTicket.').then(() => tickets)") == 3

        tab.evaluate("window.speak = hook.speak, render({ voice: '' })")
        assert tab.evaluate("speak('The latest options count.')") == "failed"
        expect(tab.locator("main")).to_have_text("idle invalid_request")

        tab.evaluate("voice => (render({ voice }), void (outcome = speak('On and on. '.repeat(99))))", TEST_VOICE)
        expect(tab.locator("main")).to_have_text("speaking")
        assert tab.evaluate("hook.speak === speak")
        assert tab.evaluate("root.unmount(), outcome") == "stopped"
        assert tab.evaluate("speak('Too late.').then((outcome) => [outcome, tickets])") == ["stopped", 5]
