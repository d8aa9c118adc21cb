"""Exchanges with the user that take several dialogs. They know no screen."""
