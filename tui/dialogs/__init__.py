"""Modal screens. Each keeps the envelope bar in view."""
