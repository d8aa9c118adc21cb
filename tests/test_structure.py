"""What docs/architecture.md says of the source."""

import ast
import re
import subprocess
import sys
from collections import Counter

import pytest

from guildboard.core.kinds import KINDS, Kind
from guildboard.core.views.board import HOME_VIEWS, VIEWS
from tests.support import CHECKOUT

FOLDERS = ("core", "tui", "themes", "guildboard/cli")
SOURCES = {
    path.relative_to(CHECKOUT).as_posix(): path.read_text(encoding="utf-8")
    for folder in FOLDERS
    for path in (CHECKOUT / folder).rglob("*.py")
}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.source_id)
def test_a_kind_has_its_modules(kind):
    assert kind.model.parse
    assert callable(kind.code("rows").rows)
    assert callable(kind.code("details").describe)


def test_every_kind_is_in_a_pane_and_in_the_jump():
    shown = {kind for view in HOME_VIEWS for kind in VIEWS[view].kinds}
    assert shown == set(KINDS)
    assert Kind("new", "new", "new", "new").in_directory


def test_the_workbench_imports_late_in_one_place():
    late = [name for name, text in SOURCES.items() for _ in re.finditer(r"(?m)^ {8,}from guildboard", text)]
    assert [name for name in late if name.startswith(("tui/workbench", "tui/panes", "tui/dialogs"))] == [
        "tui/workbench/screen.py"
    ] * 2


def test_no_class_name_stands_for_two_things():
    nodes = (node for text in SOURCES.values() for node in ast.walk(ast.parse(text)))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


@pytest.mark.parametrize(
    ("pattern", "home"),
    [
        (r"^\s*import gc\b", "core/base/collector.py"),
        (r"textual\S*\._|textual\.drivers|\b(?:app|screen|widget)\._[a-z]", "tui/internals/"),
    ],
)
def test_it_lives_in_one_place(pattern, home):
    found = [name for name, text in SOURCES.items() if re.search(pattern, text, re.MULTILINE)]
    assert found
    assert [name for name in found if not name.startswith(home)] == []


def test_the_way_to_the_first_lists_imports_nothing_slow_that_it_does_not_need():
    script = """
import sys
from guildboard.cli import main
from guildboard.themes import read_theme
from guildboard.tui import app
from guildboard.core.live import root_monitor
from guildboard.core.reports import status
read_theme("dark")
print(*sys.modules)
"""
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    slow = (
        "pydantic",
        "guildboard.core.actions",
        "textual.widgets._text_area",
        "guildboard.tui.dialogs.picker",
    )
    assert "guildboard.tui.workbench.screen" in imported
    assert [name for name in imported if name.startswith(slow)] == []


def test_few_modules_lie_loose_in_core():
    assert len([name for name in SOURCES if re.fullmatch(r"core/[a-z]\w+\.py", name)]) <= 6
