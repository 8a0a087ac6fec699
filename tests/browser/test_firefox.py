"""What Firefox really renders. It has no driver here: the page does its jobs and posts the samples."""

import contextlib
import json
import os
import socket
import subprocess

import psutil
import pytest

from tests.browser.scripted import scripted_relay
from tests.browser.sound import audible, in_awkward_frames, noise, pattern_of, samples_of
from tests.support.processes import need, wait_until

PREFERENCES = {
    "media.autoplay.default": 0,
    "media.autoplay.block-webaudio": False,
    "media.cubeb.sandbox": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
}


@contextlib.contextmanager
def running(command, folder):
    env = os.environ | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "PULSE_SERVER": f"unix:{folder}/sound"}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()


@pytest.fixture
def run_jobs(site, tmp_path_factory):
    firefox, pulseaudio = need("firefox-esr", "firefox-esr"), need("pulseaudio", "pulseaudio")
    folder = tmp_path_factory.mktemp("ff")  # short, for a socket's path
    modules = ["-L", "module-null-sink", "-L", f"module-native-protocol-unix auth-anonymous=1 socket={folder}/sound"]

    def run(*jobs):
        site.jobs = jobs
        with (
            running(
                [firefox, "--headless", "--no-remote", "--profile", folder, f"{site.url}/?scene=unattended"], folder
            ),
            contextlib.suppress(AssertionError),
        ):
            wait_until(lambda: len(site.reports) == len(jobs), 90)
        assert [report["outcome"] for report in site.reports] == ["finished"] * len(jobs), " ".join(site.paths)
        return site.reports

    # Firefox's own traffic goes to a proxy that refuses it.
    with socket.socket() as dead_proxy, running([pulseaudio, "-n", "--exit-idle-time=-1", *modules], folder):
        dead_proxy.bind(("127.0.0.1", 0))
        ports = {f"network.proxy.{kind}_port": dead_proxy.getsockname()[1] for kind in ("http", "ssl")}
        lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in (PREFERENCES | ports).items()]
        (folder / "user.js").write_text("\n".join(lines))
        wait_until((folder / "sound").exists, 30)
        yield run


def test_speech_through_the_relay_is_sample_exact(run_jobs):
    [report] = run_jobs({"text": "<think>Hm.</think>Ask **Dr. Lee**. 你好。再见！"})
    assert audible(report["samples"]) == pattern_of("Ask Dr. Lee.", "你好。再见！")


def test_any_split_of_the_bytes_at_the_stated_rate(run_jobs, site):
    first, second = noise(20_001, 1), noise(9_000, 2)
    with scripted_relay(site, in_awkward_frames(first), in_awkward_frames(second), rate=22_050):
        [report] = run_jobs({"text": "One. Two."})
    assert (report["rate"], audible(report["samples"])) == (22_050, samples_of(first + second))


def test_the_playground_s_other_formats_play(run_jobs, site, demo):
    site.service = demo
    reports = run_jobs(*({"text": "One. Two.", "format": name} for name in ("wav", "mp3", "opus")))
    wav, mp3, opus = (sum(abs(sample) > 500 for sample in report["samples"]) for report in reports)
    assert wav > 5_000
    assert (mp3, opus) == (pytest.approx(wav, rel=0.25), pytest.approx(wav, rel=0.25))
