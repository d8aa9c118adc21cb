"""The one exception family. `code` is what a JSON error carries."""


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


class AmbiguousError(GuildboardError):
    code = "ambiguous"


class RefusedError(GuildboardError):
    code = "refused"


class LockBusyError(GuildboardError):
    code = "lock_busy"


class ConflictError(GuildboardError):
    """The record is no longer the one that the decision was made on."""

    code = "conflict"


class PartialError(GuildboardError):
    """An action on several files stopped midway; the message lists what was done."""

    code = "partial"
