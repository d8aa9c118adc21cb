"""What the user has typed and not yet got written. It is kept in memory, and saved only after a crash."""

import os
from collections.abc import Iterable
from datetime import datetime

from guildboard.core.folders import FOLDERS
from guildboard.core.store.files import printable
from guildboard.core.store.root import Root
from guildboard.core.text import json_text
from guildboard.core.user.files import FORMAT_VERSION, replace_file

DraftKey = tuple[str, str, tuple[str, ...]]


def draft_key(root: Root, action_id: str, ids: Iterable[str]) -> DraftKey:
    return printable(root.config.content_root), action_id, tuple(ids)


class Drafts(dict[DraftKey, dict[str, str]]):
    def rescue(self, now: datetime) -> str | None:
        """Returns where to find them, or their text if it cannot be saved. None if there are none."""
        drafts = [
            {"root": root, "action": action, "targets": targets, "fields": fields}
            for (root, action, targets), fields in self.items()
            if any(fields.values())
        ]
        if not drafts:
            return None
        text = json_text({"version": FORMAT_VERSION, "drafts": drafts})
        try:
            path = FOLDERS.state / "drafts" / f"{now:%Y%m%d-%H%M%S}-{os.getpid()}.json"
            replace_file(path, text)
        except OSError:
            return f"what you had typed:\n{text}"
        return f"what you had typed is in {printable(path)}"
