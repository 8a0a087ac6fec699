"""The manual names everything that the code has, and links to nothing that isn't there."""

import dataclasses
import re

import pytest

from tests.support.processes import ROOT
from ticketsvc.config.settings import Settings
from ticketsvc.errors import MAPPINGS
from ticketsvc.telemetry.metrics import Metrics
from ticketsvc.web.provider_metrics import ProviderMetrics

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), ROOT / "examples/README.md"]


def row_naming(page, name):
    rows = [line for line in (ROOT / "docs" / page).read_text().splitlines() if line.startswith("|")]
    return next((row for row in rows if re.search(rf"`{name}(_total|{{.*?}}|_total{{.*?}})?`", row)), "")


def test_every_setting_is_listed_with_its_default():
    for setting in dataclasses.fields(Settings):
        row = row_naming("configuration.md", setting.name.upper())
        assert row, setting.name
        if isinstance(setting.default, int):
            assert f"| {setting.default:,}" in row


def test_every_error_is_listed_as_it_is_sent():
    for code, (close_code, _, retryable) in MAPPINGS.items():
        assert re.search(rf"\| {close_code} \|.*\| {'yes' if retryable else 'no'} \|$", row_naming("relay.md", code)), (
            code
        )


def test_every_metric_is_listed():
    metrics = [*Metrics().registry.collect(), *ProviderMetrics([]).collect()]
    names = [metric.name for metric in metrics if metric.name.startswith("ticketsvc_")]
    assert [name for name in names if not row_naming("monitoring.md", name.removeprefix("ticketsvc_"))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), flags=re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
