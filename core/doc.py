"""Building a detail, line by line."""

import json
from typing import Any

from guildboard.core.spans import Line, Role, Span, unstyled


class Doc:
    def __init__(self) -> None:
        self.lines: list[Line] = []

    @property
    def text(self) -> str:
        return "\n".join(" " * line.indent + unstyled(line.spans) for line in self.lines)

    def line(self, *spans: Span | str, indent: int = 0, hang: int = 2, starts_entry: bool = False) -> None:
        self.lines.append(
            Line(
                tuple((span, "") if isinstance(span, str) else span for span in spans),
                indent,
                hang,
                starts_entry,
            )
        )

    def prose(self, text: str | None, role: Role = "", indent: int = 0) -> None:
        if text:
            self.lines += [Line(((line, role),), indent) for line in text.rstrip("\n").split("\n")]

    def labelled(self, label: str, text: str | None, role: Role = "", indent: int = 0) -> None:
        """Nothing, if there is no text."""
        if text:
            first, _, rest = text.partition("\n")
            self.line((f"{label} ", "faint"), (first, role), indent=indent)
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

    def heading(self, text: str) -> None:
        self.gap()
        self.line((text, "heading"), starts_entry=True)

    def mapping(self, values: dict[str, Any], indent: int = 0) -> None:
        for key, value in values.items():
            text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
            self.labelled(f"{key}:", text, indent=indent)
