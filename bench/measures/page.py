"""The browser client's own benchmark, which runs in Node."""

import subprocess

from bench.rig import BENCH, Rig


async def splitter_and_player(rig: Rig) -> str:
    """The page's sentence splitter and player, run in Node by bench/page.js. It has no quick mode."""
    return subprocess.run(
        ["node", BENCH / "page.js"], stdout=subprocess.PIPE, text=True, check=True, timeout=300
    ).stdout.strip()
