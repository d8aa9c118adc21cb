"""Boxes over the panes. Each keeps the envelope bar in view."""
