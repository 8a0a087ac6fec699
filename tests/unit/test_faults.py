"""What the provider's errors are taken to mean."""

import pytest

from ticketsvc.providers.faults import Kind
from ticketsvc.providers.kitta.error_events import Stage, from_error_event


@pytest.mark.parametrize(
    ("message", "stage", "echo", "kind"),
    [
        ("Realtime is not enabled.", Stage.STARTING, "en", Kind.NOT_ENABLED),
        ("Unit limit reached.", Stage.LATER_PIECE, "it", Kind.SESSION_FULL),
        ("This voice is not enabled for realtime.", Stage.STARTING, "voice", Kind.REJECTED),
        ("No such id: realtime_disabled.", Stage.STARTING, "realtime_disabled", Kind.REJECTED),
    ],
)
def test_a_listeners_settings_decide_nothing(message, stage, echo, kind):
    assert from_error_event("e1", message, retryable=False, stage=stage, echoes=[echo]).kind is kind
