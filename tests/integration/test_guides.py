"""The guides to going to production and to testing an app, run as they are written."""

import re
import shlex
from contextlib import closing

from tests.integration.calls import tts
from tests.integration.manual import adapted, code_block
from tests.support.processes import SECRET, TICKETSVC, Api, Process, environment, free_port, wait_until


def test_a_server_that_is_set_up_by_the_guide_speaks(provider, tmp_path):
    port, program = free_port(), shlex.join(TICKETSVC)
    changes = {
        "your-kitta-ai-key": provider.key,
        "ticketsvc --env-file ticketsvc.env serve": f"exec {program} --env-file ticketsvc.env serve --port {port}",
        "\nticketsvc ": f"\n{program} ",
    }
    script = adapted(code_block("deployment.md", "On a server", "sh"), changes)
    on_loopback = environment(PROVIDER_WS_URL=provider.live_url, PROVIDER_HTTP_URL=provider.url)
    with Api(tmp_path, ["sh", "-ec", script], port, on_loopback) as server:
        server.key = re.search(r"tsk_[\w-]{20,}", server.log)[0]
        assert tts(server).status_code == 200
    assert (tmp_path / "ticketsvc.env").stat().st_mode & 0o077 == 0


def test_the_guides_own_tests_pass_against_the_built_in_provider(tmp_path, monkeypatch):
    provider_port, port = free_port(), free_port()
    _, *arguments = adapted(code_block("builtin-provider.md", "Start it", "sh"), {"9000": provider_port}).split()
    with Process(tmp_path, [*TICKETSVC, *arguments], provider_port) as provider:
        wait_until(lambda: "PROVIDER_KEYS" in provider.log)
        printed = dict(re.findall(r"^TICKETSVC_(\w+_URL)=(\S+)", provider.log, re.MULTILINE))
        assert printed == {"PROVIDER_WS_URL": provider.live_url, "PROVIDER_HTTP_URL": provider.url}
        env = environment(SECRET=SECRET, PROVIDERS="kitta", PROVIDER_KEYS="dev-key", **printed)
        with Api(tmp_path, [*TICKETSVC, "serve", "--port", port], port, env) as service:
            monkeypatch.setenv("TTS_URL", service.url)
            monkeypatch.setenv("TTS_KEY", service.cli("keys", "create", "shop"))
            monkeypatch.setenv("no_proxy", "*")
            names = {}
            exec(adapted(code_block("builtin-provider.md", "Write a test", "python"), {"9000": provider_port}), names)
            with closing(names["provider"]), closing(names["tts"]):
                names["test_code_is_not_paid_for"]()
                names["test_a_failure_is_reported"]()
