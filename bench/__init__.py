"""Runs ticketsvc beside its alternatives. The command is scripts/bench."""
