"""Where guildboard keeps its own files."""

import hashlib
import os
from pathlib import Path

from platformdirs import PlatformDirs


class _Folders:
    """With no home at all, each is a place where nothing can be, so reads miss and writes fail."""

    _platform = PlatformDirs("guildboard", appauthor=False)

    @property
    def config(self) -> Path:
        return self._find("user_config_path")

    @property
    def state(self) -> Path:
        return self._find("user_state_path")

    @property
    def cache(self) -> Path:
        return self._find("user_cache_path")

    def _find(self, name: str) -> Path:
        try:
            return Path(getattr(self._platform, name))
        except RuntimeError:
            return Path(os.devnull)


FOLDERS = _Folders()


def name_for(*parts: object) -> str:
    """A file name that stands for a root, an actor and the like."""
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:32]
