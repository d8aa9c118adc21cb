"""Bytes to a value, as guild-cli reads them: YAML 1.2 core, one document, no duplicate keys."""

import re
from itertools import chain
from typing import Any

from yaml12 import Yaml, parse_yaml

from guildboard.core.base.errors import UnreadableError
from guildboard.core.store.yaml_limits import MAX_DEPTH, TOO_DEEP, screen

_POSITION = re.compile(r"(?:YAML parse error: )?(.*?)(?: at byte \d+ line (\d+) column \d+)?", re.DOTALL)
_CONFLICT_MARKER = re.compile(r"^(?:<{7,}|>{7,})(?: |\r?$)", re.MULTILINE)
_TYPOGRAPHIC_COLON = re.compile(r"^[ -]{0,16}[a-z_]{1,32}(?::[\xa0\u3000]|\uff1a)", re.MULTILINE)
_ESCAPED_COLON = re.compile(rb"\\(?:x|u00|U000000)3[aA]")
_KEY_END = re.compile(r"""(?<=[^\s"':,\\\[\]{}?-])(?=["'][ \t]*:|[ \t]*:(?:[\s,\[\]{}]|$))""")
_MARKED = re.compile("\ue000([0-9]+)\ue001")
_AS_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_SHAPE = bytes(set(range(256)) - set(b'[]{}"'))

_SURROGATES = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}(?:\\u[dD][c-fC-F][0-9a-fA-F]{2})?")
_STAND_IN = re.compile("(\\\\?)/\ue002([^\ue003]*)\ue003")
_TAB_AFTER_COLON = re.compile(r":(?=\t+[^\s])")
_PADDING = " \t \t\t   \t  \t\t\t "
"""Blanks that nobody would type."""


def load(data: bytes, *, alone: bool = False) -> Any:
    """The one document in `data`, or None if there is none. Raises `UnreadableError`.

    For a file that is read `alone`, such as a config, the slow checks cost less than importing the quick one.
    """
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        cause = f"is not UTF-8 (byte 0x{error.object[error.start]:02x}); save it as UTF-8"
        raise UnreadableError(cause, data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise UnreadableError("holds a NUL byte: it is binary or not UTF-8", _line(text, text.index("\0")))
    if "<<<<<<<" in text and (marker := _CONFLICT_MARKER.search(text)):
        raise UnreadableError("holds git conflict markers; finish the merge", _line(text, marker.start()))
    has_aliases = screen(data, text)
    try:
        documents = parse_documents(text)
    except TypeError:
        raise UnreadableError("bad YAML: a tagged list or mapping is used as a key") from None
    except ValueError as error:
        if typed := _TYPOGRAPHIC_COLON.search(text):
            cause = "bad YAML: a key needs a plain colon and a plain space, not a no-break or full-width one"
            raise UnreadableError(cause, _line(text, typed.start())) from None
        found = _POSITION.fullmatch(str(error))
        assert found
        cause = TOO_DEEP if "recursion limit" in found[1] else f"bad YAML: {found[1]}"
        raise UnreadableError(cause, int(found[2]) if found[2] else None) from None
    if len(documents) > 1:
        raise UnreadableError("holds more than one YAML document; remove the extra `---`")
    if not documents:
        return None
    if alone or has_aliases or not _plainly_sound(documents[0], data):
        _check_depth(documents[0])
        _check_keys(text)
        return _untagged(documents[0]) if "!" in text else documents[0]
    return documents[0]


def _untagged(value: Any) -> Any:
    """guild-cli ignores a tag that it does not know."""
    value = value.value if type(value) is Yaml else value
    if type(value) is dict:
        return {key: _untagged(item) for key, item in value.items()}
    return [_untagged(item) for item in value] if type(value) is list else value


def line_of_key(data: bytes, key: str | None) -> int | None:
    """Where a key that has a bad value is, for a message."""
    found = key and re.search(rb"""(?m)^[ \t]*["']?%s["']?[ \t]*:""" % re.escape(key.encode()), data)
    return data.count(b"\n", 0, found.start()) + 1 if found else None


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _plainly_sound(value: Any, data: bytes) -> bool:
    """True proves that no key was dropped and the nesting is shallow; False proves nothing.

    The parser silently keeps the last of two equal keys. The loser takes a colon with it, so a value
    that still has every colon of its text has lost nothing.
    """
    import pydantic_core

    try:
        dumped = pydantic_core.to_json(value)
    except pydantic_core.PydanticSerializationError:
        return False
    return (
        dumped.count(b":") == data.count(b":")
        and b":null" not in dumped  # `{a}` is a key without a colon
        and not (b"\\" in data and _ESCAPED_COLON.search(data))
        and _is_shallow(dumped)
    )


def _is_shallow(dumped: bytes) -> bool:
    shape = dumped.translate(_AS_SQUARE, _NOT_SHAPE)
    if shape.count(b"[") <= MAX_DEPTH:
        return True
    shape = dumped.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_AS_SQUARE, _NOT_SHAPE)
    shape = b"".join(shape.split(b'"')[::2])
    for _ in range(MAX_DEPTH):
        shape = shape.replace(b"[]", b"")
    return not shape


