"""py-yaml12, and the two forms that it rejects though guild-cli reads them.

Each is swapped for a stand-in that parses. What the parser makes of the stand-in tells whether it was
syntax or a part of some text, where it is then put back.
"""

import re
from typing import Any

from yaml12 import Yaml, parse_yaml

_SURROGATES = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}(?:\\u[dD][c-fC-F][0-9a-fA-F]{2})?")
_STAND_IN = re.compile("(\\\\?)/\ue002([^\ue003]*)\ue003")
_TAB_AFTER_COLON = re.compile(r":(?=\t+[^\s])")
_PADDING = " \t \t\t   \t  \t\t\t "
"""Blanks that nobody would type."""


def parse_documents(text: str) -> list[Any]:
    """Raises `ValueError` or `TypeError`, as the parser does."""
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
