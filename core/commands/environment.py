"""The values that one of the user's commands gets. They reach it in the environment alone."""

import os
from collections.abc import Mapping
from pathlib import Path

from guildboard.core.base.errors import BadConfigError, GuildboardError
from guildboard.core.store.root import STORE_FOLDERS, Root, find_root


def command_values(root: Root, actor: str | None, facts: Mapping[str, str]) -> dict[str, str]:
    """`facts` are about its record, by the ends of their names."""
    values = {
        "GUILD_ACTOR": actor or "",
        "GUILD_CONFIG": str(root.config_path) if root.config_path.exists() else "",
        "GUILDBOARD_ROOT": str(home_of(root)),
        "GUILDBOARD_STORES": "\n".join(map(str, _stores_with_files(root))),
        "GUILD_WAVE_ID": facts["ID"] if facts.get("KIND") == "request" else "",
        **{f"GUILDBOARD_{name}": text for name, text in facts.items()},
    }
    return {name: _storable(text) for name, text in values.items() if text}


def home_of(root: Root) -> Path:
    """The content root, unless gate would not find the guild's config from there."""
    content_root = root.config.content_root
    is_found = not root.config_path.exists() or guild_found_from(content_root) == root.identity
    return content_root if is_found else root.config_path.parent


def guild_found_from(folder: Path) -> Path | None:
    """The identity of the guild that gate 0.4 would use there, since it ignores `GUILD_CONFIG`."""
    try:
        return find_root(folder).identity
    except BadConfigError:
        return folder
    except GuildboardError:
        return None


def _stores_with_files(root: Root) -> list[Path]:
    stores = sorted(map(root.config.directory, STORE_FOLDERS))
    return [each for each in stores if any(files for _, _, files in os.walk(each))]


def _storable(text: str) -> str:
    """An environment holds neither a NUL nor half a surrogate pair."""
    try:
        return os.fsdecode(os.fsencode(text)).replace("\0", "")
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode().replace("\0", "")
