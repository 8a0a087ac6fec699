"""One file for each vendor that is reached by HTTP."""
