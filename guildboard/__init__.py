"""A terminal workbench for guild-cli content roots."""

__version__ = "0.1.0"
