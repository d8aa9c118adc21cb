"""Threads that keep a view of a root, or of many, up to date."""
