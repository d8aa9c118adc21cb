"""Where guildboard keeps its own files."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import PlatformDirs


class _Folders:
    """`config`, `state`, `cache` and `data`. With no home, each is a place where nothing can be."""

    def __getattr__(self, name: str) -> Path:
        with suppress(RuntimeError):
            return Path(getattr(PlatformDirs("guildboard", appauthor=False), f"user_{name}_path"))
        return Path(os.devnull)


FOLDERS = _Folders()


def name_for(*parts: object) -> str:
    """A file name that stands for a root, an actor and the like."""
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:32]


def make_folder(folder: Path) -> None:
    """Make a folder for the user alone, and likewise any above it that is missing. Raises `OSError`."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def close_old_folders() -> None:
    """Earlier releases left the state and the caches readable by others. An open top folder tells of that."""
    for top in (FOLDERS.state, FOLDERS.cache):
        with suppress(OSError):
            if os.name == "posix" and top.is_dir() and top.stat().st_mode & 0o077:
                for path in (*(each for each in top.rglob("*") if not each.is_symlink()), top):
                    with suppress(FileNotFoundError):
                        path.chmod(0o700 if path.is_dir() else 0o600)
