"""The playground's sample texts. Their tickets are bound to the text, so each is paid for once."""

from typing import NamedTuple


class Sample(NamedTuple):
    id: str
    title: str
    text: str


SAMPLES = {
    sample.id: sample
    for sample in [
        Sample("welcome", "Welcome", "Hello! This page is speaking to you, and it has never seen an API key."),
        Sample("forecast", "Forecast", "Tomorrow starts grey, with light rain until ten. Expect sun by noon."),
        Sample("story", "Story", "The lighthouse keeper counted the ships each night. On Tuesday there was one more."),
    ]
}
