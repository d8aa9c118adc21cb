"""Finding the content root and the actor, as guild-cli finds them."""

import os
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from guildboard.core.base.errors import BadConfigError, NoGuildError, NotFoundError, UnreadableError
from guildboard.core.base.text import as_name, printable
from guildboard.core.base.times import stamp
from guildboard.core.kinds import KINDS, MEMBERS
from guildboard.core.store.config import CONFIG_NAME, Config, default_config, read_config
from guildboard.core.store.files import DISK, Files, read_file

_SEARCH_DEPTH = 10
STORE_FOLDERS = frozenset(kind.directory.partition("/")[0] for kind in KINDS)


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
