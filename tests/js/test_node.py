"""Runs the tests of the page's pure modules. FUZZ_RUNS sets how many seeds each property gets."""

import subprocess
from pathlib import Path

import pytest

from tests.support.processes import need


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda file: file.name)
def test_in_node(file):
    node = need("node")
    done = subprocess.run([node, "--test", file], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
