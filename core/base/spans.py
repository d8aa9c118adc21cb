"""Text with roles instead of colours. A theme gives each role its colour; whoever shows a span escapes it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Role = Literal[
    "",
    "title",
    "heading",
    "faint",
    "actor",
    "link",
    "accent",
    "good",
    "warn",
    "bad",
    "chosen",
    "added",
    "removed",
]
Span = tuple[str, Role]


class Line(NamedTuple):
    spans: tuple[Span, ...]
    indent: int = 0
    hang: int = 0
    """How much further its wrapped remainder is indented."""
    starts_entry: bool = False
    """Whether the keys that jump through a detail stop here."""


def unstyled(spans: Iterable[Span]) -> str:
    return "".join(text for text, _ in spans)


def separated(parts: Iterable[Span], separator: str = " · ") -> list[Span]:
    gap: Span = (separator, "faint")
    return [span for part in parts if part[0] for span in (gap, part)][1:]
