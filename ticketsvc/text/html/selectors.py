"""Cuts a page down by CSS selectors.

That takes a real parser and its tree. Some pages and some selectors take those hours or gigabytes, and a thread can't
be stopped, so the work is done by a short-lived process: see selector_process.py.
"""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack

from ticketsvc.errors import Code, Refusal, invalid

SELECTOR_CHARS = 1000
SELECTING_SECONDS = 5
_MOST_WAIT_SECONDS = 4 * SELECTING_SECONDS

# With -P, or this folder's html.py would stand in for Python's.
_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("selector_process.py"))]
_WAITERS = ThreadPoolExecutor(2, "selection")


async def selected(html: str, select: str | None, skip: str | None) -> str:
    """The HTML of what `select` matches, or of the whole page, with what `skip` matches marked to be left out."""
    job = msgpack.packb([html, select, skip])
    try:
        async with asyncio.timeout(_MOST_WAIT_SECONDS):
            return await asyncio.get_running_loop().run_in_executor(_WAITERS, _run, job)
    except TimeoutError:
        raise Refusal(Code.BUSY, "Too many pages are waiting for select and skip. Try again shortly.") from None


def _run(job: bytes) -> str:
    try:
        process = subprocess.run(_COMMAND, input=job, capture_output=True, timeout=SELECTING_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise _too_complex(f"over {SELECTING_SECONDS} s") from None
    match msgpack.unpackb(process.stdout):
        case {"html": str(html)}:
            return html
        case {"invalid": str(message)}:
            raise invalid(message)
    raise _too_complex("too much memory")


def _too_complex(cost: str) -> Refusal:
    advice = "Use simpler selectors, or send less of the page."
    return Refusal(Code.LIMIT_EXCEEDED, f"Applying select and skip to this page takes {cost}. {advice}")
