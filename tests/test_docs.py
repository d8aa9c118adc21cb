import re

import pytest

from guildboard.core.user.settings import read_settings, settings_path
from guildboard.tui.keys import Keymap
from scripts.reference import DOCS, pages


@pytest.mark.parametrize("path", pages(), ids=lambda path: path.name)
def test_a_generated_page_is_current(path):
    assert path.read_text(encoding="utf-8") == pages()[path], "run `make reference`"


def test_the_example_settings_are_valid(guild):
    example = re.search(r"(?s)```yaml\n(.*?)```", (DOCS / "settings.md").read_text(encoding="utf-8"))[1]
    guild.write(settings_path(), example)
    assert Keymap(read_settings().keys).keys("refresh") == ["r", "f5"]


@pytest.mark.parametrize("page", [*DOCS.parent.glob("*.md"), *DOCS.glob("*.md")], ids=lambda path: path.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for name, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if heading:
            headings = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
