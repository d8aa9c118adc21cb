"""The roots that the user has registered, by name."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from guildboard.core.base.errors import NotFoundError, RefusedError, SettingError, UsageError
from guildboard.core.base.folders import FOLDERS
from guildboard.core.base.text import NAME_RULE, is_name, printable
from guildboard.core.store.root import Root
from guildboard.core.user.files import edit_yaml, read_yaml


@dataclass(frozen=True)
class Registry:
    __pydantic_config__ = {"extra": "forbid"}

    roots: dict[str, Path] = field(default_factory=dict)
    """Where each root's config is, or would be. A root that is gone is never looked for further up."""

    def __post_init__(self) -> None:
        for name, path in self.roots.items():
            if not is_name(name):
                raise SettingError(("roots", name), f"a name must be {NAME_RULE}")
            if not path.is_absolute() or "\0" in str(path):
                raise SettingError(("roots", name), "must be the absolute path of a guild.config.yaml")


def registry_path() -> Path:
    return FOLDERS.config / "roots.yaml"


def read_registry() -> Registry:
    """Raises `FileNotFoundError` or `BadConfigError`."""
    return read_yaml(registry_path(), Registry)


def add_root(name: str, root: Root) -> None:
    path = str(root.config_path)
    if not is_name(name):
        raise UsageError(f"a root's name must be {NAME_RULE}")
    if printable(path) != path:
        raise RefusedError(f"{printable(path)} is not UTF-8, so the registry cannot hold it")

    def change(stored: Any) -> None:
        roots = stored["roots"] = stored.get("roots") or {}
        if roots.get(name, path) != path:
            raise RefusedError(f"{name} already names {roots[name]}; remove it first")
        roots[name] = path

    edit_yaml(registry_path(), Registry, change)


def remove_root(name: str) -> None:
    def change(stored: Any) -> None:
        if (stored.get("roots") or {}).pop(name, None) is None:
            raise NotFoundError(f"no root is registered as {name}")

    edit_yaml(registry_path(), Registry, change)
