"""What each command does. `cli` parses the arguments and imports only the one that runs."""
