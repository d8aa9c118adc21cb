"""Typing text. Characters that a terminal would obey are kept, and shown as a placeholder."""

from dataclasses import replace

from textual import events
from textual.binding import Binding
from textual.widgets import TextArea

from guildboard.core.text import INVISIBLE

_PRIVATE_USE = 0x10FF00


class Editor(TextArea, inherit_bindings=False):
    # With priority, a key that deletes cannot be overtaken by the letters typed after it.
    BINDINGS = [replace(each, priority=True) for each in TextArea.BINDINGS if isinstance(each, Binding)]

    def __init__(self, text: str = "", hint: str = "", *, one_line: bool = False) -> None:
        super().__init__(compact=True, placeholder=hint, highlight_cursor_line=False, soft_wrap=not one_line)
        self.cursor_blink = False
        self._one_line = one_line
        self._stand_ins: dict[str, str] = {}
        self.value = text

    @property
    def value(self) -> str:
        return self.text.translate({ord(shown): real for real, shown in self._stand_ins.items()})

    @value.setter
    def value(self, text: str) -> None:
        self.text = self._showable(text)
        self.move_cursor(self.document.end)

    def on_paste(self, event: events.Paste) -> None:
        event.stop().prevent_default()
        text = event.text.replace("\r\n", "\n").replace("\r", "\n")  # terminals send a newline as CR
        self.type(text.strip("\n").replace("\n", " ") if self._one_line else text)

    def type(self, text: str) -> None:
        self.move_cursor(self.replace(self._showable(text), *self.selection).end_location)

    def _showable(self, text: str) -> str:
        def stand_in(character: str) -> str:
            return self._stand_ins.setdefault(character, chr(_PRIVATE_USE + len(self._stand_ins) % 250))

        return INVISIBLE.sub(lambda found: found[0] if found[0] in "\t\n" else stand_in(found[0]), text)
