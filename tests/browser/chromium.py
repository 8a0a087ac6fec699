"""Chromium, driven by Playwright. Run as a module, it fetches Playwright's build if the machine has none."""

import contextlib
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright

# The build without a user interface comes first, since a new tab costs a seventh as much in it.
PROGRAMS = [
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
OPTIONS = [
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--autoplay-policy=document-user-activation-required",
    # Fewer processes to start and to talk to.
    "--disable-gpu",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--renderer-process-limit=1",
]


def find_chromium(playwright):
    return next(filter(None, map(shutil.which, [*PROGRAMS, playwright.chromium.executable_path])), None)


def need_chromium(playwright):
    return find_chromium(playwright) or pytest.skip("needs Chromium")


@contextlib.contextmanager
def headless_chromium():
    """Playwright holds the thread's event loop, so no async test can run until this has ended."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_chromium(playwright), args=OPTIONS)
        yield browser
        browser.close()


if __name__ == "__main__":
    with sync_playwright() as playwright:
        if not find_chromium(playwright):
            print("Fetching Playwright's Chromium ...", file=sys.stderr)
            # If this fails, the browser tests are skipped and the last line says so.
            subprocess.run(
                [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"], capture_output=True
            )
