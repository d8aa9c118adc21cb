"""The order of clicks, and what a removed widget leaves behind."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.screen import Screen
from textual.widget import Widget


def take_mouse_first(screen: Screen[Any], take: Callable[[events.MouseEvent], bool]) -> None:
    """A widget hears of a click several messages later, by when a key may have overtaken it."""
    forward = screen._forward_event

    def forward_unless_taken(event: events.Event) -> None:
        if not (isinstance(event, events.MouseEvent) and take(event)):
            forward(event)

    screen._forward_event = forward_unless_taken  # type: ignore[method-assign]


def stop_watching_theme(widget: Widget) -> None:
    """A removed `TextArea` would stay alive through its watcher on the app."""
    watchers = getattr(widget.app, "__watchers", {}).get("theme", [])
    watchers[:] = [(node, callback) for node, callback in watchers if node is not widget]


def has_component_styles(widget: Widget) -> bool:
    """False for a widget that is being removed, and that Textual may yet ask to draw itself."""
    return bool(widget._component_styles)
