"""The one record in view."""

from collections.abc import Sequence

from textual import events

from guildboard.core.spans import Line, Span
from guildboard.tui.inputs import Pressed
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.text_view import TextView


class DetailView(TextView):
    def __init__(self, span_styles: SpanStyles) -> None:
        super().__init__(span_styles, id="detail")
        self.frame = self
        self._subject: str | None = None
        self._returning_to: int | None = None

    def show_record(self, subject: str | None, title: Sequence[Span], lines: Sequence[Line]) -> None:
        """Another subject starts at its top."""
        if self._returning_to is not None:
            self.go_to(self._returning_to)
        elif subject != self._subject:
            self.go_to(0)
        self._subject = subject
        self._returning_to = None
        self.border_title = self.span_styles.content(title)
        self.show(lines)

    def return_to(self, top: int) -> None:
        """Where the next record that is shown should be scrolled to."""
        self._returning_to = top

    def on_click(self, event: events.Click) -> None:
        if not self._selection:
            self.post_message(Pressed("open"))
