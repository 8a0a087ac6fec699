"""Runs someone else's app under uvicorn, with its default options unless others are given."""

import sys

from tests.support.processes import ROOT, Api, environment, free_port, http, settings_for


class Host(Api):
    """`url` is the embedded service's address, and `root` the app's."""

    def __init__(self, folder, provider, *arguments, prefix="/tts", **settings):
        port = free_port()
        command = [sys.executable, "-m", "uvicorn", "--port", port, "--app-dir", ROOT, *arguments]
        super().__init__(folder, command, port, environment(**settings_for(provider) | settings))
        self.root, self.url = self.url, self.url + prefix
        self.live_url = self.live_url.replace("/v1/", f"{prefix}/v1/")

    def issue(self, path="/ticket", headers=None, **claims):
        return http.post(self.root + path, json=claims, headers=headers).raise_for_status().json()
