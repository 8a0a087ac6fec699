"""The playground, as a visitor works it."""

from playwright.sync_api import expect

from tests.browser.waiting import until


class Playground:
    def __init__(self, page, server, *, app_key=None):
        self.page = page
        self.text = page.get_by_role("textbox", name="Text")
        self.status, self.notice = page.locator("#status"), page.get_by_role("alert")
        self.voices = page.get_by_role("radiogroup", name="Voice").get_by_role("radio")
        page.goto(server.url)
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

    def go_direct(self, key):
        self.choose("Direct")
        self.page.get_by_label("Provider key").fill(key)

    def steps_reached(self):
        return self.page.locator("#timeline .reached :first-child")
