"""Cuts what a terminal sends into keys, pastes and escape sequences, so that no paste is taken for keys."""

import codecs
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from guildboard.core.base.text import COLOUR_CODE

_PASTE_START = "\x1b[200~"
_PASTE_END = "\x1b[201~"
_SEQUENCE = re.compile(
    r"\x1b(?:\[M...|\[\[[A-E]|\[[0-?]*(?:[ -/]*[@-~]|\$(?![a-z]))|O[0-9;]*[A-Za-z]"
    r"|[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\))",
    re.DOTALL,
)
ASK_FOR_BACKGROUND = "\x1b]11;?\x1b\\"
_BACKGROUND = re.compile(r"\x1b\]11;rgba?:([0-9a-f]{1,4})/([0-9a-f]{1,4})/([0-9a-f]{1,4})", re.IGNORECASE)
_UNFINISHED = re.compile(
    r"\x1b(?:\[M.{0,2}|\[[0-?]*[ -/]*|O[0-9;]*|\]1{0,2}|\]11;[\w:/]{0,30}\x1b?)?", re.DOTALL
)
_KITTY_KEY = re.compile(
    r"\x1b\[(\d{1,7})(?::(\d{0,7}))?(?::(\d{0,7}))?(?:;(\d{0,9})(?::(\d))?)?(?:;([\d:]*))?u"
)
_KITTY_NAMES = {9: "tab", 13: "enter", 27: "escape", 32: "space", 127: "backspace", 57414: "enter"}
_KITTY_FUNCTIONAL = range(57344, 63744)
_KITTY_RELEASE = "3"
_MODIFIERS = {2: "alt", 4: "ctrl", 16: "hyper", 32: "meta", 1: "shift", 8: "super"}
_KNOWN_BITS = 255
"""Those above, and caps lock and num lock, which make no other key of it."""
_MODIFIED_KEY = re.compile(r"\x1b\[\d*;(\d{1,9})(?::\d)?(?:;\d+)?[A-DFHP-S~]")

# With Option as Meta, some terminals put an ESC before the arrow's own sequence.
_ALT_ARROW = re.compile(r"\x1b\x1b[\[O]([A-D])")
_ALT_ARROW_BEGUN = ("\x1b\x1b", "\x1b\x1b[", "\x1b\x1bO")
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
# For a terminal that does not say which key of the Latin layout was pressed.
_LATIN = dict(zip("йцукенгшщзфывапролдячсмить", "qwertyuiopasdfghjklzxcvbnm", strict=True))
_LATIN |= dict.fromkeys("ψבؤㅊแ", "c") | dict.fromkeys("ζזئㅋผ", "z")

_BURST_SECONDS = 0.03
_LINE_SECONDS = 1.0


class Token(NamedTuple):
    form: Literal["character", "chord", "sequence", "paste"]
    text: str
    """For a chord, its name, such as `ctrl+c`."""


