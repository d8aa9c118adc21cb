"""A terminal workbench for guild-cli content roots."""

__version__ = "1.0.0"
