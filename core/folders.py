"""Where guildboard keeps its own files."""

import hashlib

from platformdirs import PlatformDirs

FOLDERS = PlatformDirs("guildboard", appauthor=False)


def name_for(*parts: object) -> str:
    """A file name that stands for a root, an actor and the like."""
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:32]
