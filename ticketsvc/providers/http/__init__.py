"""The engine that all HTTP providers share. `vendor.py` says what each of them adds."""
