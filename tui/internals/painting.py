"""From the widgets' lines to the terminal. Every frame is a whole screen, of which the changes are sent."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

from rich.console import Console, RenderableType
from textual._compositor import Compositor, CompositorUpdate, LayoutUpdate
from textual.app import App
from textual.geometry import Offset, Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from guildboard.tui.painter import Painter


class _Piece(NamedTuple):
    """The columns of one line in which a widget is in front."""

    left: int
    right: int
    widget: Widget


class _WholeCompositor(Compositor):
    """Composes every line of every frame from the present layout.

    Textual composes only the regions that it believes changed, and can miss one when a pane is swapped.
    It also cuts a line at the edges of covered widgets, which blanks a wide character there.
    """

    def __init__(self) -> None:
        super().__init__()
        self._planned: object = None
        self._pieces: list[list[_Piece]] = []
        self._drawn: dict[Widget, list[Strip]] = {}

    def render_partial_update(self) -> Any:
        return self.render_full_update()

    def render_full_update(self, simplify: bool = False) -> LayoutUpdate:
        for widget, (region, _) in self.visible_widgets.items():
            if any(map(region.overlaps, self._dirty_regions)):
                self._drawn.pop(widget, None)
        return super().render_full_update(simplify)

    def _render_chops(self, crop: Region, is_rendered_line: Callable[[int], bool]) -> list[dict[int, Strip]]:
        _ = self.full_map  # so that it is not worked out anew halfway through the frame
        layout = self.visible_widgets
        areas = {widget: region.intersection(clip) for widget, (region, clip) in layout.items()}
        if layout is not self._planned:
            self._planned, self._drawn = layout, {}
            self._pieces = [_in_front(areas, y, self.size.width) for y in range(self.size.height)]

        def strip_of(piece: _Piece, y: int) -> Strip:
            widget, area = piece.widget, areas[piece.widget]
            if widget not in self._drawn:
                self._drawn[widget] = widget.render_lines(area.translate(-layout[widget][0].offset))
            strip = self._drawn[widget][y - area.y]
            is_whole = (piece.left, piece.right) == area.column_span
            return strip if is_whole else strip.crop(piece.left - area.x, piece.right - area.x)

        return [{each.left: strip_of(each, y) for each in line} for y, line in enumerate(self._pieces)]


def _in_front(areas: Mapping[Widget, Region], y: int, width: int) -> list[_Piece]:
    """The pieces of one line, from left to right. `areas` are from front to back."""
    pieces: list[_Piece] = []
    gaps = [(0, width)]
    for widget, area in areas.items():
        if gaps and area.y <= y < area.bottom:
            pieces += [_Piece(max(left, area.x), min(right, area.right), widget) for left, right in gaps]
            sides = (((left, min(right, area.x)), (max(left, area.right), right)) for left, right in gaps)
            gaps = [(left, right) for both in sides for left, right in both if left < right]
    return sorted((piece for piece in pieces if piece.left < piece.right), key=lambda piece: piece.left)


class _Sequence(CompositorUpdate):
    def __init__(self, text: str) -> None:
        self._text = text

    def render_segments(self, console: Console) -> str:
        return self._text


def paint_only_changes(app: App[Any], painter: Painter, caret: Callable[[], Offset | None]) -> None:
    """Have `painter` turn each frame into what the terminal lacks of it, with the cursor at `caret`."""
    display = app._display

    def display_sparingly(screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(renderable, LayoutUpdate) and not (app.is_headless or app._batch_count):
            lines = [[segment for strip in line for segment in strip] for line in renderable.strips]
            cursor = caret()
            app.cursor_position = cursor or Offset()  # where Textual moves it after each frame
            text = painter.paint(lines, cursor)
            renderable = cast(RenderableType, _Sequence(text)) if text else None
        display(screen, renderable)

    app._display = display_sparingly  # type: ignore[method-assign]


def compose_whole_frames(screen: Screen[Any]) -> None:
    screen._compositor = _WholeCompositor()


def paint_now(screen: Screen[Any]) -> None:
    """Paint without waiting for Textual's next frame, unless a widget is about to move or change its size."""
    widgets = screen.walk_children(Widget, with_self=True)
    if not any(widget._layout_required for widget in widgets):
        for widget in widgets[1:]:
            if widget._repaint_required and widget in screen._compositor.visible_widgets:
                widget._repaint_required = False
                screen._dirty_widgets.add(widget)
        screen._on_timer_update()
