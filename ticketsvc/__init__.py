"""Tickets and a relay for realtime text-to-speech."""
