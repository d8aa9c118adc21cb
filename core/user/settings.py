"""`settings.yaml` in the user's config folder."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import Any, Literal

from guildboard.core.base.errors import SettingError
from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.base.text import NAME, as_name, is_name
from guildboard.core.base.times import parse_span
from guildboard.core.kinds import KINDS, TROUBLES
from guildboard.core.store.root import Root
from guildboard.core.user.files import edit_yaml, read_yaml

_USUAL_BRIEF = (
    "Commit before you complete, never on the trunk, and put this request's id in your branch's name."
)
_ROW_KINDS = (*(kind.noun for kind in KINDS), "finding", *TROUBLES)


@dataclass(frozen=True)
class UserCommand:
    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}

    run: list[str]
    key: str | None = None
    kinds: list[str] = field(default_factory=list)
    output: Literal["background", "window", "terminal"] = "background"
    confirm: bool = False
    checkout: bool = False
    """Whether it runs in a private worktree. Unless it takes the terminal, that makes it a check."""
    worktree: bool = False
    """Whether it is an agent, which runs in its task's own worktree."""
    setup: list[str] = field(default_factory=list)
    """What runs first in either worktree."""
    cwd: Literal["repository", "root"] = "repository"
    timeout: str = ""

    @property
    def is_check(self) -> bool:
        return self.checkout and self.output != "terminal"

    @property
    def digest(self) -> str:
        return name_for(self.run, self.setup)

    def __post_init__(self) -> None:
        if self.timeout and (not parse_span(self.timeout) or self.output == "terminal"):
            cause = "must be a span such as 90s or 20m, for a command with no terminal"
            raise SettingError(("timeout",), cause)
        if self.checkout and self.worktree:
            raise SettingError(("worktree",), "a command has `checkout` or `worktree`, and not both")
        if self.cwd == "root" and (self.checkout or self.worktree):
            raise SettingError(("cwd",), "a command with `checkout` or `worktree` starts there")
        if self.setup and not (self.checkout or self.worktree):
            raise SettingError(("setup",), "is for a command with `checkout` or `worktree`")
        for name, words in {"run": self.run, "setup": self.setup or self.run}.items():
            if not (words and words[0]) or any("\0" in word for word in words):
                raise SettingError((name,), "must be a program and its arguments, such as [make, test]")
        for number, kind in enumerate(self.kinds):
            if kind not in _ROW_KINDS:
                raise SettingError(("kinds", number), f"{kind} is not one of {', '.join(_ROW_KINDS)}")


@dataclass(frozen=True)
class Rule:
    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}

    root: str
    actors: list[str]
    command: str
    filter: str = ""
    per_hour: int = 30

    def __post_init__(self) -> None:
        if self.root != "*" and not is_name(self.root):
            raise SettingError(("root",), 'must be the name of a registered root, or "*"')
        if not self.actors or not all(is_name(as_name(name)) for name in self.actors):
            raise SettingError(("actors",), "must be one or more names")
        if self.per_hour < 1:
            raise SettingError(("per_hour",), "must be 1 or more")


