"""Runs the tests of the page's pure modules. FUZZ_RUNS sets how many seeds each property gets."""

import gzip
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import ROOT, need


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda file: file.name)
def test_in_node(file):
    node = need("node", "nodejs npm")
    done = subprocess.run([node, "--test", file], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def modules_loaded_by(file):
    imported = re.findall(r'^(?:import|export) .* from "(.+)";$', file.read_text(), re.MULTILINE)
    return {file}.union(*(modules_loaded_by((file.parent / name).resolve()) for name in imported))


def test_the_client_is_under_15_kb_with_each_module_gzipped_alone():
    modules = modules_loaded_by(ROOT / "static/ticketsvc.js")
    assert modules > set((ROOT / "static/client").glob("*.js"))
    assert sum(len(gzip.compress(module.read_bytes())) for module in modules) < 15_000
