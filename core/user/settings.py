"""`settings.yaml` in the user's config folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from guildboard.core.folders import FOLDERS
from guildboard.core.user.files import edit_yaml, read_yaml


@dataclass(frozen=True)
class Settings:
    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}

    theme: str = "dark"
    stale_window: int = 300
    """Seconds after which a read is stale."""
    notify: Literal["off", "bell", "terminal", False] = "off"
    undo_seconds: float = 5
    """How long a final action waits before it is written."""
    keys: dict[str, str | list[str]] = field(default_factory=dict)
    filters: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.stale_window < 2:
            raise ValueError("`stale_window` must be 2 seconds or more")
        if not 0 <= self.undo_seconds <= 3600:
            raise ValueError("`undo_seconds` must be from 0 to 3600")


def settings_path() -> Path:
    return FOLDERS.user_config_path / "settings.yaml"


def read_settings() -> Settings:
    try:
        return read_yaml(settings_path(), Settings)
    except FileNotFoundError:
        return Settings()


def save_theme(name: str) -> None:
    edit_yaml(settings_path(), Settings, lambda stored: stored.update(theme=name))


def save_filter(name: str, query: str) -> None:
    def change(stored: Any) -> None:
        stored["filters"] = stored.get("filters") or {}
        stored["filters"][name] = query

    edit_yaml(settings_path(), Settings, change)
