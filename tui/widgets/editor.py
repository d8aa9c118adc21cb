"""Typing text. Characters that a terminal would obey are kept, and shown as a placeholder."""

from textual import events
from textual.binding import Binding
from textual.geometry import Offset, Region
from textual.strip import Strip
from textual.widgets import TextArea

from guildboard.core.base.text import INVISIBLE
from guildboard.tui.inputs import typed_text
from guildboard.tui.internals.widgets import has_component_styles, stop_watching_theme

TALLEST = 8
_PRIVATE_USE = 0x10FF00
# Terminals disagree on the width that the emoji selector gives. This other selector has none anywhere.
_EMOJI_SELECTOR = {"\ufe0f": "\U000e01ef"}
_EDITING_KEYS = {
    **{each.key: each.action for each in Binding.make_bindings(TextArea.BINDINGS)},
    **dict.fromkeys(("alt+left", "alt+b"), "cursor_word_left"),
    **dict.fromkeys(("alt+right", "alt+f"), "cursor_word_right"),
    **dict.fromkeys(("ctrl+underscore", "ctrl+/"), "undo"),
    "alt+backspace": "delete_word_left",
}


class Editor(TextArea, inherit_bindings=False):
    """Its dialog hands it each key, so none can overtake another."""

    DEFAULT_CSS = """
    Editor, Editor:focus {
        height: auto;
        padding: 0;
        background: $background;
        scrollbar-size: 0 1;
    }
    Editor .text-area--placeholder { color: $text-muted; }
    """

    def __init__(self, text: str = "", hint: str = "", *, one_line: bool = False) -> None:
        super().__init__(compact=True, placeholder=hint, highlight_cursor_line=False, soft_wrap=not one_line)
        self.styles.max_height = TALLEST
        self.cursor_blink = False
        self._one_line = one_line
        self._stand_ins = dict(_EMOJI_SELECTOR)
        self.value = text

    @property
    def value(self) -> str:
        return self.text.translate({ord(shown): real for real, shown in self._stand_ins.items()})

    @value.setter
    def value(self, text: str) -> None:
        self.text = self._showable(text)
        self.move_cursor(self.document.end)

    @property
    def caret(self) -> Offset:
        return self.cursor_screen_offset

    def put_cursor(self, index: int) -> None:
        before = self.text[:index]
        self.move_cursor((before.count("\n"), len(before.rpartition("\n")[2])))

    async def take_key(self, event: events.Key) -> None:
        if text := typed_text(event):
            self.type(text)
        elif event.key == "ctrl+u" and self.cursor_location[1]:  # Textual would stop where the line wraps
            self.delete((self.cursor_location[0], 0), self.cursor_location, maintain_selection_offset=False)
        elif action := _EDITING_KEYS.get(event.key):
            await self.app.run_action(action, self)

    def take_paste(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("\r", "\n")  # terminals send a newline as CR
        self.type(text.strip("\n").replace("\n", " ") if self._one_line else text)

    def type(self, text: str) -> None:
        self.move_cursor(self.replace(self._showable(text), *self.selection).end_location)

    def render_lines(self, crop: Region) -> list[Strip]:
        if not has_component_styles(self):
            return [Strip.blank(crop.width)] * crop.height
        return super().render_lines(crop)

    def on_resize(self) -> None:
        """Textual wraps the text anew, and draws it only if the number of lines changes."""
        self.refresh()

    def on_unmount(self) -> None:
        """Either subscription would keep it alive for as long as the app runs."""
        stop_watching_theme(self)
        self.screen.text_selection_started_signal.unsubscribe(self)

    def _showable(self, text: str) -> str:
        def stand_in(character: str) -> str:
            return self._stand_ins.setdefault(character, chr(_PRIVATE_USE + len(self._stand_ins) % 250))

        shown = INVISIBLE.sub(lambda found: found[0] if found[0] in "\t\n" else stand_in(found[0]), text)
        return shown.translate(str.maketrans(_EMOJI_SELECTOR))
