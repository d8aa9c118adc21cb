"""Asking the real `gate` to do what only it can."""

import re
import shlex
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.context import WriteContext
from guildboard.core.text import literal_lines


def offered_command(action: Action[Any], context: WriteContext[Any]) -> str:
    flags = [word for name, value in context.values.items() if value for word in _flag(name, value)]
    return " ".join(map(_quoted, ["gate", action.verb, context.target, "--by", context.actor, *flags]))


def _flag(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]


def _quoted(word: str) -> str:
    """For a shell, and printable, so that what is shown and what is copied are the same command."""
    if literal_lines(word) == word:
        return shlex.quote(word)
    escaped = re.sub(rb"[^ -&(-\[\]-~]", lambda byte: b"\\x%02x" % byte[0][0], word.encode())
    return f"$'{escaped.decode()}'"
