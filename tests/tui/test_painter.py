"""What is sent is little, and leaves the terminal as painting everything would."""

import random

import pyte
import pytest
from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style

from guildboard.tui.painter import Painter
from tests.support.emulator import Emulator
from tests.support.terminal import workbench

STYLES = [None, *map(Style.parse, ("bold red", "#102030 on blue", "on blue", "reverse green", "underline"))]


@pytest.mark.parametrize("seed", range(5))
def test_painting_changes_equals_painting_everything(seed):
    chance, painter = random.Random(seed), Painter(ColorSystem.TRUECOLOR)
    sparing, whole = Emulator(40, 2), Emulator(40, 2)
    for _ in range(300):
        words = [Segment(chance.choice(("a", "bc", " ", "  ")), chance.choice(STYLES)) for _ in range(5)]
        line = Segment.adjust_line_length(words[: chance.randrange(6)], 40, chance.choice(STYLES[2:5]))
        pyte.Stream(sparing).feed(painter.paint([line]))
        plain = "".join(style.render(text) if style else text for text, style, _ in line)
        pyte.Stream(whole).feed(f"\x1b[H{plain}")
        assert sparing.rows == whole.rows
        assert painter.paint([line]) == ""


def test_a_key_sends_only_the_lines_that_changed_and_a_full_repaint_changes_nothing(guild):
    for number in range(1, 31):
        guild.request(number, action=f"潮見 row {number}.")
    with workbench(guild) as terminal:
        terminal.send("j")
        terminal.shows(" 2/30 ")
        assert "row 9." not in terminal.text
        assert len(terminal.output) < 8000
        terminal.send("jx\x1b[27u?\x1b[27ud\x1b[27uj")
        terminal.shows(" 4/30 ")
        terminal.until(lambda: "deny 2026" not in terminal.display and "x actions" in terminal.display)
        terminal.send("j")
        terminal.shows(" 5/30 ")
        before = terminal.display.split("\n")[:-2]
        terminal.screen.reset()
        terminal.resize(160, 47)
        terminal.shows("x actions")
        terminal.resize(160, 48)
        terminal.until(lambda: terminal.display.split("\n")[:-2] == before)


def test_a_frame_of_another_size_is_sent_whole():
    painter, line = Painter(ColorSystem.TRUECOLOR), [Segment("same")]
    painter.paint([line, line])
    assert "same" in painter.paint([line])
