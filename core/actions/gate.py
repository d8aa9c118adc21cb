"""Asking the real `gate` to do what only it can: run the root's hooks, or check a worktree."""

import json
import os
import re
import shlex
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Event
from typing import NamedTuple

from guildboard.core.base import programs
from guildboard.core.base.errors import GuildboardError, LockBusyError, RefusedError, StoppedError
from guildboard.core.base.text import headline, literal_lines
from guildboard.core.store.root import Root
from guildboard.core.user.settings import Settings

Version = tuple[int, int]
NEWEST: Version = (0, 8)
WITH_SLICES: Version = (0, 6)
WITH_CLIFF: Version = (0, 5)
_MOST_OUTPUT = 64 * 1024


class GateCall(NamedTuple):
    words: tuple[str, ...]
    """The verb, and its target if it has one."""
    flags: Mapping[str, str]
    invoker: str
    """Whom gate takes for its ambient actor, and stamps as `invoked_by` if another acts."""

    @property
    def arguments(self) -> list[str]:
        """With `=`, gate takes any text for the value. It refuses an empty one."""
        return [*self.words, *(f"--{name}={value}" for name, value in self.flags.items() if value)]


class Gate:
    """From the user's own settings. A root's config never names it, since it runs the root's JavaScript."""

    def __init__(self, program: Sequence[str], seconds: float) -> None:
        self.program = program
        self._seconds = seconds
        self._known: Version | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Gate | None":
        return cls(settings.gate, settings.gate_seconds) if settings.gate else None

    def version(self, root: Root) -> Version:
        """The last answer, so that a confirmed write runs the command that its form showed."""
        return self._known or self.ask_version(root, Event())

    def ask_version(self, root: Root, cancelled: Event) -> Version:
        status, output = self._run(root, ["--version"], "", cancelled)
        found = re.search(r"guild-cli (\d+)\.(\d+)", output)
        if status or not found:
            said = headline(output.strip(), 200)
            raise GuildboardError(f"`gate` in your settings gave no guild-cli version. It said: {said}")
        self._known = int(found[1]), int(found[2])
        return self._known

    def call(self, root: Root, call: GateCall) -> None:
        """Once, and never again: gate can fail after it has written. Raises `GuildboardError`."""
        status, output = self._run(root, [*call.arguments, "--format=json"], call.invoker, Event())
        if status:
            raise _failure(status, output)

    def _run(self, root: Root, arguments: list[str], invoker: str, cancelled: Event) -> tuple[int, str]:
        environment = {name: value for name, value in os.environ.items() if name != "GUILD_CONFIG"}
        deadline = time.monotonic() + self._seconds
        try:
            return programs.run_unattended(
                programs.command_line(self.program, arguments),
                root.config_path.parent,
                environment | _pins(root, invoker),
                lambda: cancelled.is_set() or time.monotonic() > deadline,
                most_bytes=_MOST_OUTPUT,
            )
        except (OSError, ValueError) as error:
            raise GuildboardError(f"`gate` in your settings cannot be run: {error}") from None
        except StoppedError:
            raise GuildboardError(f"gate did not finish in {self._seconds:g} s, and was stopped") from None


def shell_command(program: Sequence[str], root: Root, calls: Sequence[GateCall]) -> str:
    """What is run, as a user could paste it. It leaves their shell where it was."""
    commands = [f"cd {_quoted(str(root.config_path.parent))}"]
    for call in calls:
        pins = (f"{name}={_quoted(value)}" for name, value in _pins(root, call.invoker).items())
        commands.append(" ".join([*pins, *map(_quoted, [*program, *call.arguments])]))
    return f"({' && '.join(commands)})"


def _pins(root: Root, invoker: str) -> dict[str, str]:
    """0.4 finds its root by the working directory alone, and later versions by `GUILD_CONFIG` first."""
    config = {"GUILD_CONFIG": str(root.config_path)} if root.config_path.exists() else {}
    return {**config, "GUILD_ACTOR": invoker}


def _failure(status: int, output: str) -> GuildboardError:
    """gate gives one line of JSON for most errors, and prose alone for a veto."""
    for line in output.splitlines():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            error = json.loads(line)["error"]
            failure = LockBusyError if error.get("code") == "lock_busy" else RefusedError
            return failure(f"gate said: {headline(str(error['message']), 1000)}")
    return RefusedError(f"gate said: {output.strip()[-1000:] or f'nothing, and ended with {status}'}")


def _quoted(word: str) -> str:
    """For a shell, and printable, so that what is shown and what is copied are the same command."""
    if literal_lines(word) == word:
        return shlex.quote(word)
    escaped = re.sub(rb"[^ -&(-\[\]-~]", lambda byte: b"\\x%02x" % byte[0][0], os.fsencode(word))
    return f"$'{escaped.decode()}'"
