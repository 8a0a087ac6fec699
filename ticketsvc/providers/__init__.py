"""The only code that uses a provider key. `provider.py` says what the rest of the service sees.

An engine (`engine.py`) makes one attempt at a piece: it is Piper, or `http/` with one of the `vendors/`.
`engine_provider.py` gives an engine its lanes, and `kitta/` has connections beside those. `assembly.py` builds them.
"""
