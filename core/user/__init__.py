"""Our own files: what the user sets, and what we remember for them."""
