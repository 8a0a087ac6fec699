"""The README's three jobs, run as they are written there."""

import subprocess

import pytest

from tests.browser.waiting import until
from tests.integration.manual import adapted, code_block
from tests.integration.uvicorn_host import Host
from tests.support.processes import Provider, environment, need

README = "../README.md"
WHAT_THE_READER_SUPPLIES = """
from types import SimpleNamespace

def current_user(request):
    return SimpleNamespace(id=7)

def article_html(slug):
    return "<p>The ferry leaves at nine. It carries the post.</p>"

@app.post("/chat", response_class=HTMLResponse)
def chat():
    return "The **sky** is blue."

@app.get("/", response_class=HTMLResponse)
def home():
    return '<input id="question"><button id="button">Ask</button>'
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readme")
    blocks = [code_block(README, job, "python") for job in ("Speak a chat answer", "Add a player to an article")]
    (folder / "readme_app.py").write_text("\n".join([*blocks, WHAT_THE_READER_SUPPLIES]))
    with (
        Provider(folder, engine="espeak") as provider,
        Host(folder, provider, "--app-dir", folder, "readme_app:app") as host,
    ):
        yield host


def test_a_chat_answer_is_spoken(site, metered):
    metered.goto(site.root)
    metered.add_script_tag(type="module", content=code_block(README, "Speak a chat answer", "js"))
    until(metered, "button.onclick !== null")
    metered.get_by_role("button").click()
    until(metered, "secondsOfSound > 0.3")


def test_an_article_is_played(site, tab):
    tab.goto(f"{site.root}/articles/ferry")
    tab.get_by_role("button", name="Play").click()
    until(tab, "document.querySelector('tts-player').currentTime > 0.3")


def test_a_request_in_openais_shape_gives_audio(service, tmp_path):
    need("curl")
    block = code_block(README, "Point an existing tool at it", "sh")
    script = adapted(block, {"http://127.0.0.1:8000": service.url, "tsk_...": service.key})
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment(), check=True, capture_output=True)
    assert (tmp_path / "hello.mp3").stat().st_size > 0
