"""Whose each change is, and where each task stands on its way to the trunk. It knows no screen."""
