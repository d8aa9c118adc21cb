"""Terminals disagree on how wide some characters are."""

import re

_STAND_INS = {".": "·▁▂", "-": "–—─▃▄", "=": "‖━▅▆", "|": "│┃↕▍▎▏", "+": "└├╭╮╯╰┏┓┗┛◆", "#": "■▇█▉▊▋"}
_STAND_INS |= {"*": "•●♥", "o": "○□◇", ">": "→▶▌", "<": "←", "^": "↑", "v": "↓", "~": "…↔", "!": "▲"}
NARROW_SYMBOLS = {ord(symbol): plain for plain, symbols in _STAND_INS.items() for symbol in symbols}
"""For a terminal that gives these symbols two cells, as many Japanese ones do."""

ASK_FOR_WIDTH = "\x1b[2;1H·●─▲\x1b[6n\x1b[2K"
"""On the second line, since a position on the first looks like a function key."""
_POSITION = re.compile(r"\x1b\[2;(\d{1,2})R")
_COLUMN_IF_NARROW = 5

_SYMBOLS = "".join(_STAND_INS.values()) + "»‹›↳↺↻░▸▾✎✓✗"
_ALWAYS_WIDE = "\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fa5\uac00-\ud7a3\uff01-\uff5e"
_UNSURE = re.compile(f"[^ -~{_SYMBOLS}{_ALWAYS_WIDE}]")


def symbols_are_wide(sequence: str) -> bool | None:
    """None unless the sequence is the answer to `ASK_FOR_WIDTH`."""
    found = _POSITION.fullmatch(sequence)
    return int(found[1]) > _COLUMN_IF_NARROW if found else None


def has_unsure_width(text: str) -> bool:
    return not text.isascii() and _UNSURE.search(text) is not None
