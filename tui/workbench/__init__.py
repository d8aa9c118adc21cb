"""The desk for one root."""
