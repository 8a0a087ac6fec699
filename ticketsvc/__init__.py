"""Tickets and a relay for realtime text-to-speech."""

import importlib
from typing import TYPE_CHECKING

from ticketsvc.config.providers import ProviderSettings
from ticketsvc.config.settings import Settings
from ticketsvc.errors import Refusal, SetupError

if TYPE_CHECKING:
    from ticketsvc.access.issuer import TicketIssuer
    from ticketsvc.service import TicketService
else:
    _MODULES = {"TicketIssuer": "ticketsvc.access.issuer", "TicketService": "ticketsvc.service"}

    def __getattr__(name):
        """Loads these only when they are asked for, so that small commands start quickly."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULES[name]), name)


__all__ = ["ProviderSettings", "Refusal", "Settings", "SetupError", "TicketIssuer", "TicketService"]
