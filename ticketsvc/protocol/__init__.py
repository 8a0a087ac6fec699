"""The wire formats and their rules. No I/O."""
