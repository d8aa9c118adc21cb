"""A widget whose lines are ours, inside a border and padding that are Textual's."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.filter import LineFilter
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget


class LineWidget(Widget):
    """Textual works out the same border anew for each line, which was half the time of a key."""

    def content_lines(self, wanted: range, size: Size) -> list[list[Segment]]:
        """Each exactly as wide as `size`."""
        raise NotImplementedError

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Our colours are exact already, and a filter copies every line."""
        return super().get_line_filters() if self.app.no_color else ()

    def render_line(self, y: int) -> Strip:
        return Strip(self.content_lines(range(y, y + 1), self.size)[0])

    def render_lines(self, crop: Region) -> list[Strip]:
        size, gutter = self.size, self.styles.gutter
        x, top, width, height = crop
        start, end = max(top, gutter.top), min(top + height, gutter.top + size.height)
        if end - start < 2 or not size.width or self.app.no_color:
            return super().render_lines(crop)
        whole = size.width + gutter.width
        *above, model = super().render_lines(Region(0, top, whole, start + 1 - top))
        below = super().render_lines(Region(0, end, whole, top + height - end))
        left, right = model.crop(0, gutter.left), model.crop(whole - gutter.right, whole)
        lines = self.content_lines(range(start + 1 - gutter.top, end - gutter.top), size)
        strips = [*above, model, *(Strip([*left, *line, *right], whole) for line in lines), *below]
        return strips if width == whole else [strip.crop(x, x + width) for strip in strips]
