"""Says what just happened, until the next key. Lasting conditions belong in the bar."""

from textual.timer import Timer

from guildboard.core.base.spans import Line, Role
from guildboard.tui.widgets.text_view import TextView

_SECONDS = 8
_MARKS: dict[Role, str] = {"good": "✓ ", "warn": "! ", "bad": "✗ "}


class Flash(TextView):
    _timer: Timer | None = None

    def say(self, text: str, role: Role = "") -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_SECONDS, lambda: self.say("")) if text else None
        lines = [Line(((line, role),)) for line in (_MARKS.get(role, "") + text).split("\n")]
        self.show(lines if text else [])
