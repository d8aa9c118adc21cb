"""`guild.config.yaml`: where the stores are, who the hosts are, and the guild's policies."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.base.errors import BadConfigError, UnreadableError
from guildboard.core.base.text import NAME_RULE, is_name, printable
from guildboard.core.kinds import KINDS
from guildboard.core.store.files import DISK, Files
from guildboard.core.store.yaml_load import line_of_key, load

CONFIG_NAME = "guild.config.yaml"
_MOVABLE_STORES = [kind.directory for kind in KINDS if kind.movable]
_DEFAULT_HOSTS = ("eris", "nao")
_DEFAULT_LENSES = ("devil", "layer", "cognitive", "user")


class Config(NamedTuple):
    content_root: Path
    paths: Mapping[str, Path]
    host_names: tuple[str, ...]
    lenses: tuple[str, ...]
    self_approve: str
    worktree_required_for_parallel: bool
    strict_lenses: bool
    trusted_hooks: bool
    warnings: tuple[str, ...]

    def directory(self, name: str) -> Path:
        return self.paths.get(name) or self.content_root / name

    def relative(self, path: Path) -> str:
        return printable(Path(os.path.relpath(path, self.content_root)).as_posix())


def default_config(home: Path) -> Config:
    return _config({}, home)


def read_config(path: Path, files: Files = DISK) -> Config:
    """Raises `FileNotFoundError`, or `BadConfigError` with the line and the cause."""
    data = b""
    try:
        data = files.read(str(path), follow=True)
        raw = load(data, alone=True)
        if not isinstance(raw, dict | None):
            raise UnreadableError("the top level is not a mapping", 1)
        return _config(raw or {}, path.parent)
    except UnreadableError as error:
        error.line = error.line or line_of_key(data, error.key)
        raise BadConfigError(f"{printable(path)}: {error}") from error


def _config(raw: Mapping[str, Any], home: Path) -> Config:
    warnings: list[str] = []

    def section(key: str, kind: type) -> Any:
        value = raw.get(key)
        if value is None or isinstance(value, kind):
            return value
        warnings.append(f"`{key}` is not a {'list' if kind is list else 'mapping'}; the default applies")
        return None

    def names(key: str) -> tuple[str, ...] | None:
        listed = section(key, list)
        return None if listed is None else tuple(n.strip().lower() for n in listed if isinstance(n, str))

    def word(given: Mapping[str, Any], key: str, words: tuple[str, ...], default: str) -> str:
        value = str(given.get(key) or default)  # guild-cli takes these only as spelled
        if value not in words:
            warnings.append(f"`{key}` is {value}, not one of {', '.join(words)}; {default} applies")
        return value if value in words else default

    def flag(given: Mapping[str, Any], key: str, default: bool = False) -> bool:
        value = given.get(key)
        if not isinstance(value, bool | None):
            warnings.append(f"`{key}` is {value}, not true or false; guild-cli ignores it, and so do we")
        return value if isinstance(value, bool) else default

    content_root = _inside(home, raw.get("content_root") or ".", "content_root")
    mappings = (section(key, dict) or {} for key in ("paths", "features", "gate", "plugins"))
    paths, features, gate, plugins = mappings
    hosts = names("host_names")
    for host in hosts or ():
        if not is_name(host):
            raise UnreadableError(f"the host name `{host}` must be {NAME_RULE}", key="host_names")
    swarm = word(raw, "profile", ("standard", "swarm"), "standard") == "swarm"
    policies = ("allowed", "warn", "forbidden")
    return Config(
        content_root=content_root,
        paths={name: _inside(content_root, paths.get(name) or name, name) for name in _MOVABLE_STORES},
        host_names=_DEFAULT_HOSTS if hosts is None else hosts,
        lenses=names("lenses") or _DEFAULT_LENSES,
        self_approve=word(features, "self_approve", policies, "forbidden" if swarm else "warn"),
        worktree_required_for_parallel=flag(features, "worktree_required_for_parallel", swarm),
        strict_lenses=flag(gate, "strict_lenses"),
        trusted_hooks=flag(plugins, "trusted") and bool(plugins.get("hooks")),
        warnings=tuple(warnings),
    )


def _inside(base: Path, value: object, key: str) -> Path:
    """Containment is lexical, as in guild-cli."""
    if not isinstance(value, str) or "\0" in value:
        raise UnreadableError(f"`{key}` is not a path", key=key)
    path = Path(os.path.normpath(base / value))
    if not path.is_relative_to(base):
        raise UnreadableError(f"`{key}` leads outside {printable(base)}", key=key)
    return path
