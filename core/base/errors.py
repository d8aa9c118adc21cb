"""The one exception family. `code` is what a JSON error carries."""

from pathlib import Path
from typing import Any


class GuildboardError(Exception):
    """Something failed; the message says what, and what to do next."""

    code = "failed"
    exit_status = 1


class UsageError(GuildboardError):
    code = "usage"
    exit_status = 2


class BadConfigError(GuildboardError):
    """A config, settings, theme or registry file cannot be used."""

    code = "bad_config"


class NotFoundError(GuildboardError):
    code = "not_found"


class NoGuildError(NotFoundError):
    """There is none in or above `folder`."""

    def __init__(self, message: str, folder: Path) -> None:
        super().__init__(message)
        self.folder = folder


class GitError(GuildboardError):
    """git could not answer, which is neither a yes nor a no."""

    code = "unreadable"


class AmbiguousError(GuildboardError):
    code = "ambiguous"


class RefusedError(GuildboardError):
    code = "refused"


class StoppedError(GuildboardError):
    """Work in the background was given up, because the user asked or its time ran out."""


class HandOverError(RefusedError):
    """Only guild-cli can do this properly; `command` is how to ask it."""

    def __init__(self, reason: str, command: str) -> None:
        super().__init__(f"{reason}, or run:\n{command}")
        self.command = command


class LockBusyError(GuildboardError):
    code = "lock_busy"


class ConflictError(GuildboardError):
    """The record is no longer the one that the decision was made on."""

    code = "conflict"

    def __init__(self, message: str, current: Any = None) -> None:
        super().__init__(message)
        self.current = current
        """The file as it is now, on which the user can decide again."""


class PartialError(GuildboardError):
    """An action on several files stopped midway; the message lists what was done."""

    code = "partial"


class UnreadableError(GuildboardError):
    """A file cannot be understood."""

    code = "unreadable"

    def __init__(self, cause: str, line: int | None = None, key: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.key = key

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause


class SettingError(ValueError):
    """A mistake at one place in one of our YAML files, given by its keys and list positions."""

    def __init__(self, place: tuple[str | int, ...], cause: str) -> None:
        super().__init__(cause)
        self.place = place


class DeniedError(UnreadableError):
    """The system would not let us read a file, so nothing is known of what it holds."""
