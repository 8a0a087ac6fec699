"""Piper, the neural speech engine, as the `piper` provider and the built-in provider both use it."""

import piper  # noqa: F401  (so that a missing extra shows before a voice is fetched)
