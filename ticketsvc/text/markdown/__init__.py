"""Markdown is read as models write it, and before its end has arrived."""
