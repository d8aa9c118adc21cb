"""The screen in front of the YAML parser, which crashes on deep nesting and on alias bombs.

Byte searches clear nearly every file. The rare suspect is measured on ruamel's event stream, which
neither recurses nor expands.
"""

import re
from itertools import islice

from guildboard.core.base.errors import UnreadableError
from guildboard.core.store.files import MAX_BYTES

MAX_DEPTH = 64
MAX_VALUES = 750_000
"""The parser needs up to 600 bytes for each value, so size alone does not bound its memory."""
MAX_EVENTS = 20_000
"""About half a second of ruamel."""
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

_TOO_LARGE = "its aliases expand past the limit of 16 MiB"
# Each block level starts further right, after blanks and indicators alone. The parser caps flow levels.
_INDICATORS_AS_BLANKS = bytes.maketrans(b"\t?:-", b"    ")
_FAR_RIGHT = b" " * 200
_LINE_STARTS_FAR_RIGHT = re.compile(r"[\r\n][ \t?:-]{200}")
# Inside brackets the parser opens a mapping at each colon that has no key, and does not cap those.
_MAYBE_KEYLESS = re.compile(r":(?:[ \t\r\n]+(?=[:#&!?])|(?=:[\s,\[\]{}]))")
_MOST_KEYLESS = 200
# Names may overlap, as in `"&":&a`. Their starts are enough to pair them.
_ANCHOR = re.compile(r"&(?=([^ \t\r\n,\[\]{}\ufeff]{1,8}))")
_ALIAS = re.compile(r"\*(?=([^ \t\r\n,\[\]{}\ufeff]{1,8}))")
_RUAMEL_REJECTS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NODE_BYTES = MAX_BYTES // MAX_VALUES


def screen(data: bytes, text: str) -> bool:
    """Raise `UnreadableError` unless `text` is safe to parse. Returns whether it may hold aliases."""
    if len(data) > MAX_VALUES and _most_values(data) > MAX_VALUES:
        raise UnreadableError(f"holds more than the limit of {MAX_VALUES:,} values")
    aliases = 0
    if "*" in text and "&" in text:
        anchors = {found[1] for found in islice(_ANCHOR.finditer(text), MAX_EVENTS)}
        paired = (found for found in _ALIAS.finditer(text) if found[1] in anchors)
        aliases = 4 if text.count("&") > MAX_EVENTS else len(list(islice(paired, 4)))
    # One alias can at most double what came before it.
    may_explode = aliases > 3 or (aliases and len(data) << aliases > MAX_VALUES)
    far_right = _FAR_RIGHT in data.translate(_INDICATORS_AS_BLANKS)
    has_many_colons = "[" in text and text.count(":") > _MOST_KEYLESS
    keyless = has_many_colons and any(islice(_MAYBE_KEYLESS.finditer(text), _MOST_KEYLESS, None))
    if may_explode or keyless or (far_right and _LINE_STARTS_FAR_RIGHT.search(f"\n{text}")):
        _measure(text)
    return aliases > 0


def _most_values(data: bytes) -> int:
    marks = (b",", b"[", b"{", b"? ", b"?\n", b"?\r", b": ", b":\n", b":\r", b'":', b"- ", b"-\n", b"-\r")
    spaced = data.replace(b"\t", b" ")
    return sum(spaced.count(mark) for mark in marks)


def _measure(text: str) -> None:
    from ruamel.yaml import YAML, events
    from ruamel.yaml.error import YAMLError

    # Only the shape matters here, so what ruamel is stricter about is blanked out.
    beginning = text[: MAX_EVENTS * 25].replace("\t", " ")
    shape = _RUAMEL_REJECTS.sub(lambda found: f"x{ord(found[0])}x", beginning)
    cut_short = len(text) > len(beginning)
    anchored: dict[str, tuple[int, int]] = {}  # anchor: expanded size, height
    inside: list[tuple[str | None, int, list[int]]] = []  # anchor, size at its start, [height so far]
    size = 0
    try:
        for event in islice(YAML(typ="safe", pure=True).parse(shape), MAX_EVENTS):
            height = 0
            if isinstance(event, events.StreamEndEvent) and not cut_short:
                return
            if isinstance(event, events.CollectionStartEvent):
                inside.append((event.anchor, size, [0]))
                size += _NODE_BYTES
            elif isinstance(event, events.CollectionEndEvent):
                anchor, start, [below] = inside.pop()
                height = below + 1
                anchored[anchor or ""] = (size - start, height)
            elif isinstance(event, events.AliasEvent):
                expanded, height = anchored.get(event.anchor, (0, 0))
                size += expanded
            elif isinstance(event, events.ScalarEvent):
                anchored[event.anchor or ""] = (_NODE_BYTES + len(event.value), 0)
                size += _NODE_BYTES + len(event.value)
            if inside:
                inside[-1][2][0] = max(inside[-1][2][0], height)
            if len(inside) + height > MAX_DEPTH or size > MAX_BYTES:
                is_deep = len(inside) + height > MAX_DEPTH
                raise UnreadableError(TOO_DEEP if is_deep else _TOO_LARGE, event.start_mark.line + 1)
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:  # all are ruamel's ways to say no
        if not cut_short:
            mark = getattr(error, "problem_mark", None)
            problem = getattr(error, "problem", None) or "it cannot be scanned"
            raise UnreadableError(f"bad YAML: {problem}", mark.line + 1 if mark else None) from None
    raise UnreadableError("has many aliases or may be nested very deep, and is too large to check safely")
