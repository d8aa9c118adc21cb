"""What git knows of a root. Nothing here writes, to the root or to the repository."""
