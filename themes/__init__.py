"""Colours by role: the bundled themes, and the user's own files beside their settings."""

import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from guildboard.core.base.errors import NotFoundError, SettingError
from guildboard.core.base.folders import FOLDERS
from guildboard.core.base.text import printable
from guildboard.core.store.yaml_load import load
from guildboard.core.user.files import mistake, read_yaml

_BUNDLED = Path(__file__).parent
_COLOUR = re.compile("(#[0-9a-fA-F]{6}|default|(bright_)?(black|red|green|yellow|blue|magenta|cyan|white))?")


@dataclass(frozen=True)
class Colours:
    """A colour that a user's theme leaves out comes from the bundled dark or light one."""

    __pydantic_config__ = {"extra": "forbid"}

    dark: bool = True
    background: str = ""
    surface: str = ""
    selection: str = ""
    border: str = ""
    text: str = ""
    faint: str = ""
    accent: str = ""
    good: str = ""
    warn: str = ""
    bad: str = ""
    actor: str = ""
    link: str = ""

    def __post_init__(self) -> None:
        for role, colour in asdict(self).items():
            if role != "dark" and not _COLOUR.fullmatch(colour):
                raise SettingError(
                    (role,), 'must be a quoted colour such as "#7fa7ff", or a name such as cyan'
                )


def fitting_theme(chosen: str, *, sixteen_colours: bool, light: bool) -> str:
    """The terminal's own colours need other roles on a light background, where its yellow cannot be read."""
    if chosen == "terminal" or (sixteen_colours and not chosen):
        return "terminal-light" if light else "terminal"
    return chosen or ("light" if light else "dark")


def theme_files() -> dict[str, Path]:
    """The user's win over the bundled ones."""
    folders = (_BUNDLED, FOLDERS.config / "themes")
    return {
        printable(path.stem): path
        for folder in filter(os.path.isdir, folders)
        for path in sorted(folder.glob("*.y*ml"))
    }


def read_theme(name: str) -> Colours:
    files = theme_files()
    if name not in files or not files[name].exists():
        raise NotFoundError(f"there is no theme {name}; there are {', '.join(files)}")
    path = files[name]
    if path.parent == _BUNDLED:
        return _bundled(path.stem)
    own = read_yaml(path, Colours)
    # Unquoted, a colour is a YAML comment, and the key would silently keep its default.
    if bare := re.search(rb"(?m)^(\w+): +#[0-9a-fA-F]{6}\b", path.read_bytes()):
        raise mistake(path, SettingError((bare[1].decode(),), "put the colour in quotes"))
    base = _bundled("dark" if own.dark else "light")
    return Colours(**{**asdict(base), **{role: value for role, value in asdict(own).items() if value}})


def _bundled(name: str) -> Colours:
    stored = load((_BUNDLED / f"{name}.yaml").read_bytes(), alone=True)
    return Colours(**{role: value for role, value in stored.items() if role != "version"})
