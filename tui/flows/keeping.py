"""What the user keeps outside the root: a theme, a named filter, a saved view."""

import os
from collections.abc import Callable
from pathlib import Path

from guildboard.core.errors import GuildboardError, RefusedError
from guildboard.core.reports.report import Report
from guildboard.core.user import settings
from guildboard.themes import theme_files
from guildboard.tui.dialogs.options import Option
from guildboard.tui.dialogs.picker import Picker
from guildboard.tui.dialogs.prompt import Prompt
from guildboard.tui.dialogs.stack import DialogStack
from guildboard.tui.launch import Shared
from guildboard.tui.span_styles import SpanStyles


def theme_options(shared: Shared) -> list[Option[str]]:
    return [Option(name, name, "in use" if name == shared.span_styles.name else "") for name in theme_files()]


def use_theme(shared: Shared, name: str) -> None:
    shared.set_theme(name)
    settings.save_theme(name)


async def choose_theme(dialogs: DialogStack, shared: Shared) -> None:
    if name := await dialogs.ask(Picker(shared.span_styles, "Theme", theme_options(shared))):
        use_theme(shared, name)


async def save_filter(dialogs: DialogStack, span_styles: SpanStyles, query: str) -> str | None:
    """Returns the name that it was given."""

    def save(name: str) -> str:
        if len(name.split()) != 1:
            raise RefusedError("a filter's name is one word")
        settings.save_filter(name, query)
        return name

    if not query:
        raise RefusedError("there is no filter on this pane to save")
    if name := await dialogs.ask(Prompt(span_styles, "Name for this filter", "", save)):
        dialogs.flash(f"saved; type @{name} in a filter, or choose it in the palette", "good")
    return name


async def save_view(
    dialogs: DialogStack,
    span_styles: SpanStyles,
    suggestion: str,
    content_root: Path,
    report: Callable[[], Report],
) -> None:
    def save(name: str) -> str:
        if not name or "\0" in name:
            raise RefusedError("type the name of a file")
        path = Path(os.path.realpath(os.path.expanduser(name)))
        if path.is_relative_to(os.path.realpath(content_root)):
            raise RefusedError("that is inside the content root, where guildboard writes only records")
        text = report().render("json" if path.suffix.lower() == ".json" else "markdown")
        try:
            with path.open("x", encoding="utf-8", errors="backslashreplace") as file:
                file.write(text)
        except OSError as error:
            raise GuildboardError(f"{name} was not written: {error.strerror}") from None
        return name

    if name := await dialogs.ask(Prompt(span_styles, "Save as (.md or .json)", suggestion, save)):
        dialogs.flash(f"saved {name}", "good")