class InputDecoder:
    """`feed` takes what was read. After `patience` seconds without more, `flush` settles the rest."""

    def __init__(self) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")(errors="replace").decode
        self._rest = ""
        self._pasted: list[str] | None = None
        self._paste_may_be_over = False
        self._after_escape = False

    @property
    def patience(self) -> float | None:
        if self._pasted is not None:
            return _BURST_SECONDS if self._paste_may_be_over else _LINE_SECONDS
        if self._rest:
            return _BURST_SECONDS if self._rest in ("\x1b", "\x1bO", *_ALT_ARROW_BEGUN) else _LINE_SECONDS
        return None

    def feed(self, data: bytes) -> list[Token]:
        text = self._decode(data)
        if self._pasted is not None:
            # The only way out of a paste that never ends.
            if text == "\x03" and not any(self._pasted):
                return [Token("character", text)]
            self._collect(text)
            return []
        if self._after_escape and text.startswith((_PASTE_START[1:], "]11;")):  # a slow line parted them
            text = f"\x1b{text}"
        self._after_escape = False
        tokens = []
        alone = self._rest in ("\x1b", "\x1b\x1b") and text[:1] not in ("[", "]", "O")
        if alone and not _ALT_ARROW.match(self._rest + text):  # alt+x arrives in one piece
            tokens = self.flush()
        text, self._rest = self._rest + text, ""
        return [*tokens, *self._keys(text)]

    def flush(self) -> list[Token]:
        if self._pasted is not None:
            return self._flush_paste()
        rest, self._rest = self._rest, ""
        if rest == "\x1b]":
            return [Token("chord", "alt+]")]
        self._after_escape = rest in ("\x1b", "\x1b\x1b")
        escapes = len(rest) if self._after_escape else rest.count("\x1b") - 1
        return [Token("chord", "escape")] * escapes

    def _keys(self, text: str) -> Iterator[Token]:
        at = 0
        while at < len(text):
            if text[at] != "\x1b":
                yield Token("character", text[at])
                at += 1
            elif text.startswith(_PASTE_START, at):
                self._pasted = []
                self._collect(text[at + len(_PASTE_START) :])
                return
            elif arrow := _ALT_ARROW.match(text, at):
                yield Token("chord", f"alt+{_ARROWS[arrow[1]]}")
                at = arrow.end()
            elif _UNFINISHED.fullmatch(text, at) or text[at : at + 4] in _ALT_ARROW_BEGUN:
                self._rest = text[at:]
                return
            elif sequence := _SEQUENCE.match(text, at):
                yield from _kitty_key(sequence[0]) if sequence[0][-1] == "u" else _other_key(sequence[0])
                at = sequence.end()
            elif text[at + 1] == "\x1b":
                yield Token("chord", "escape")
                at += 1
            else:
                yield Token("chord", f"alt+{_KITTY_NAMES.get(ord(text[at + 1]), text[at + 1])}")
                at += 2

    def _collect(self, text: str) -> None:
        assert self._pasted is not None
        joint = self._rest + text
        self._paste_may_be_over = self._paste_may_be_over or _PASTE_END in joint
        kept = len(_PASTE_END) - 1  # the marker may be cut anywhere
        self._pasted.append(joint[:-kept])
        self._rest = joint[-kept:]

    def _flush_paste(self) -> list[Token]:
        """A paste may hold the end marker itself, so it lasts to the last one of its burst."""
        text = "".join([*(self._pasted or ()), self._rest])
        if not self._paste_may_be_over:
            marker = next((n for n in range(len(_PASTE_END), 0, -1) if text.endswith(_PASTE_END[:n])), 0)
            self._pasted, self._rest = [], _PASTE_END[:marker]
            return _paste(text[: len(text) - marker])
        pasted, _, typed = text.rpartition(_PASTE_END)
        self._pasted, self._rest, self._paste_may_be_over = None, "", False
        return [*_paste(pasted), *self._keys(typed)]


def is_light(sequence: str) -> bool | None:
    """None unless it is the answer to `ASK_FOR_BACKGROUND`."""
    if not (found := _BACKGROUND.match(sequence)):
        return None
    red, green, blue = (int(part, 16) / int("f" * len(part), 16) for part in found.groups())
    return 0.3 * red + 0.59 * green + 0.11 * blue > 0.5


def _paste(text: str) -> list[Token]:
    return [Token("paste", COLOUR_CODE.sub("", text).replace("\0", ""))] if text else []


def _other_key(sequence: str) -> list[Token]:
    """Textual would take a key with a modifier that it does not know for the bare key."""
    modified = _MODIFIED_KEY.fullmatch(sequence)
    return [] if modified and int(modified[1]) - 1 > _KNOWN_BITS else [Token("sequence", sequence)]


def _kitty_key(sequence: str) -> list[Token]:
    found = _KITTY_KEY.fullmatch(sequence)
    if found is None or found[5] == _KITTY_RELEASE:
        return []
    code, bits = int(found[1]), int(found[4] or 1) - 1
    if not 0 <= bits <= _KNOWN_BITS:
        return []
    held = [name for bit, name in _MODIFIERS.items() if bits & bit]
    text = "".join(_character(each) for each in (found[6] or "").split(":") if each)
    if len(text) > 1:  # an input method's commit, which is text and nothing else
        return _paste(text)
    if text and held in ([], ["shift"]):
        return [Token("character", text)]
    if code in _KITTY_NAMES:
        return [Token("chord", "+".join([*held, _KITTY_NAMES[code]]))]
    if code in _KITTY_FUNCTIONAL:
        return [Token("sequence", sequence)]
    key = _character(found[1])
    if held in ([], ["shift"]):
        return [Token("character", (_character(found[2]) if found[2] else key.upper()[:1]) if held else key)]
    if not key.isascii():
        key = _character(found[3]) if found[3] else _LATIN.get(key, key)
    return [Token("chord", "+".join([*held, key]))]


def _character(digits: str) -> str:
    code = int(digits[:8])
    return chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else "\ufffd"
