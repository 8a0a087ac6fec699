"""Other people's speech servers, run on loopback from the venvs that scripts/install-engines makes."""

import json

import pytest

from tests.providers.vendors import PIPER_VOICE, VENDOR_KEY
from tests.support.processes import ROOT, Process, environment, free_port
from ticketsvc.piper.files import fetch_voice

LITELLM_KEY = "sk-canary-litellm-key-0123456789"
# LiteLLM would otherwise fetch these as it starts.
_LITELLM_FILES = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")


def installed(venv, program):
    path = ROOT / ".venv" / venv / "bin" / program
    return path if path.exists() else pytest.skip(f"needs scripts/install-engines {venv}")


class Studio(Process):
    """local-tts-studio, with Piper's default voice."""

    def __init__(self, folder):
        port = free_port()
        state = {"voices_dir": str(fetch_voice(PIPER_VOICE).model.parent), "api_default_voice": PIPER_VOICE}
        (folder / "settings.json").write_text(json.dumps(state))
        command = [installed("engines", "local-tts"), "--host", "127.0.0.1", "--port", port]
        super().__init__(folder, command, port, environment() | {"LOCAL_TTS_DATA_DIR": str(folder)})
        self.settings = {"kind": "openai", "url": f"{self.url}/v1", "model": "tts-1"}


class LiteLlm(Process):
    """A LiteLLM proxy, whose model `speech` is that of a server with OpenAI's route."""

    def __init__(self, folder, upstream_url):
        port = free_port()
        upstream = {"model": "openai/tts-1", "api_base": f"{upstream_url}/v1", "api_key": VENDOR_KEY}
        configuration = {
            "model_list": [{"model_name": "speech", "litellm_params": upstream}],
            "general_settings": {"master_key": LITELLM_KEY},
        }
        (folder / "litellm.yaml").write_text(json.dumps(configuration))
        options = ["--config", "litellm.yaml", "--host", "127.0.0.1", "--port", port, "--telemetry", "False"]
        env = environment() | {f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_FILES} | {"no_proxy": "*"}
        super().__init__(folder, [installed("engines", "litellm"), *options], port, env)
        self.settings = {"kind": "openai", "url": f"{self.url}/v1", "model": "speech", "keys": LITELLM_KEY}
