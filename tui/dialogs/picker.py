"""Choosing from a list that narrows as you type: the action menu, the palette, links, actors, themes."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult

from guildboard.core.spans import Line, Span
from guildboard.core.text import fold
from guildboard.tui.cells import fit, width_of
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.look import Look
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.widgets.pieces import Piece, hint
from guildboard.tui.widgets.rows import Rows

_MOVES = {"down": "down", "tab": "down", "ctrl+n": "down", "up": "up", "shift+tab": "up", "ctrl+p": "up"} | {
    "pagedown": "page_down",
    "pageup": "page_up",
}
_WIDEST_LABEL = 34


@dataclass(frozen=True)
class Option:
    label: str
    choose: Callable[[], Awaitable[None]]
    note: str = ""
    key: str = ""
    refusal: str | None = None
    """Why it cannot be chosen."""


def matching(options: Iterable[Option], text: str) -> list[Option]:
    """Those with every word in their label come before those that need their note too."""
    words = fold(text).split()
    found = [each for each in options if all(word in fold(f"{each.label} {each.note}") for word in words)]
    return sorted(found, key=lambda each: not all(word in fold(each.label) for word in words))


class Picker(Dialog):
    def __init__(
        self,
        look: Look,
        title: str,
        options: Callable[[str], Sequence[Option]],
        prompt: str = "type to narrow",
    ) -> None:
        super().__init__(look, title)
        self._source = options
        self._options: Sequence[Option] = ()
        self._asked: str | None = None
        self._text, self._rows = Editor(hint=prompt, one_line=True), Rows(look, "surface")
        self._rows.active = True
        self._narrow()
        self._rows.styles.height = max(2, min(len(self._options), 16))

    def compose(self) -> ComposeResult:
        yield self._text
        yield self._rows

    def hints(self) -> Sequence[Piece]:
        return [hint("enter", "choose", "enter"), hint("↑ ↓", "move"), *super().hints()]

    def opened(self) -> None:
        self.screen.set_focus(self._text)

    async def take_key(self, event: events.Key) -> bool:
        if event.key == "enter" or event.key in _MOVES:
            self._narrow()
            if not self._rows.move(_MOVES.get(event.key, "")):
                await self._choose()
            return True
        return await super().take_key(event)

    def on_text_area_changed(self) -> None:
        self._narrow()

    def on_rows_pointed(self, message: Rows.Pointed) -> None:
        message.stop()
        if message.index is not None:
            self._rows.place.cursor = message.index
            self._rows.refresh()
            if message.clicks:
                self.app.simulate_key("enter")

    def _narrow(self) -> None:
        if self._text.value != self._asked:
            self._asked = self._text.value
            self._options = self._source(self._asked)
            self._column = min(
                _WIDEST_LABEL, max((width_of([(each.label, "")]) for each in self._options[:200]), default=0)
            )
            self._rows.place.cursor = 0
            self._rows.show(len(self._options), self._draw, [Line((("Nothing matches.", "faint"),))])

    def _draw(self, index: int, width: int) -> list[Span]:
        option = self._options[index]
        key = f" {option.key}" if option.key else ""
        label = fit(
            option.label,
            min(self._column, width * 2 // 3) if option.note or option.refusal else width - len(key) - 2,
        )
        note = fit(
            f"✗ {option.refusal}" if option.refusal else option.note,
            width - width_of([(label + key, "")]) - 2,
        )
        return [(f"{label}  ", "faint" if option.refusal else ""), (note, "faint"), (key, "heading")]

    async def _choose(self) -> None:
        if not self._options:
            return
        option, shell = self._options[self._rows.place.cursor], self.shell
        if option.refusal:
            shell.flash(f"{option.label}: {option.refusal}", "warn")
            return
        await shell.close(self)
        await option.choose()
