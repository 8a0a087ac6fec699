"""The hardware and versions that a set of figures belongs to."""

import os
import platform
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import psutil


def describe() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("ticketsvc", "uvicorn", "uvloop", "websockets"))
    node_libraries = "['ws', 'express', 'jsonwebtoken'].map(n => `${n} ${require(n + '/package.json').version}`)"
    return (
        f"- Hardware: {model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores shared by the"
        f" servers, provider and clients, {psutil.virtual_memory().total / 2**30:.0f} GiB."
        f" Load average at the start: {os.getloadavg()[0]:.1f}.\n"
        f"- {platform.system()} {platform.release()}, Python {platform.python_version()}, {libraries}.\n"
        f"- Node {_output('node', '-p', f'[process.versions.node, ...{node_libraries}].join(`, `)')}."
        f" {_output('nginx', '-v')}."
    )


def _output(program: str, *words: str) -> str:
    if not shutil.which(program):
        return f"({program} is not installed)"
    done = subprocess.run([program, *words], capture_output=True, text=True, check=True, timeout=30)
    return (done.stdout + done.stderr).strip()
