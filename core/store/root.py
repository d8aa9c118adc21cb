"""Finding the content root, its `guild.config.yaml` and the actor, as guild-cli finds them."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.base.errors import BadConfigError, NoGuildError, NotFoundError, UnreadableError
from guildboard.core.base.text import NAME_RULE, as_name, is_name, printable
from guildboard.core.base.times import stamp
from guildboard.core.kinds import KINDS, MEMBERS
from guildboard.core.store.files import DISK, Files, read_file
from guildboard.core.store.yaml_load import line_of_key, load

CONFIG_NAME = "guild.config.yaml"
_MOVABLE_STORES = [kind.directory for kind in KINDS if kind.movable]
_DEFAULT_HOSTS = ("eris", "nao")
_DEFAULT_LENSES = ("devil", "layer", "cognitive", "user")
_SEARCH_DEPTH = 10
STORE_FOLDERS = frozenset(kind.directory.partition("/")[0] for kind in KINDS)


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


class Commit(NamedTuple):
    id: str
    at: datetime
    subject: str
    note: str = ""
    """Says which was taken, where the name that was asked for has two meanings."""

    @property
    def label(self) -> str:
        return f"{self.at.astimezone():%Y-%m-%d %H:%M} ({', '.join(filter(None, [self.id[:7], self.note]))})"

    def as_json(self) -> dict[str, str]:
        note = {"note": self.note} if self.note else {}
        return {"commit": self.id, "at": stamp(self.at), "subject": self.subject, **note}


class Root(NamedTuple):
    config_path: Path
    """Where the config is, or would be."""
    config: Config
    files: Files = DISK
    link: tuple[str, str] | None = None
    """A `--root` that goes through a symlink, and the folder that it led to."""
    as_of: Commit | None = None
    """Set where `files` are those of a commit."""

    @property
    def repointed(self) -> bool:
        return self.link is not None and os.path.realpath(self.link[0]) != self.link[1]

    @property
    def identity(self) -> Path:
        """The one path by which all our own files know this root."""
        return real_config(self.config_path)

    @property
    def name(self) -> str:
        home = self.config_path.parent
        return printable((home.parent if home.name == ".gate-sessions" else home).name or "/")

    @classmethod
    def at(cls, config_path: Path, files: Files = DISK) -> "Root":
        """The root of exactly this config, which need not exist."""
        try:
            return cls(config_path, read_config(config_path, files), files)
        except FileNotFoundError:
            return cls(config_path, default_config(config_path.parent), files)


def real_config(path: Path | str) -> Path:
    """A config's path without symlinks. One that is linked in from elsewhere belongs to the link's folder."""
    folder, target = Path(os.path.realpath(os.path.dirname(path))), Path(os.path.realpath(path))
    return target if target.parent == folder else folder / os.path.basename(path)


def has_stores(folder: Path) -> bool:
    return any(os.path.isdir(folder / name) for name in STORE_FOLDERS)


def find_root(start: str | os.PathLike[str] | None = None) -> Root:
    """Search from `start` (`--root`), or else by `GUILD_CONFIG` and from the working directory."""
    root = _search(start)
    if start is None:
        return root
    given = str(Path(os.path.expanduser(start)).absolute())
    real = os.path.realpath(given)
    return root if real == os.path.normpath(given) else root._replace(link=(given, real))


def _search(start: str | os.PathLike[str] | None) -> Root:
    if start is None and (named := os.environ.get("GUILD_CONFIG")):
        if not os.path.isfile(named):
            raise NotFoundError(f"GUILD_CONFIG names {printable(named)}, which is not a file")
        return Root.at(Path(os.path.abspath(named)))
    folder = _working_directory() if start is None else Path(os.path.realpath(os.path.expanduser(start)))
    if folder is None or not os.path.isdir(folder):
        what = printable(folder or "the working directory")
        raise NotFoundError(f"{what} is not a folder; pass --root DIR")
    own_stores = has_stores(folder)
    for above in _upwards(folder):
        for path in (above / ".gate-sessions" / CONFIG_NAME, above / CONFIG_NAME):
            if os.path.lexists(path):
                root = Root.at(path)
                stands_alone = own_stores and above != folder and root.config.content_root != folder
                return Root.at(folder / CONFIG_NAME) if start is not None and stands_alone else root
    if not own_stores:
        advice = "Pass --root DIR, start one with `guildboard init --member NAME`, or try `guildboard demo`."
        raise NoGuildError(f"no {CONFIG_NAME} and no store in or above {printable(folder)}. {advice}", folder)
    return Root.at(folder / CONFIG_NAME)


def guild_storing(folder: Path) -> Root | None:
    """The guild above `folder` that keeps records in it or around it."""
    for above in folder.parents:
        for path in (above / ".gate-sessions" / CONFIG_NAME, above / CONFIG_NAME):
            if not (os.path.lexists(path) or os.path.isdir(path.with_name(MEMBERS.directory))):
                continue
            try:
                root = Root.at(path)
            except BadConfigError:
                root = Root(path, default_config(path.parent))
            stores = (os.path.realpath(root.config.directory(name)) for name in STORE_FOLDERS)
            if any(map(folder.is_relative_to, stores)):
                return root
    return None


def ambient_actor() -> str | None:
    """`GUILD_ACTOR`, else the nearest `.guild-actor` from the working directory upward."""
    if name := os.environ.get("GUILD_ACTOR", "").strip():
        return as_name(printable(name))
    start = _working_directory()
    for path in (folder / ".guild-actor" for folder in (_upwards(start) if start else ())):
        if not os.path.lexists(path):  # also in a folder that we may not enter
            continue
        try:
            if name := read_file(path, follow=True).decode("utf-8-sig").strip():
                return as_name(name)
        except FileNotFoundError:
            continue
        except (UnreadableError, UnicodeDecodeError) as error:
            raise BadConfigError(f"{printable(path)}: {error}") from error
    return None


def _working_directory() -> Path | None:
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None


def _upwards(folder: Path) -> list[Path]:
    return [folder, *folder.parents][:_SEARCH_DEPTH]