def _collections(values: Any) -> list[Any]:
    bare = (value.value if type(value) is Yaml else value for value in values)
    return [value for value in bare if type(value) in (dict, list)]


def _below(level: list[Any]) -> list[Any]:
    parts = ([*value, *value.values()] if type(value) is dict else value for value in level)
    return _collections(chain.from_iterable(parts))


def _check_depth(value: Any) -> None:
    level = _collections([value])
    for _ in range(MAX_DEPTH):
        level = _below(level)
    if level:
        raise UnreadableError(TOO_DEEP)


def _check_keys(text: str) -> None:
    """Parse again with each key made unique by its offset, so that none is dropped."""
    try:
        level = _collections(parse_documents(_KEY_END.sub(lambda at: f"\ue000{at.start()}\ue001", text)))
    except (ValueError, TypeError):  # a mark landed in a tag or an alias; the file itself did parse
        return
    while level:
        for mapping in (value for value in level if type(value) is dict):
            seen = set()
            for marked in (key for key in mapping if isinstance(key, str)):
                key = _MARKED.sub("", marked)
                if key in seen:
                    offset = _MARKED.search(marked)
                    line = _line(text, int(offset[1])) if offset else None
                    raise UnreadableError(f"the key `{key}` appears twice; keep one", line)
                seen.add(key)
        level = _below(level)


def parse_documents(text: str) -> list[Any]:
    """Raises `ValueError` or `TypeError`, as py-yaml12 does.

    It rejects two forms that guild-cli reads. Each is swapped for a stand-in that parses, and is put back
    where the stand-in turns out to be a part of some text.
    """
    try:
        return list(parse_yaml(text, multi=True))
    except ValueError:
        swapped = _SURROGATES.sub(lambda found: f"\\/\ue002{found[0].replace(chr(92), '')}\ue003", text)
        swapped = _TAB_AFTER_COLON.sub(f":{_PADDING}", swapped)
        if swapped == text or _PADDING in text or "\ue002" in text:
            raise
    return list(_restored(parse_yaml(swapped, multi=True)))


def _restored(value: Any) -> Any:
    if type(value) is str:
        return _STAND_IN.sub(_character, value.replace(f":{_PADDING}", ":"))
    if type(value) is dict:
        return {_restored(key): _restored(item) for key, item in value.items()}
    if type(value) is Yaml:
        return Yaml(_restored(value.value), tag=value.tag)  # type: ignore[call-arg]
    return [_restored(item) for item in value] if type(value) is list else value


def _character(found: re.Match[str]) -> str:
    if found[1]:  # not in double quotes, so it was no escape
        return found[2].replace("u", "\\u")
    return bytes.fromhex(found[2].replace("u", "")).decode("utf-16-be", errors="replace")
