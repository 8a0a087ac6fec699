"""The playground, as a visitor works it."""

from playwright.sync_api import expect

from tests.browser.waiting import marks, record_marks, until, wait_for_mark


class Playground:
    def __init__(self, page, server, *, app_key=None, view="speech"):
        self.page = page
        self.text = page.get_by_role("textbox", name="Text", exact=True)
        self.status, self.notice = page.locator("#status"), page.get_by_role("alert")
        self.voices = page.get_by_role("radiogroup", name="Voice").get_by_role("radio")
        record_marks(page)
        page.goto(f"{server.url}/#{view}")
        if app_key:
            page.get_by_label("App key").fill(app_key)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, *names):
        for name in names:
            self.page.get_by_role("radio", name=name, exact=True).check()

    def speak(self, text=None):
        if text is not None:
            self.text.fill(text)
        self.button("Speak").click()

    def hear(self, text=None):
        """Speaks, and waits for the end."""
        self.speak(text)
        expect(self.button("Replay")).to_be_enabled()

    def wait_for_sound(self, seconds=0.2):
        until(self.page, f"secondsOfSound > {seconds}")

    def marked(self, name="tts-sentence"):
        return self.page.evaluate("name => [...(CSS.highlights.get(name) ?? [])].join('')", name)

    def marks(self, name="tts-sentence"):
        return marks(self.page, name)

    def wait_for_mark(self, text, name="tts-sentence"):
        wait_for_mark(self.page, text, name)

    def replay(self):
        self.page.evaluate("marks = {}, secondsOfSound = 0")
        self.button("Replay").click()

    def go_direct(self, key):
        self.choose("Direct")
        self.page.get_by_label("Provider key").fill(key)

    def listen(self, text=None):
        if text is not None:
            self.text.fill(text)
        self.page.locator("#listen").click()

    def download(self):
        with self.page.expect_download() as download:
            self.button("Download").click()
        return download.value

    def code(self):
        """The files on show, by name, as their Copy buttons give them."""
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        files = {}
        for figure in self.page.get_by_role("figure").all():
            figure.get_by_role("button").click()
            expect(figure.get_by_role("button")).to_have_text("Copied")
            files[figure.get_attribute("aria-label")] = self.page.evaluate("navigator.clipboard.readText()")
        return files

    def steps_reached(self):
        return self.page.locator("#timeline .reached :first-child")
