"""The one screen: where things sit at each terminal size. It knows nothing of records."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.screen import Screen
from textual.timer import Timer

from guildboard.core.spans import Line, Role
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.keys import PANES
from guildboard.tui.look import Look
from guildboard.tui.widgets.pieces import Piece, Pieces
from guildboard.tui.widgets.prose import Prose
from guildboard.tui.widgets.rows import Rows

_SIDE_BY_SIDE_COLUMNS = 120
_STACKED_ROWS = 34
_ROOMY_ROWS = 44
_TINY_ROWS = 14
ALWAYS_OPEN = 6
"""Activity and the directory shrink to their title when they are not in use."""
_FLASH_SECONDS = 8
_MARKS: dict[Role, str] = {"good": "✓ ", "warn": "! ", "bad": "✗ "}


class Shell(Screen[None]):
    AUTO_FOCUS = ""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.header, self.strip = Pieces(look, "surface", id="header"), Pieces(look, id="strip")
        self.panes = [Rows(look) for _ in PANES]
        self.detail = Prose(look, id="detail")
        self.detail.frame = self.detail
        self.bar, self.lock_line = Pieces(look, "surface", id="bar"), Pieces(look, "surface", id="lock")
        self._footer, self._flash = Pieces(look, id="footer"), Prose(look, id="flash")
        self._list, self._body = Vertical(*self.panes, id="list"), Container(id="body")
        self._flash_timer: Timer | None = None
        self._hints: Callable[[int], Sequence[Piece]] = lambda width: ()
        self._arranged: object = None
        self.dialogs: list[Dialog] = []
        self.pane, self.in_detail, self.zoomed, self.single = 0, False, False, False
        for number, (pane, name) in enumerate(zip(self.panes, PANES, strict=True)):
            pane.border_title = f"{number} {name}"
        self.header.show(lambda width: [Piece([(" guildboard", "heading")])])
        self.bar.show(lambda width: [Piece([(" ▲ loading: nothing is read yet", "warn")])])

    def compose(self) -> ComposeResult:
        self.lay_out()
        yield self.header
        yield self.strip
        with self._body:
            yield self._list
            yield self.detail
        yield from (self._flash, self.bar, self.lock_line, self._footer)

    def on_resize(self) -> None:
        self.lay_out()

    @property
    def lock_has_own_line(self) -> bool:
        width, height = self.app.size
        return width < _SIDE_BY_SIDE_COLUMNS and height >= _TINY_ROWS and not self.single

    def lay_out(self) -> None:
        width, height = self.app.size
        state = (width, height, self.pane, self.in_detail, self.zoomed, self.single)
        if state == self._arranged:
            return
        self._arranged = state
        wide, tiny = width >= _SIDE_BY_SIDE_COLUMNS, height < _TINY_ROWS
        alone = self.zoomed or (tiny and not wide)
        stacked = wide and height >= _STACKED_ROWS and not (alone or self.single)
        self._body.set_class(wide and not self.single, "-wide")
        self.header.display = not tiny
        self.strip.display = not (stacked or tiny or self.single)
        self.lock_line.display = self.lock_has_own_line
        self._list.display = not (alone and self.in_detail)
        self.detail.display = not alone or self.in_detail
        self.detail.set_class(self.in_detail, "-focused")
        for number, pane in enumerate(self.panes):
            pane.active = number == self.pane
            collapsed = number >= ALWAYS_OPEN and not pane.active
            pane.display = pane.active or stacked
            pane.styles.height = "1fr" if pane.active else 1 if collapsed else 3 + (height >= _ROOMY_ROWS)
            pane.set_class(pane.active and not self.in_detail, "-focused")
            pane.set_class(collapsed, "-collapsed")
            pane.refresh()

    def show_hints(self, hints: Callable[[int], Sequence[Piece]]) -> None:
        self._hints = hints
        self.update_footer()

    def update_footer(self) -> None:
        hints = self.dialogs[-1].hints() if self.dialogs else None
        self._footer.show(self._hints if hints is None else lambda width: hints)

    def flash(self, text: str, role: Role = "") -> None:
        """Say what just happened, until the next key. Lasting conditions belong in the bar."""
        if self._flash_timer:
            self._flash_timer.stop()
        self._flash_timer = self.set_timer(_FLASH_SECONDS, lambda: self.flash("")) if text else None
        lines = [Line(((line, role),)) for line in (_MARKS.get(role, "") + text).split("\n")]
        self._flash.show(lines if text else [])

    async def open(self, dialog: Dialog) -> None:
        if self.dialogs:
            self.dialogs[-1].display = False
        self.dialogs.append(dialog)
        self._body.set_class(dialog.has_class("-form"), "-form")
        self.set_focus(None)
        await (
            self.mount(dialog, before=self.bar) if dialog.has_class("-inline") else self._body.mount(dialog)
        )
        dialog.opened()
        self.update_footer()

    async def close(self, dialog: Dialog) -> None:
        if dialog not in self.dialogs:
            return
        self.dialogs.remove(dialog)
        self.set_focus(None)
        await dialog.remove()
        if self.dialogs:
            self._body.set_class(self.dialogs[-1].has_class("-form"), "-form")
            self.dialogs[-1].display = True
            self.dialogs[-1].opened()
        self.update_footer()
