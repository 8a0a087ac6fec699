"""The state that every route shares."""

from ticketsvc.builtin.accounts import Accounts
from ticketsvc.builtin.faults import FaultScript
from ticketsvc.builtin.options import Options
from ticketsvc.builtin.stats import Stats
from ticketsvc.builtin.studio import Studio


class Provider:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.accounts = Accounts(options)
        self.faults = FaultScript(options.faults)
        self.stats = Stats()
        self.studio = Studio(options)
