"""Kitta AI: one provider with two routes, realtime connections and HTTP requests."""
