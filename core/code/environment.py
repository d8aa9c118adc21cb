"""The values that one of the user's commands gets. They reach it in the environment alone."""

import os
from collections.abc import Mapping

from guildboard.core.store.root import Root


def command_values(root: Root, actor: str | None, facts: Mapping[str, str]) -> dict[str, str]:
    """`facts` are about its record, by the ends of their names."""
    values = {
        "GUILD_ACTOR": actor or "",
        "GUILD_CONFIG": str(root.config_path) if root.config_path.exists() else "",
        "GUILD_WAVE_ID": facts["ID"] if facts.get("KIND") == "request" else "",
        **{f"GUILDBOARD_{name}": text for name, text in facts.items()},
    }
    return {name: _storable(text) for name, text in values.items() if text}


def _storable(text: str) -> str:
    """An environment holds neither a NUL nor half a surrogate pair."""
    try:
        return os.fsdecode(os.fsencode(text)).replace("\0", "")
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode().replace("\0", "")
