"""The one path by which a root is changed."""
