"""Runs the examples of docs/providers.md, with each address and key changed to a test server's."""

import re

import pytest
from dotenv import dotenv_values

from tests.integration.manual import code_block
from tests.providers.vendors import VENDOR_KEY, VOICE
from tests.support.processes import ROOT, SECRET, Service
from ticketsvc.config.providers import read_entries

EXAMPLES = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/providers.md").read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.split()[0].partition("=")[2])
def test_an_example_speaks_in_its_default_voice(example, tmp_path, serve, provider):
    key = VENDOR_KEY if "PROVIDERS" in example else provider.key
    (tmp_path / "example.env").write_text(example.replace("YOUR_KEY", key).replace("VOICE_ID", VOICE))
    settings = {name.removeprefix("TICKETSVC_"): it for name, it in dotenv_values(tmp_path / "example.env").items()}
    for name, kind in read_entries(settings.get("PROVIDERS", "")):
        if kind != "piper":
            server, url = serve("kokoro" if name == "kokoro" else kind), f"{name.upper()}_URL"
            settings[url] = re.sub("^(https?://[^/]+)?", server.url, settings.get(url, ""))
            settings.setdefault(f"{name.upper()}_KEYS", key)
    with Service(tmp_path, provider, **settings) as service:
        reply = service.request("POST", "/v1/audio/speech", json={"input": "Hello there.", "voice": "alloy"})
    assert (reply.status_code, len(reply.content) > 100) == (200, True)


def test_the_example_in_python():
    names = {"secret": SECRET}
    exec(code_block("providers.md", "Settings", "python"), names)
    assert [provider.name for provider in names["settings"].providers] == ["kokoro", "piper"]
