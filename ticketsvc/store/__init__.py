"""State that must survive, in SQL written once for SQLite and PostgreSQL."""
