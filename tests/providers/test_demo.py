"""The voice that `ticketsvc demo` opens on."""

from tests.integration.calls import tts
from tests.providers.vendors import PIPER_VOICE
from tests.support.processes import Demo, free_port
from ticketsvc.piper.files import fetch_voice
from ticketsvc.protocol.limits import TEST_VOICE


def first_voice(demo):
    return demo.request("GET", "/v1/audio/voices").json()["voices"][0]["id"]


def test_it_opens_on_piper_and_still_has_espeak(tmp_path):
    fetch_voice(PIPER_VOICE)
    with Demo(tmp_path, piper=True) as demo:
        assert first_voice(demo) == f"piper/{PIPER_VOICE}"
        assert tts(demo, reference_id="alloy").status_code == tts(demo).status_code == 200


def test_with_no_hub_it_says_so_and_speaks_with_espeak(tmp_path):
    demo = Demo(tmp_path, piper=True)
    demo.forks = False  # the hub's library reads its variables as it is imported
    demo.env |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "no_proxy": "*"}
    with demo:
        assert "will speak with eSpeak" in demo.log
        assert (first_voice(demo), tts(demo, reference_id="alloy").status_code) == (TEST_VOICE, 200)
