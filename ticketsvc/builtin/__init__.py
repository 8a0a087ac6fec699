"""A text-to-speech provider that needs no account. It shares the protocol with the service, which never imports it."""
