"""Keeping other people's text harmless, and comparing it."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, filterfalse
from typing import Any

Json = dict[str, Any]

_BARS = "▁▂▃▄▅▆▇█"
_EIGHTHS = " ▏▎▍▌▋▊▉"
NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_RESERVED = ("system", "root", "admin", "sudo", "null", "undefined", "constructor", "prototype", "__proto__")
NAME_RULE = "a letter, then up to 31 letters, digits, `_` or `-`, and not a reserved word such as `root`"

_SPACES = "".join(map(chr, range(0x2000, 0x200B)))
_JS_WHITESPACE = f"\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff{_SPACES}"
# Controls, marks with no width, line separators, surrogates and non-characters: all can move or hide text.
_BEYOND_C0 = (
    r"\x7f-\x9f\xad\u034f\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    r"\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff"
)
INVISIBLE = re.compile(rf"[\x00-\x1f{_BEYOND_C0}]")
# It ends before closing punctuation, and takes a bracket only with its partner.
_IN_URL = r"[\w\-.~:/?#@!$&*+,;=%]"
_BRACKETED = rf"\({_IN_URL}{{0,200}}\)"
URL = re.compile(rf"https?://(?:{_IN_URL}|{_BRACKETED}){{0,2000}}(?:[\w/#=%&~+\-]|{_BRACKETED})", re.ASCII)
COLOUR_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B")
TAB_SIZE = 4
_MAY_HAVE_ACCENTS = re.compile("[\xe0-\u03ff\u1e00-\u1fff]")
_ACCENTS = re.compile("(?<=[a-z\u03b1-\u03c9])[\u0300-\u036f]+")
_PLAIN_LETTERS = str.maketrans("\u0131\xf8\u0142\u0111", "iold")
_WITH_ITS_MARKS = re.compile("(?s).[\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f]*")
_UNESCAPED_BY_JSON = re.compile(f"[{_BEYOND_C0}]")


def trim(text: str) -> str:
    """JavaScript's `trim`, which guild-cli applies. Unlike `str.strip`, it keeps U+0085."""
    return text.strip(_JS_WHITESPACE)


def is_name(text: str) -> bool:
    """Whether `text` follows guild-cli's rule for an actor's name."""
    return NAME.fullmatch(text) is not None and text not in _RESERVED


def as_name(text: str) -> str:
    """`Alice ` is `alice`. Text that cannot be a name is only trimmed."""
    lowered = text.strip().lower()
    return lowered if is_name(lowered) else text.strip()


def literal(text: str) -> str:
    """One line that a terminal will show and not obey."""
    return INVISIBLE.sub(lambda found: ascii(found[0])[1:-1], text)


def literal_lines(text: str) -> str:
    return "\n".join(map(literal, text.split("\n")))


def split_at_urls(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a text, each with whether it is a URL."""
    return zip(re.split(f"({URL.pattern})", text, flags=re.ASCII), cycle((False, True)), strict=False)


def without_colours(output: str) -> str:
    """A program's output as text: of a line that it wrote over, the last state."""
    plain = COLOUR_CODE.sub("", output).replace("\r\n", "\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in plain.split("\n"))


def json_text(value: object, indent: int | None = 2) -> str:
    """JSON in which Japanese stays readable, and nothing is left for a terminal to obey."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNESCAPED_BY_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def headline(text: str, limit: int = 400) -> str:
    """The start of `text` on one line, for a row."""
    start = text[:limit].replace("\n", " ").strip()
    return f"{start}…" if len(text) > limit else start


def gist(text: str, limit: int = 120) -> str:
    """The one line that says most: the first, or the last of a traceback."""
    lines = [line.strip() for line in text.split("\n") if line.strip()] or [""]
    return headline(lines[-1] if lines[0].startswith("Traceback") else lines[0], limit)


def fold(text: str) -> str:
    """A form in which case, width and the accents of Latin and Greek letters do not matter."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    if _MAY_HAVE_ACCENTS.search(folded):
        bare = _ACCENTS.sub("", unicodedata.normalize("NFD", folded).translate(_PLAIN_LETTERS))
        return unicodedata.normalize("NFC", bare)
    return folded


def places_of(words: Sequence[str], text: str) -> list[tuple[int, int]]:
    """The start and end in `text` of each hit of these folded words."""
    pattern = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    if not (pattern and re.search(pattern, fold(text))):
        return []
    # Folding can change a text's length, so each folded character remembers where it came from.
    clusters = [(each.span(), fold(each[0])) for each in _WITH_ITS_MARKS.finditer(text)]
    origins = [span for span, piece in clusters for _ in piece]
    hits = re.finditer(pattern, "".join(piece for _, piece in clusters))
    return [(origins[hit.start()][0], origins[hit.end() - 1][1]) for hit in hits]


def searchable(*texts: str) -> str:
    """Folded, a line each, with a character for each UTF-8 byte: one Japanese word would double a `str`."""
    lines = list(map(str.lower, filter(str.isascii, texts)))  # ten times as quick as folding
    if others := "\n".join(filterfalse(str.isascii, texts)):
        lines.append(fold(others).encode(errors="replace").decode("latin-1"))
    return "\n".join(lines)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def key_path(place: Iterable[str | int]) -> str:
    """A place in a YAML value, as in `reviews[0].verdict`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).removeprefix(".")


def dotted(parts: Iterable[str | None]) -> str:
    return " · ".join(part for part in parts if part)


def listed(names: Sequence[str], most: int = 3) -> str:
    """The first of them, and how many more there are."""
    shown = ", ".join(name.encode(errors="backslashreplace").decode() for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def printable(name: str | os.PathLike[str]) -> str:
    """A file name that can be encoded, whatever bytes it has."""
    return os.fsencode(name).decode(errors="backslashreplace")


def bars(sizes: Sequence[int]) -> str:
    """One character for each size, scaled to the largest."""
    largest = max(sizes, default=0)
    return "".join(_BARS[(size * len(_BARS) - 1) // largest] if size else "·" for size in sizes)


def beam(size: float, largest: float, width: int) -> str:
    """A bar that lies on its side, in eighths of a cell. Only nothing is drawn as nothing."""
    eighths = max(1, round(size / largest * width * 8)) if size else 0
    return "█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()
