"""A line of code as spans: its syntax in colour, and the words that changed marked."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import accumulate, groupby
from pathlib import PurePosixPath

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

from guildboard.core.base.doc import Role, Span
from guildboard.core.base.text import places_of
from guildboard.core.git.diff import DiffFile

_LONGEST = 500
"""A longer line is left plain, since some lexers and the comparison of words are slow on it."""
_IN_A_COMMENT = re.compile(r"\s*/\*(?!.*\*/)|\s+\*(?: |/$|$)")
"""Each line is coloured by itself, so a lexer cannot know that a block comment goes on."""
_ROLES: dict[Role, Sequence[tuple[str, ...]]] = {
    "faint": [token.Comment],
    "actor": [token.Keyword],
    "warn": [token.String],
    "link": [token.Number, token.Name.Builtin],
    "accent": [token.Name.Function, token.Name.Class, token.Name.Tag],
}


def lexer_for(path: str) -> Lexer | None:
    """The first of each language is slow, so call it once off the screen's thread."""
    name = PurePosixPath(path)
    return _lexer(f"a{name.suffix}" if name.suffix else name.name)


@lru_cache(maxsize=200)
def _lexer(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


def code_spans(file: DiffFile, index: int, search: str) -> list[Span]:
    line, path = file.lines[index], file.path
    text = line.text
    if len(text) > _LONGEST and not search:
        return [(text, "")]
    lexer = lexer_for(path) if len(text) <= _LONGEST else None
    roles: list[Role] = [""] * len(text)
    for start, kind, part in lexer.get_tokens_unprocessed(f"{text}\n") if lexer else ():
        _paint(roles, start, start + len(part), _role_of(kind))
    if lexer and _IN_A_COMMENT.match(text) and not path.endswith((".md", ".rst", ".txt")):
        _paint(roles, 0, len(text), "faint")
    if other := file.counterparts.get(index):
        for start, end in _changed_words(text, other.text):
            _paint(roles, start, end, "added" if line.sign == "+" else "removed")
    for start, end in places_of([search], text):
        _paint(roles, start, end, "chosen")
    runs = groupby(zip(text, roles, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in run), role) for role, run in runs]


def _paint(roles: list[Role], start: int, end: int, role: Role) -> None:
    roles[start:end] = [role] * len(roles[start:end])


@cache
def _role_of(kind: tuple[str, ...]) -> Role:
    return next((role for role in _ROLES for family in _ROLES[role] if kind[: len(family)] == family), "")


def _changed_words(text: str, other: str) -> Iterator[tuple[int, int]]:
    """None, where the two lines have little in common."""
    if max(len(text), len(other)) > _LONGEST:
        return
    ours, theirs = (re.findall(r"[A-Za-z0-9_]+|\s+|.", each) for each in (text, other))
    matcher, places = SequenceMatcher(None, ours, theirs, autojunk=False), [0, *accumulate(map(len, ours))]
    for how, start, end, _, _ in matcher.get_opcodes() if matcher.ratio() >= 0.4 else ():
        if how != "equal":
            yield places[start], places[end]
