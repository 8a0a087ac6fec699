"""The only code that uses a provider key. `provider.py` says what the rest of the service sees."""
