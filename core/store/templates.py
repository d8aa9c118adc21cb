"""The briefs that a new request can name. Only their front matter is read."""

import re
from contextlib import suppress
from typing import NamedTuple

from guildboard.core.base.errors import UnreadableError
from guildboard.core.store.root import Root
from guildboard.core.store.yaml_load import load

_FOLDER = "data/guild/templates/wave-brief"
_PACKAGED = ("single-impl", "parallel-impl", "research-wave", "verification", "compare-and-ratify")
_FILE_NAME = re.compile(r"([a-z][a-z0-9_-]*)\.md")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)


class Template(NamedTuple):
    version: int = 1
    intended_use: str = ""


def templates(root: Root) -> dict[str, Template]:
    """A file shadows the packaged template of its name. One that guild-cli would skip is skipped."""
    found = dict.fromkeys(_PACKAGED, Template())
    folder = root.config.content_root / _FOLDER
    with suppress(FileNotFoundError, UnreadableError):
        for name in filter(None, map(_FILE_NAME.fullmatch, sorted(root.files.list(str(folder))))):
            with suppress(FileNotFoundError, UnreadableError):
                found[name[1]] = _template(root.files.read(str(folder / name[0])))
    return found


def _template(data: bytes) -> Template:
    front = _FRONT_MATTER.match(data)
    value = load(front[1]) if front else None
    if not isinstance(value, dict) or not isinstance(value.get("template_name"), str):
        raise UnreadableError("has no `template_name`")
    version, use = value.get("template_version"), value.get("intended_use")
    usable = type(version) in (int, float) and 1 <= (version or 0) < 2**31
    return Template(int(version or 1) if usable else 1, use.strip() if isinstance(use, str) else "")
