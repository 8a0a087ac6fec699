"""Imports point one way."""

import ast
import graphlib
import re

from tests.support.processes import ROOT

LAYERS = [
    {"__main__"},
    {"commands", "__init__"},
    {"service", "server", "builtin"},
    {"web"},
    {"runtime"},
    {"readings"},
    {"speech"},
    {"scheduling", "billing"},
    {"providers", "access"},
    {"store"},
    {"config", "plumbing", "piper"},
    {"protocol"},
    {"text", "audio", "telemetry"},
    {"errors"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def imports():
    """For each module of the package, the others that it imports."""
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "ticketsvc").rglob("*.py")
    }
    return {
        module: {
            f"{node.module}.{alias.name}" if f"{node.module}.{alias.name}" in files else node.module
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.ImportFrom) and node.module.startswith("ticketsvc")
            for alias in node.names
        }
        for module, path in files.items()
    }


def parts():
    return {(module.split(".")[1], target.split(".")[1]) for module, targets in imports().items() for target in targets}


def test_imports_point_down():
    assert {(part, target) for part, target in parts() if part != target and DEPTH[part] >= DEPTH[target]} == set()


def test_no_modules_import_each_other():
    graph = imports()
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)


def test_nothing_outside_its_folder_knows_that_kitta_ai_has_two_routes():
    """The doctor tries each route, and one module builds the provider and its engine."""
    kitta = "ticketsvc.providers.kitta."
    users = {module for module, targets in imports().items() if any(each.startswith(kitta) for each in targets)}
    outside = {module for module in users if not module.startswith((kitta, "ticketsvc.commands.doctor."))}
    assert outside == {"ticketsvc.providers.assembly"}
    pipeline = [
        path for part in ("scheduling", "speech", "readings") for path in (ROOT / "ticketsvc" / part).glob("*.py")
    ]
    assert [path.name for path in pipeline if re.search("realtime|overflow", path.read_text(), re.IGNORECASE)] == []


def test_the_built_in_provider_shares_only_the_protocol():
    assert {target for part, target in parts() if part == "builtin"} <= {
        "builtin",
        "protocol",
        "errors",
        "plumbing",
        "audio",
        "piper",
    }
    assert {part for part, target in parts() if target == "builtin"} == {"builtin", "commands"}
