"""The app in this process, with all that it sends going into an emulated terminal."""

import asyncio
from functools import lru_cache

import pyte
from textual import events
from textual._compositor import Compositor
from textual.geometry import Region, Size
from textual.strip import Strip

from guildboard.tui.internals.driver import TerminalDriver


class Emulator(pyte.Screen):
    def __init__(self, columns, lines):
        super().__init__(columns, lines)
        self._rows = {}

    @property
    def rows(self):
        """Each line's text and cells. The colour of a blank's ink cannot be seen, and is left out."""
        for y in self.dirty:
            cells = [self.buffer[y][x] for x in range(self.columns)]
            seen = [(c.bg, c.underscore) if c.data == " " and not c.reverse else c for c in cells]
            self._rows[y] = "".join(cell.data for cell in cells), seen
        self.dirty.clear()
        return [self._rows[y] for y in range(self.lines)]

    @property
    def text(self):
        return "\n".join(text for text, _ in self.rows)


class EmulatedDriver(TerminalDriver):
    def __init__(self, app, **options):
        super().__init__(app, **options)
        self.screen = Emulator(*options["size"])
        self.sent = 0
        self._stream = pyte.Stream(self.screen)

    def write(self, data):
        self.sent += len(data)
        self._stream.feed(data)

    def start_application_mode(self):
        size = Size(self.screen.columns, self.screen.lines)
        self.write("\x1b[?7l")
        event = events.Resize(size, size)
        asyncio.run_coroutine_threadsafe(self._app._post_message(event), asyncio.get_running_loop())

    def stop_application_mode(self):
        pass

    def disable_input(self):
        pass


def has_painted(app):
    """Whether Textual has nothing left to lay out or to draw. It holds one message outside each queue."""
    widgets = list(app.screen.walk_children(with_self=True))
    told = any(each.message_queue_size or each._pending_message for each in widgets)
    dirty = any(each._repaint_required or each._layout_required for each in widgets)
    going = any(each._pruning or not each.is_attached for each in app.screen._compositor.visible_widgets)
    return not (told or dirty or going or app.screen._dirty_widgets or app.screen._scroll_required)


def whole_redraw(app):
    """The rows of a terminal drawn back to front from a new layout, without our painting or any cache."""
    size, layout = app.size, Compositor()
    layout.reflow(app.screen, size)
    lines = [Strip.blank(size.width)] * size.height
    for widget, (region, clip) in reversed(layout.visible_widgets.items()):
        widget._styles_cache.clear()
        getattr(widget, "_drawn", {}).clear()
        area = region.intersection(clip).intersection(size.region)
        strips = widget.render_lines(Region(*(area.offset - region.offset), *area.size))
        for y, strip in zip(area.line_range, strips, strict=False):
            lines[y] = Strip.join([lines[y].crop(0, area.x), strip, lines[y].crop(area.right)])
    return [_row(line.render(app.console), size.width) for line in lines]


@lru_cache(maxsize=500)
def _row(sent, width):
    screen = Emulator(width, 1)
    pyte.Stream(screen).feed(f"\x1b[?7l{sent}")
    return screen.rows[0]
