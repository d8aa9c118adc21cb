"""Markdown in which other people's text stays text."""

import re
from collections.abc import Iterable, Sequence

from guildboard.core.base.doc import Line, unstyled
from guildboard.core.base.text import TAB_SIZE, literal, split_at_urls

_ACTIVE = re.compile(r"[\\`*\[\]|~$<>]|(?<![^\W_])_|_(?![^\W_])|&(?=[#\w]+;)")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_BLOCK_START = re.compile(r"^([0-9]*)([#+=-]|(?<=[0-9])[.)])")


def escape(text: str) -> str:
    """A URL becomes an autolink, in which nothing needs escaping and a backslash would break it."""
    return "".join(f"<{part}>" if is_url else _escaped(part) for part, is_url in split_at_urls(text))


def _escaped(text: str) -> str:
    return _ACTIVE.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), literal(text))


def inline(text: str) -> str:
    """For the start of a list item, where text could begin a block."""
    return _BLOCK_START.sub(_defused, escape(text.strip()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    body = (" | ".join("" if cell is None else escape(str(cell)) for cell in row) for row in rows)
    return ["", f"| {' | '.join(header)} |", "|" + "---|" * len(header), *(f"| {row} |" for row in body)]


def paragraphs(lines: Iterable[Line]) -> list[str]:
    """Line breaks and indentation are kept, without ever starting a list, a heading or a code block."""
    result = [""]
    for line in lines:
        text = escape(unstyled(line.spans).expandtabs(TAB_SIZE))
        if line.spans and line.spans[0][1] == "heading":
            result += [f"## {text}", ""]
        elif stripped := text.strip(" "):
            margin = "\xa0" * (line.indent + len(text) - len(text.lstrip(" ")))
            result.append(margin + (stripped if margin else _BLOCK_START.sub(_defused, stripped)) + "  ")
        else:
            result.append("")
    return result


def _defused(found: re.Match[str]) -> str:
    return found[0] if found[1] and found[2] not in ".)" else f"{found[1]}\\{found[2]}"
