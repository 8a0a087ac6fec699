"""The Dockerfile's steps with Piper included, run without a container engine."""

import json

import pytest

from tests.integration.test_docker import DOCKERFILE, build_image
from tests.providers.vendors import PIPER_VOICE, service_of
from tests.support.processes import free_port


@pytest.mark.timeout(600)
def test_the_image_speaks_with_no_hub(tmp_path):
    voices = {"HF_HOME": str(tmp_path / "voices")}
    path = build_image(tmp_path, PIPER_VOICES=PIPER_VOICE, **voices)
    service = service_of(tmp_path, {"piper": {"kind": "piper"}})
    service.command = json.loads(DOCKERFILE["CMD"].replace("0.0.0.0", "127.0.0.1"))
    no_hub = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    service.env |= {"PORT": str(service.port), "PATH": path, "PYTHONPATH": ""} | voices | no_hub
    with service:
        reply = service.request("POST", "/v1/audio/speech", json={"input": "Hello there.", "voice": "alloy"})
    assert (reply.status_code, len(reply.content) > 1_000) == (200, True)
