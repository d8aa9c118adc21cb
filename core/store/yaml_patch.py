"""Change a YAML file's value while leaving every other line as it is.

In block YAML the n-th line that starts at a mapping's column is its n-th key, and likewise for a list's
dashes. So the parsed value tells which lines are whose, and only those that differ are emitted again.
A part in flow style is changed in place. The result is parsed before it is trusted.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any

from guildboard.core.base.errors import RefusedError, UnreadableError
from guildboard.core.store.files import MAX_BYTES
from guildboard.core.store.yaml_emit import emit
from guildboard.core.store.yaml_flow import UnpatchableError, patch_flow, same, successors
from guildboard.core.store.yaml_load import load, parse_documents

Lines = list[str]
"""Each with its line end."""

_BOM = "\ufeff"
_BLANKS = " \t\r\n"
"""To YAML, U+3000 and U+2028 are text, though Python would strip them."""
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)")
_DASH = re.compile(r" *-(?:\s|$)", re.ASCII)
_DASH_ALONE = re.compile(r" *-(?:[ \t]+[&!]\S*)*(?:[ \t]+#.*)?\s*", re.ASCII)
_HASH = re.compile(r"(?<!\S)#", re.ASCII)
_KEY = re.compile(r""" *(?:"[^"]*"|'[^']*'|[^\s"'#][^#]*?)[ \t]*:(?=\s|$|[\[{])""", re.ASCII)
_KEY_ALONE = re.compile(rf"{_KEY.pattern}(?:[ \t]+[&!]\S*)*(?:[ \t]+#.*)?\s*", re.ASCII)
_FLOW_OR_EXPLICIT = re.compile(r"(?:---)?[ \t]*(?:[&!]\S*[ \t]+)*[\[{?]")
_ALIAS = re.compile(r"(?<![^\s\[{,])\*[^\s,\[\]{}]")
_DOCUMENT_MARK = re.compile(r"(?:%.*|(?:---|\.\.\.)(?:[ \t]+#.*)?)\s*", re.ASCII)
_TAG = re.compile(r"!(?<![^\s\[{,:\ufeff]!)")
_MARK = re.compile(r"\\ue000([0-9]+)\\ue001")


def render(value: dict[str, Any]) -> bytes:
    """A new file."""
    return patch(b"", None, value)


def patch(data: bytes, old: Any, new: dict[str, Any]) -> bytes:
    """`data`, whose value is `old`, with the value `new`. Unchanged list items must be the same objects."""
    text = data.decode()
    bom = _BOM if text.startswith(_BOM) else ""
    newline = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    unfinished = bool(text) and not text.endswith(("\n", "\r"))
    lines = _LINE.findall(text.removeprefix(bom) + (newline if unfinished else ""))
    for patcher in (_Patcher(newline), _Patcher(newline, careful=True)):
        with suppress(UnpatchableError, UnreadableError):
            patched = bom + "".join(patcher.document(lines, old, new))
            result = (patched.removesuffix(newline) if unfinished else patched).encode()
            if len(result) > MAX_BYTES:
                raise RefusedError("the file would grow past the limit of 16 MiB")
            if same(load(result), new) and _tags(patched) >= _tags(text):
                return result
    advice = "so it cannot be changed without altering something else; edit it by hand"
    raise RefusedError(f"{_obstacle(text)}, {advice}")


def _obstacle(text: str) -> str:
    if "&" in text and _ALIAS.search(text):
        return "the file shares a value through an anchor"
    return "the file has a tag on that value" if _tags(text) else "the file has an unusual layout"


def _keeps_something(old: Any, new: Any) -> bool:
    """Then `new` must not be written out afresh, which would respell what it keeps of `old`."""
    return type(old) is type(new) and isinstance(old, dict | list) and bool(old) and bool(new)


def _in_flow(lines: Lines, start: int, old: Any, new: Any) -> Lines:
    return _LINE.findall(patch_flow("".join(lines), start, old, new))


def _tags(text: str) -> int:
    """`load` drops them, so they are not in the value that is compared."""
    return repr(parse_documents(text.removeprefix(_BOM))).count(", tag=") if _TAG.search(text) else 0


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_filler(line: str) -> bool:
    return line.lstrip(" \t")[0] in "#\r\n"


