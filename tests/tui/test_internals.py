"""What `tui/internals` takes for granted in Textual."""

import ast
import inspect
import re

from rich.console import Console
from textual import _compositor, _xterm_parser
from textual._compositor import Compositor
from textual.app import App
from textual.dom import DOMNode
from textual.driver import Driver
from textual.drivers import linux_driver
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import TextArea

from guildboard.tui.internals import painting
from guildboard.tui.internals.driver import TerminalDriver
from guildboard.tui.internals.painting import paint_now
from guildboard.tui.internals.widgets import has_component_styles
from guildboard.tui.widgets.editor import Editor
from tests.support import CHECKOUT
from tests.support.screen import opened

OURS = {"_unsent", "_wake_reader", "_wake_writer", "_messages", "_continue", "_planned", "_drawn"}
OURS |= {"_text", "_pieces", "_asked_for_width", "_parser", "__stdout__"}


def test_every_private_name_that_we_use_is_ours_or_still_textuals():
    classes = (App, Screen, Widget, DOMNode, Driver, Console)
    theirs = "".join(map(inspect.getsource, (*classes, linux_driver, _compositor, _xterm_parser)))
    for path in (CHECKOUT / "tui/internals").glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        used = {node.attr for node in nodes if isinstance(node, ast.Attribute) and node.attr[0] == "_"}
        unknown = {name for name in used if not re.search(rf"(self\.|def ){name}\b", theirs)}
        assert unknown <= OURS, path.name


async def test_textual_still_has_what_we_reach_for(guild):
    driver = inspect.getsource(linux_driver.LinuxDriver)
    for name in vars(TerminalDriver).keys() - {"_running", "_messages", "_continue"}:
        assert name.startswith(("__", "_abc")) or hasattr(linux_driver.LinuxDriver, name), name
    for name in ("_file", "_writer_thread", "_key_thread", "_auto_restart", "_patch_lflag", "_patch_iflag"):
        assert f"self.{name}" in driver
    assert 'self.write(f"\\x1b[>{KITTY_PROTOCOL_FLAG}u")' in driver
    flags = ("DISAMBIGUATE_ESCAPE_CODES", "REPORT_ALL_KEYS", "REPORT_ASSOCIATED_TEXT")
    assert sum(getattr(linux_driver, f"KITTY_{flag}") for flag in flags) == 25
    for name in ("render_full_update", "_render_chops"):
        theirs, ours = (getattr(each, name) for each in (Compositor, painting._WholeCompositor))
        assert list(inspect.signature(theirs).parameters) == list(inspect.signature(ours).parameters)
    assert "self._render_chops(" in inspect.getsource(Compositor.render_full_update)
    assert 'self.watch(self.app, "theme"' in inspect.getsource(TextArea)
    async with opened(guild) as screen:
        await screen.press("/")
        editor = screen.bench.query_one(Editor)
        assert editor in dict(getattr(screen.app, "__watchers")["theme"])
        assert has_component_styles(editor)
        await screen.painted()
        screen.bench.header.refresh()
        assert screen.bench.header._repaint_required
        paint_now(screen.bench)
        assert not screen.bench.header._repaint_required
