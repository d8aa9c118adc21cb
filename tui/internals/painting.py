"""From the widgets' lines to the terminal: at once, only what changed, and with wide characters whole."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

from rich.console import Console, RenderableType
from textual._compositor import ChopsUpdate, Compositor, CompositorUpdate, LayoutUpdate
from textual.app import App
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from guildboard.tui.internals.driver import TerminalDriver
from guildboard.tui.painter import Painter


class _WideSafeCompositor(Compositor):
    """Textual cuts a line at the edges of the widgets behind it too, which blanks a wide character there."""

    _renders: Sequence[tuple[Region, Region, list[Strip]]] = ()

    _changed: Sequence[Region] = ()

    def render_partial_update(self) -> ChopsUpdate | None:
        self._changed = list(self._dirty_regions)
        try:
            return super().render_partial_update()
        finally:
            self._changed = ()

    def _get_renders(self, crop: Region | None = None) -> Sequence[tuple[Region, Region, list[Strip]]]:
        """Textual would also draw every widget that lies between two changed ones."""
        visible = self.visible_widgets
        if self._changed:
            self._visible_widgets = {
                widget: place
                for widget, place in visible.items()
                if any(map(place[0].overlaps, self._changed))
            }
        try:
            self._renders = list(super()._get_renders(crop))
        finally:
            self._visible_widgets = visible
        return self._renders

    def _render_chops(
        self, crop: Region, is_rendered_line: Callable[[int], bool]
    ) -> Sequence[Mapping[int, Strip]]:
        chops = cast(list[dict[int, Strip]], super()._render_chops(crop, is_rendered_line))
        for region, clip, strips in reversed(self._renders):
            area = region.intersection(clip)
            left, right = area.column_span
            for y, strip in zip(area.line_range, strips, strict=False):
                inner = [cut for cut in chops[y] if left < cut < right]
                if inner and is_rendered_line(y) and self._is_in_front(area, y):
                    chops[y].update({left: strip, **dict.fromkeys(inner, Strip([], 0))})
        self._renders = ()
        return chops

    def _is_in_front(self, area: Region, y: int) -> bool:
        there = (
            shown for _, shown, _ in self.layers_visible[y] if shown.x < area.right and area.x < shown.right
        )
        return next(there, None) == area


class _SparingUpdate(CompositorUpdate):
    def __init__(self, painter: Painter, update: LayoutUpdate | ChopsUpdate) -> None:
        self._painter = painter
        self._update = update

    def render_segments(self, console: Console) -> str:
        if isinstance(self._update, LayoutUpdate):  # the whole screen, as after a resize
            self._painter.forget()
        return self._painter.paint(self._pieces())

    def _pieces(self) -> Iterator[tuple[int, int, Strip]]:
        update = self._update
        if isinstance(update, LayoutUpdate):
            for y, strips in enumerate(update.strips, update.region.y):
                yield update.region.x, y, Strip.join(strips)
            return
        for y, left, right in update.spans:
            for end, (x, strip) in zip(update.chop_ends[y], update.chops[y].items(), strict=False):
                if strip and x < right and end > left:
                    yield x, y, strip if end <= right else strip.crop(0, right - x)


def paint_only_changes(app: App[Any]) -> None:
    """Textual sends every line of a widget that has changed, with all the style codes of each word."""
    display = app._display

    def display_sparingly(screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(app._driver, TerminalDriver) and isinstance(renderable, LayoutUpdate | ChopsUpdate):
            renderable = cast(RenderableType, _SparingUpdate(app._driver.painter, renderable))
        display(screen, renderable)

    app._display = display_sparingly  # type: ignore[method-assign]


def keep_wide_characters(screen: Screen[Any]) -> None:
    screen._compositor = _WideSafeCompositor()


def paint_now(screen: Screen[Any]) -> None:
    """Textual would wait for its next frame, which is most of the time from a key to its effect."""
    for widget in screen.walk_children(Widget):
        if widget._repaint_required and widget.display:
            widget._repaint_required = widget._layout_required  # a typed letter need not wait for the layout
            screen._dirty_widgets.add(widget)
    if screen._dirty_widgets and not screen._layout_required:
        screen._on_timer_update()
