"""What a picker offers, and which of it matches the typed text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from guildboard.core.text import fold

T = TypeVar("T")


@dataclass(frozen=True)
class Option(Generic[T]):
    label: str
    value: T
    note: str = ""
    key: str = ""
    refusal: str | None = None
    """Why it cannot be chosen."""


def matching(options: Iterable[Option[T]], text: str) -> list[Option[T]]:
    """Those with every word in their label come before those that need their note too."""
    words = fold(text).split()
    found = [each for each in options if all(word in fold(f"{each.label} {each.note}") for word in words)]
    return sorted(found, key=lambda each: not all(word in fold(each.label) for word in words))