@dataclass(frozen=True)
class _Patcher:
    newline: str
    careful: bool = False
    """Quote all text, and leave blank lines with what precedes them: a `|+` scalar owns them."""

    def document(self, lines: Lines, old: Any, new: dict[str, Any]) -> Lines:
        content = [n for n, it in enumerate(lines) if not (_is_filler(it) or _DOCUMENT_MARK.fullmatch(it))]
        if not content:
            return [*lines, *self._emit(new, 0)]
        start = content[0]
        end = next((n for n in range(content[-1] + 1, len(lines)) if lines[n].startswith("...")), len(lines))
        body = lines[start:end]
        if not _keeps_something(old, new):
            body = self._replace(body, self._emit(new, 0))
        else:
            try:
                body = self._mapping(body, old, new)
            except UnpatchableError:
                body = _in_flow(body, len("---") if body[0].startswith("---") else 0, old, new)
        return [*lines[:start], *body, *lines[end:]]

    def _emit(self, value: Any, column: int) -> Lines:
        lines = emit(value, blocks=not self.careful)
        return [(line and " " * column + line) + self.newline for line in lines]

    def _split(self, lines: Lines, size: int, *, dashes: bool) -> tuple[int, Lines, list[Lines], Lines]:
        """The column, the filler before, the lines of each of `size` members, and the filler after."""
        first = next((line for line in lines if not _is_filler(line)), None)
        if first is None or _FLOW_OR_EXPLICIT.match(first):
            raise UnpatchableError
        column = _indent(first)
        margin = " " * column
        starts = [
            n
            for n, line in enumerate(lines)
            if line.startswith(margin)
            and line[column : column + 1] not in " \t#\r\n]}"
            and bool(_DASH.match(line)) == dashes
        ]
        if len(starts) != size or not starts:
            raise UnpatchableError
        end = len(lines)
        while self._trails(lines[end - 1], column):
            end -= 1
        return column, lines[: starts[0]], [lines[a:b] for a, b in pairwise([*starts, end])], lines[end:]

    def _trails(self, line: str, column: int) -> bool:
        """A deeper `#` line may be the end of a block scalar."""
        return _is_filler(line) and (_indent(line) <= column if line.strip(_BLANKS) else not self.careful)

    def _mapping(self, lines: Lines, old: dict[Any, Any], new: dict[Any, Any]) -> Lines:
        column, before, members, after = self._split(lines, len(old), dashes=False)
        place = dict(zip(old, members, strict=True))
        result, pending = list(before), list(old)
        for key, value in new.items():
            if key not in old:
                result += self._emit({key: value}, column)
                continue
            if key not in pending:
                raise UnpatchableError
            while (dropped := pending.pop(0)) != key:
                result += self._replace(place[dropped], [])
            result += place[key] if same(old[key], value) else self._entry(place[key], key, old[key], value)
        for dropped in pending:
            result += self._replace(place[dropped], [])
        return result + after

    def _entry(self, lines: Lines, key: Any, old: Any, new: Any) -> Lines:
        if not _keeps_something(old, new):
            return self._replace(lines, self._emit({key: new}, _indent(lines[0])))
        with suppress(UnpatchableError):
            if _KEY_ALONE.fullmatch(lines[0]):
                return [lines[0], *self._collection(lines[1:], old, new)]
        found = _KEY.match(lines[0])
        return _in_flow(lines, found.end() if found else 0, old, new)

    def _collection(self, lines: Lines, old: Any, new: Any) -> Lines:
        return self._mapping(lines, old, new) if isinstance(old, dict) else self._list(lines, old, new)

    def _list(self, lines: Lines, old: list[Any], new: list[Any]) -> Lines:
        column, before, members, after = self._split(lines, len(old), dashes=True)
        result, kept = list(before), 0
        for member, was, place in zip(members, old, successors(old, new), strict=True):
            if place is None:
                result += self._replace(member, [])
            else:
                result += member if same(was, new[place]) else self._item(member, column, was, new[place])
                kept += 1
        return result + (self._emit(new[kept:], column) if new[kept:] else []) + after

    def _item(self, lines: Lines, column: int, old: Any, new: Any) -> Lines:
        if not _keeps_something(old, new):
            return self._replace(lines, self._emit([new], column))
        if _DASH_ALONE.fullmatch(lines[0]):
            with suppress(UnpatchableError):
                return [lines[0], *self._collection(lines[1:], old, new)]
        undashed = f"{lines[0][:column]} {lines[0][column + 1 :]}"
        try:
            patched = self._collection([undashed, *lines[1:]], old, new)
        except UnpatchableError:
            return _in_flow(lines, column + 1, old, new)
        return [f"{patched[0][:column]}-{patched[0][column + 1 :]}", *patched[1:]]

    def _replace(self, old: Lines, new: Lines) -> Lines:
        """`new` in place of `old`, keeping the comments and the closing blank lines of `old`."""
        comments = _comments(old)
        end = len(old)
        while end > 1 and (
            not old[end - 1].strip(_BLANKS)
            or comments.get(end - 1, "").strip(_BLANKS) == old[end - 1].strip(_BLANKS)
        ):
            end -= 1
        margin = " " * _indent(old[0])
        if new and 0 in comments:
            new = [new[0].rstrip("\r\n") + comments.pop(0) + self.newline, *new[1:]]
        hoisted = [margin + each.lstrip(_BLANKS) + self.newline for n, each in comments.items() if n < end]
        return [*hoisted, *new, *old[end:]]


def _comments(lines: Lines) -> dict[int, str]:
    """Each line's comment, with the blanks before it. A `#` is text if a mark put after it gets parsed."""
    numbers = count()
    marked = _HASH.sub(lambda _: f"#\ue000{next(numbers)}\ue001", "".join(lines))
    if not next(numbers):
        return {}
    try:
        # The aliases are defused, since their anchors may lie outside these lines.
        in_text = {int(number) for number in _MARK.findall(repr(parse_documents(marked.replace("*", "x"))))}
    except (ValueError, TypeError):
        in_text = set()
    comments: dict[int, str] = {}
    hashes = ((n, found.start()) for n, line in enumerate(lines) for found in _HASH.finditer(line))
    for number, (n, offset) in enumerate(hashes):
        if number not in in_text:
            comments.setdefault(n, lines[n][len(lines[n][:offset].rstrip(" \t")) :].rstrip("\r\n"))
    return comments
