"""HTML is read as a browser would show it, without the furniture around an article."""
