"""`ticketsvc doctor`: tries the settings, the storage and each provider key, and says what to do about a failure."""
