"""Rules for running text, whatever markup it came in: emoji, citations, addresses and raised text."""
