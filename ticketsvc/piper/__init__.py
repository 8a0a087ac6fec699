"""Piper, the neural speech engine, as the `piper` provider and the built-in provider both use it."""
