"""What Firefox and WebKit expect of a desktop, and a machine that runs tests doesn't have."""

import contextlib
import os
import socket
import subprocess

import psutil

from tests.support.processes import need, wait_until


@contextlib.contextmanager
def running(command, env, **options):
    """A program, which is killed at the end with all that it started."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen(command, env=env, **options) as process:
        try:
            yield process
        finally:
            for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()


@contextlib.contextmanager
def desktop(folder):
    """The environment of a user whose home is `folder`, with a sound card that plays to nowhere."""
    pulseaudio, sound = need("pulseaudio"), folder / "sound"
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    env |= {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "PULSE_SERVER": f"unix:{sound}"}
    # Without norewinds, an idle null sink keeps a new sound waiting for up to 2 s.
    modules = ["module-null-sink norewinds=1", f"module-native-protocol-unix auth-anonymous=1 socket={sound}"]
    with running([pulseaudio, "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)], env):
        wait_until(sound.exists, 30)
        yield env


@contextlib.contextmanager
def screen(env):
    """The name of an X display that nobody sees."""
    with running([need("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"], env, stdout=subprocess.PIPE) as xvfb:
        yield f":{int(xvfb.stdout.readline())}"


@contextlib.contextmanager
def dead_proxy():
    """A port that refuses connections. A browser's own traffic is sent there, so none leaves the machine."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]
