"""Text as spans with roles, and building a page of such lines."""

import json
import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

_Colour = Literal["", "title", "heading", "faint", "actor", "link", "accent", "good", "warn", "bad"]
_Marking = Literal["chosen", "added", "removed"]
Role = Literal[_Colour, _Marking]
Span = tuple[str, Role]
_LONG_ENTRY = 100
# Bold text has no space just inside its stars, and ends in no "(", so that `**kwargs` stays plain.
_INLINE = re.compile(r"(`[^`]+`|\*\*(?!\s)[^*]+(?<![\s(])\*\*)")
_LIST_MARKER = re.compile(r" {0,12}(?:[-*+]|[0-9]{1,3}[.)]) ")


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


def in_lines(text: str, role: Role = "", hang: int = 0) -> list[Line]:
    """None for no text."""
    return [Line(((line, role),), hang=hang) for line in text.split("\n")] if text else []


class Doc:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._after_long_entry = False

    @property
    def text(self) -> str:
        return "\n".join(" " * line.indent + unstyled(line.spans) for line in self.lines)

    def line(self, *spans: Span | str, indent: int = 0, hang: int = 2, starts_entry: bool = False) -> None:
        with_roles: list[Span] = [(span, "") if isinstance(span, str) else span for span in spans]
        self.lines.append(Line(tuple(with_roles), indent, hang, starts_entry))

    def prose(self, text: str | None, role: Role = "", indent: int = 0) -> None:
        if text:
            lines = text.rstrip("\n").split("\n")
            self.lines += [Line(((line, role),), indent) if role else _styled(line, indent) for line in lines]

    def labelled(self, label: str, text: str | None, role: Role = "", indent: int = 0) -> None:
        """Nothing, if there is no text."""
        if text:
            first, _, rest = text.partition("\n")
            self.line((f"{label} ", "faint"), *([(first, role)] if role else _inline(first)), indent=indent)
            self.prose(rest, role, indent + 2)

    def facts(self, **facts: str | None) -> None:
        """One line of `name value · name value`, without those that have no value."""
        spans: list[Span] = []
        for name, value in facts.items():
            if value:
                label = name.strip("_").replace("_", " ")
                spans += [(f" · {label} " if spans else f"{label} ", "faint"), (value, "")]
        if spans:
            self.line(*spans, hang=0)

    def gap(self) -> None:
        if self.lines and self.lines[-1].spans:
            self.lines.append(Line(()))

    def start_entry(self, text: str | None) -> None:
        """Before each of a run of entries, so that a long one stands apart from its neighbours."""
        long = bool(text and (len(text) > _LONG_ENTRY or "\n" in text.strip()))
        if long or self._after_long_entry:
            self.gap()
        self._after_long_entry = long

    def heading(self, text: str) -> None:
        self.gap()
        self.line((text, "heading"), starts_entry=True)

    def mapping(self, values: dict[str, Any], indent: int = 0) -> None:
        for key, value in values.items():
            text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
            self.labelled(f"{key}:", text, indent=indent)


def _styled(text: str, indent: int) -> Line:
    """Markdown's bold, code and lists, with every character kept: a renderer would drop a `<name>`."""
    if marker := _LIST_MARKER.match(text):
        return Line(((marker[0], "accent"), *_inline(text[marker.end() :])), indent, marker.end())
    return Line(tuple(_inline(text)), indent)


def _inline(text: str) -> list[Span]:
    spans: list[Span] = []
    for number, part in enumerate(_INLINE.split(text)):
        if number % 2 == 0:
            spans.append((part, ""))
        elif part.startswith("`"):
            spans.append((part, "link"))
        else:
            spans += [("**", "faint"), (part[2:-2], "title"), ("**", "faint")]
    return spans
