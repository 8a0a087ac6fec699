"""The benchmarks run, and would notice wrong audio or a missed target."""

import contextlib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.listener import utter
from bench.report import Figure, Row, Target
from bench.rig import Rig
from bench.speech import INSTANT, Timing, WrongResult
from bench.visits import Visit, play
from tests.support.processes import ROOT, need
from ticketsvc.builtin.pattern import pattern_audio


@pytest.fixture
def node_packages():
    need("node")
    if not (ROOT / "node_modules").exists():
        pytest.skip("needs npm")


def test_a_quick_run_prints_the_figures_of_each_kind_of_client(node_packages):
    """`scripts/bench --quick` runs every measure, and takes too long for this suite."""
    rows = {
        "first-audio": r"Ticket request to first audio .* Node: .*x sooner",
        "readers": r"Served of 4 readers, playback pace \| \d",
    }

    def run(name):
        command = [sys.executable, "-m", "bench", name, "--quick"]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)

    with ThreadPoolExecutor(len(rows)) as pool:
        for done, row in zip(pool.map(run, rows), rows.values(), strict=True):
            assert done.returncode == 0, done.stderr
            assert re.search(row, done.stdout), done.stdout


async def test_speakers_note_gaps_and_refusals(node_packages):
    """Node's key has one connection, and its provider pauses for longer than a sentence lasts."""
    with Rig(quick=True) as rig:
        rig.provider(Timing(first_audio_delay=1, seconds_per_char=0.005), connections=1)
        visit = Visit(rig.node(), "The ferry leaves at dawn. It rained all week.", at=0)
        run = await play({"both": [visit, visit]})
    served, refused = sorted(run.heard["both"], key=lambda heard: heard.first_sound)
    assert served.first_sound > served.first_audio >= 1
    assert (len(served.gaps), served.error, served.is_unbroken) == (1, None, False)
    assert (refused.has_begun, refused.error) == (False, "permission_denied")


@pytest.mark.parametrize(
    ("pieces", "is_right"),
    [
        (["One. Two. Three."], True),
        (["One. ", "Two. Thr", "ee."], True),
        (["One. ", "Three."], False),
        (["Two. ", "One. ", "Three."], False),
        (["One. ", "Two. "], False),
        (["One. ", "Two. ", "Three.", "Three."], False),
    ],
)
def test_audio_may_come_in_pieces_with_none_lost_moved_or_repeated(pieces, is_right):
    audio = b"".join(pattern_audio(piece, seconds_per_char=INSTANT.seconds_per_char) for piece in pieces)
    with contextlib.nullcontext() if is_right else pytest.raises(WrongResult):
        INSTANT.check_audio("One. Two. Three.", audio)


async def test_audio_other_than_the_expected_stops_a_measure():
    with Rig(quick=True) as rig:
        provider = rig.provider(INSTANT)
        await utter(provider, "Hello.")
        provider.timing = INSTANT._replace(seconds_per_char=0.001)
        with pytest.raises(WrongResult):
            await utter(provider, "Hello.")


@pytest.mark.parametrize(
    ("target", "as_speed_up", "result"),
    [
        (Target(0.5, of_ratio=True), False, "met"),
        (Target(0.4, of_ratio=True), False, "**missed**"),
        (Target(2, is_floor=True, of_ratio=True), True, "met"),
        (Target(2.1, is_floor=True, of_ratio=True), True, "**missed**"),
        (Target(2), False, "met"),
        (Target(1.9), False, "**missed**"),
    ],
)
def test_a_target_is_judged_on_the_medians(target, as_speed_up, result):
    row = Row("Wait", Figure([0.001, 0.002, 0.009], "ms"), Figure([0.004], "ms"), target, as_speed_up)
    assert row.cells()[-1] == result
