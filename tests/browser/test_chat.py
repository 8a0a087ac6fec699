"""The chat example, and the guide to a chat with plans."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.waiting import record_marks, until, wait_for_mark
from tests.integration.calls import TEXT
from tests.integration.manual import code_block
from tests.integration.uvicorn_host import Host
from tests.support.processes import ROOT, Provider, http, wait_until

LONG_QUESTION = "Is it so? " * 50  # its echo streams for over 20 s


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    with Provider(folder, engine="espeak") as provider:
        _, *arguments = code_block("embedding.md", "Your server", "sh").split()
        host = Host(folder, provider, "--app-dir", ROOT / "examples/chat", *arguments, PLAYGROUND="public")
        host.env["CHAT_PASSWORD"] = "open sesame"
        with host:
            yield host


def log_in(page, chat, name, password="open sesame"):
    if page.url == "about:blank":
        page.goto(chat.root)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def ask(page, question):
    """Returns the link at which the answer is heard."""
    page.get_by_label("Question").fill(question)
    with page.expect_response("**/chat") as reply:
        page.get_by_role("button", name="Ask").click()
    return reply.value.headers.get("x-reading-url")


def test_the_chat_speaks_while_the_answer_streams_and_logging_out_leaves_nothing(chat, metered):
    page = metered
    log_in(page, chat, "Ann", "wrong")
    expect(page.get_by_role("alert")).to_have_text("Wrong password.")
    log_in(page, chat, "Ann")
    link = ask(page, LONG_QUESTION)
    until(page, "secondsOfSound > 0.3")
    answer = page.locator("#answer").text_content()
    assert (answer.startswith("Hello, Ann."), "finished" in answer) == (True, False)

    [cookie] = page.context.cookies()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert page.evaluate("[...document.querySelectorAll('input')].map((it) => it.value)") == ["", ""]
    assert ("Ann" in page.content(), page.locator("[role=alert]").text_content()) == (False, "")
    stolen = {"Cookie": f"{cookie['name']}={cookie['value']}"}
    assert http.post(f"{chat.root}/chat", json={"question": "Hi"}, headers=stolen).status_code == 401
    assert http.get(link).status_code == 404

    page.evaluate("secondsOfSound = 0")
    log_in(page, chat, "Ann")
    ask(page, "Again?")
    until(page, "secondsOfSound > 0.3")


def test_an_interrupted_answer_ends_on_the_server(chat, tab):
    log_in(tab, chat, "Bo")
    link = ask(tab, LONG_QUESTION)
    expect(tab.locator("#answer")).to_contain_text("Is it so?")
    ask(tab, "Next?")
    wait_until(lambda: http.get(link).json()["done"], 30)
    assert "finished" not in http.get(link).text
    expect(tab.locator("#answer")).to_have_text(re.compile(r"^Hello, Bo. You asked: Next\?[^?]* finished\.$"))
    assert tab.locator("[role=alert]").text_content() == ""


def test_a_speech_failure_leaves_the_written_answer_whole(chat, tab):
    tab.route(
        "**/v1/listen/**", lambda route: route.fulfill(status=404, json={"code": "not_found", "message": "Gone."})
    )
    log_in(tab, chat, "Cy")
    ask(tab, "Why?")
    expect(tab.get_by_role("alert")).to_contain_text("The answer can't be spoken.")
    expect(tab.locator("#answer")).to_contain_text("before I had finished.")


def test_a_logout_that_fails_says_so_and_leaves_no_answer(chat, tab):
    tab.route("**/logout", lambda route: route.abort())
    log_in(tab, chat, "Ed")
    ask(tab, "Private?")
    tab.get_by_role("button", name="Log out").click()
    expect(tab.get_by_role("alert")).to_have_text("The server could not be reached.")
    assert (tab.locator("#answer").text_content(), tab.get_by_label("Question").input_value()) == ("", "")


def test_an_expired_login_says_so_and_a_good_one_outlasts_a_reload(chat, tab):
    log_in(tab, chat, "Di")
    expect(tab.get_by_label("Question")).to_be_visible()
    tab.reload()
    expect(tab.get_by_label("Question")).to_be_visible()
    tab.context.clear_cookies()
    ask(tab, "Still there?")
    expect(tab.get_by_role("alert")).to_have_text("Your login has expired. Log in again.")
    expect(tab.get_by_label("Password")).to_be_visible()


def test_the_playground_speaks_under_a_prefix(chat, metered):
    metered.goto(f"{chat.url}/")
    metered.get_by_label("Text", exact=True).fill(TEXT)
    metered.locator("#speak").click()
    assert until(metered, "secondsOfSound > 0.3")


def test_undo_brings_back_nothing_of_the_last_user(chat, tab):
    tab.goto(chat.root)
    for label, typed in [("Name", "Flo"), ("Password", "open sesame"), ("Question", "Private?")]:
        tab.get_by_label(label).press_sequentially(typed)
        tab.keyboard.press("Tab" if label == "Name" else "Enter")
    tab.get_by_role("button", name="Log out").click()
    expect(tab.get_by_label("Password")).to_be_visible()
    for keys in ["Control+z"] * 6 + ["Control+Shift+z"] * 6:
        tab.keyboard.press(keys)
        assert tab.evaluate("[...document.querySelectorAll('input')].map((it) => it.value).join('')") == ""


def test_logging_out_empties_the_other_tabs(chat, tab):
    log_in(tab, chat, "Gus")
    ask(tab, LONG_QUESTION)
    expect(tab.locator("#answer")).to_contain_text("Is it so?")
    other = tab.context.new_page()
    other.goto(chat.root)
    other.get_by_role("button", name="Log out").click()
    expect(tab.get_by_label("Password")).to_be_visible()
    assert "Gus" not in tab.content()


def test_a_speech_failure_is_in_plain_words_and_leaves_the_warning_of_a_cut_answer(chat, tab):
    tab.add_init_script("""
        const realFetch = fetch;
        window.fetch = async (path, options) => path !== "/chat" ? realFetch(path, options) : new Response(
            new ReadableStream({ start: (stream) => stream.error(new TypeError()) }),
            { headers: { "X-Reading-Url": "/tts/v1/listen/link" } },
        );
    """)
    refusal = {"code": "provider_failed", "message": "The provider may have billed this segment."}
    tab.route("**/v1/listen/**", lambda route: route.fulfill(status=500, json=refusal))
    log_in(tab, chat, "Hal")
    tab.get_by_label("Question").fill("Why?")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert").locator("p")).to_have_text(
        ["The connection was lost, so the answer is not whole.", "The answer can't be spoken. Try again later."]
    )


def test_the_plan_is_shown_and_counted_down_and_the_rendered_answer_is_marked(chat, tab):
    record_marks(tab)
    log_in(tab, chat, "Ida")
    expect(tab.locator("#plan")).to_have_text("Ida, on the free plan. 1,200 characters of speech left this month.")
    ask(tab, "Hi.")
    wait_for_mark(tab, "I only echo.")
    expect(tab.locator("#answer li b")).to_have_text("echo")
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#allowance")).to_have_text(re.compile(r"^1,1\d\d characters"))


def test_the_guide_works_as_it_is_written(provider, tab, tmp_path):
    server = code_block("chat.md", "Give out tickets", "python")
    (tmp_path / "app.py").write_text(server)
    (tmp_path / "index.html").write_text(code_block("chat.md", "Speak the answer", "html"))
    with Host(tmp_path, provider, "--app-dir", tmp_path, "app:app") as host:
        record_marks(tab)
        tab.goto(host.root)
        expect(tab.locator("#left")).to_have_text("1,200 left")
        tab.get_by_role("button", name="Ask").click()
        wait_for_mark(tab, "Stream your model's reply here.")
        expect(tab.locator("#left")).to_have_text(re.compile(r"^1,1\d\d left"))