@dataclass(frozen=True)
class Settings:
    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}

    theme: str = ""
    """With none, the one that suits the terminal."""
    stale_window: int = 300
    """Seconds after which a read is stale."""
    notify: Literal["urgent", "bell", "terminal", "off", False] = "urgent"
    still: bool = False
    """Whether ages and clocks move only once a minute, for a screen reader."""
    steers: list[str] = field(default_factory=list)
    """The members who get a host's queue."""
    stall_minutes: float = 30
    """How long work may show no sign of life before it counts as stalled."""
    undo_seconds: float = 5
    """How long a final action waits before it is written."""
    at_once: int = 4
    """How many agents rules keep running together."""
    fetch_minutes: float = 0
    """How often the workbench fetches by itself. 0 is never."""
    gate: list[str] = field(default_factory=list)
    """The command that runs guild-cli's `gate`, for what only it can do."""
    gate_seconds: float = 30
    index: bool = True
    """Whether parsed rows are kept in the cache folder."""
    code: dict[str, str] = field(default_factory=dict)
    """A root's folder, to the repository that its records speak of."""
    trunk: dict[str, str] = field(default_factory=dict)
    """A root's folder, to the branch that its work lands on."""
    merge_by: dict[str, Literal["merge", "squash"]] = field(default_factory=dict)
    brief: dict[str, str] = field(default_factory=dict)
    """A root's folder, to the text that each new request's reason starts out with."""
    keys: dict[str, str | list[str]] = field(default_factory=dict)
    filters: dict[str, str] = field(default_factory=dict)
    commands: dict[str, UserCommand] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)

    @property
    def checks(self) -> list[str]:
        return [name for name, each in self.commands.items() if each.is_check and name != "merge"]

    def __post_init__(self) -> None:
        for name in filterfalse(NAME.fullmatch, self.commands):
            raise SettingError(("commands", name), "a name has lower-case letters, digits, `_` and `-`")
        for number, rule in enumerate(self.rules):
            if rule.command not in self.commands:
                raise SettingError(("rules", number, "command"), f"there is no command {rule.command}")
            if self.commands[rule.command].output == "terminal":
                raise SettingError(("rules", number, "command"), "a rule has no terminal to hand over")
        for name, is_sound, cause in (
            ("stale_window", self.stale_window >= 2, "must be 2 seconds or more"),
            ("stall_minutes", self.stall_minutes > 0, "must be above 0"),
            ("at_once", self.at_once >= 1, "must be 1 or more"),
            ("fetch_minutes", self.fetch_minutes >= 0, "must be 0, for never, or more"),
            ("undo_seconds", 0 <= self.undo_seconds <= 3600, "must be from 0 to 3600"),
            ("gate_seconds", 0 < self.gate_seconds <= 3600, "must be above 0 and at most 3600"),
        ):
            if not is_sound:
                raise SettingError((name,), cause)
        for root, repository in self.code.items():
            if not (_is_absolute(root) and _is_absolute(repository)):
                raise SettingError(("code", root), "needs absolute paths, or ones that start with ~")
        for name in ("brief", "trunk", "merge_by"):
            for root in filterfalse(_is_absolute, getattr(self, name)):
                raise SettingError((name, root), "needs an absolute path, or one that starts with ~")
        if self.gate and os.sep in self.gate[0] and not _is_absolute(self.gate[0]):
            raise SettingError(("gate",), "runs inside the root, so its program must not be a relative path")


def _is_absolute(path: str) -> bool:
    return os.path.isabs(os.path.expanduser(path))


def for_root(by_folder: Mapping[str, str], root: Root) -> str | None:
    """The value of a setting that is given for each root's folder."""
    return next((text.strip() for folder, text in by_folder.items() if _is_folder_of(root, folder)), None)


def standing_brief(settings: Settings, root: Root, *, has_repository: bool) -> str:
    own = for_root(settings.brief, root)
    return own if own is not None else _USUAL_BRIEF if has_repository else ""


def _is_folder_of(root: Root, folder: str) -> bool:
    ours = map(os.path.realpath, (root.config.content_root, root.config_path.parent))
    return os.path.realpath(os.path.expanduser(folder)) in ours


def settings_path() -> Path:
    return FOLDERS.config / "settings.yaml"


def read_settings() -> Settings:
    """A home that is missing, or that we may not enter, has none."""
    return read_yaml(settings_path(), Settings) if os.path.exists(settings_path()) else Settings()


def save_settings(**values: object) -> None:
    edit_yaml(settings_path(), Settings, lambda stored: stored.update(values))


def save_steering(name: str, *, steers: bool) -> list[str]:
    """Returns all who steer now."""

    def change(stored: Any) -> None:
        others = [each for each in stored.get("steers") or [] if as_name(str(each)) != name]
        stored["steers"] = [*others, name] if steers else others

    edit_yaml(settings_path(), Settings, change)
    return read_settings().steers


def save_entry(name: str, key: str, value: str) -> None:
    """Save one entry of a setting that is a mapping."""

    def change(stored: Any) -> None:
        stored[name] = (stored.get(name) or {}) | {key: value}

    edit_yaml(settings_path(), Settings, change)


def save_for_root(name: str, root: Root, text: str) -> None:
    """Save this root's value of a setting that is given for each root's folder."""

    known = (each for each in getattr(read_settings(), name) if _is_folder_of(root, each))
    save_entry(name, next(known, str(root.config_path.parent)), text)
