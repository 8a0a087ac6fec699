"""Reads code out of the docs, so that what they show is what is tested."""

import re

from tests.support.processes import ROOT


def code_block(page, heading, language):
    """The first block in that language after the heading."""
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"^## {re.escape(heading)}\n.*?^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)[1]


def adapted(text, replacements):
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text
