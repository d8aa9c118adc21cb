"""Every text can be read, whatever the terminal's colours."""

from itertools import product
from typing import get_args

import pytest
from rich.color import ColorSystem
from rich.terminal_theme import TerminalTheme

from guildboard.core.base.doc import Role
from guildboard.tui.spans import SpanStyles
from guildboard.tui.terminal_input import ASK_FOR_BACKGROUND, InputDecoder, is_light
from tests.support.guild import states, write_settings
from tests.support.terminal import workbench

XTERM = [
    *((0, 0, 0), (205, 0, 0), (0, 205, 0), (205, 205, 0), (0, 0, 238), (205, 0, 205), (0, 205, 205)),
    *((229, 229, 229), (127, 127, 127), (255, 0, 0), (0, 255, 0), (255, 255, 0), (92, 92, 255)),
    *((255, 0, 255), (0, 255, 255), (255, 255, 255)),
]
BLACK, WHITE = XTERM[0], XTERM[15]
LIGHT_REPLY = "\x1b]11;rgb:ffff/fdfd/f6f6\x1b\\"


def luminance(colour):
    linear = [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in colour.normalized]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("system", [ColorSystem.TRUECOLOR, ColorSystem.EIGHT_BIT])
@pytest.mark.parametrize("theme", ["dark", "light", "high-contrast", "terminal", "terminal-light"])
def test_every_role_has_a_contrast_of_four_and_a_half_on_every_ground(theme, system):
    styles = SpanStyles(theme, monochrome=False)
    terminal = TerminalTheme(
        *((BLACK, WHITE) if styles.colours.dark else (WHITE, BLACK)), XTERM[:8], XTERM[8:]
    )
    contrasts, grounds = {}, {}
    for role, ground in product(get_args(Role), ("background", "surface", "selection")):
        [(_, style, _)] = styles.segments([("x", role)], 1, ground)
        text, back = terminal.foreground_color, terminal.background_color
        if style.color:
            text = style.color.downgrade(system).get_truecolor(terminal)
            back = style.bgcolor.downgrade(system).get_truecolor(terminal, foreground=False)
        dim, bright = sorted(map(luminance, (text, back)))
        contrasts[role, ground] = (bright + 0.05) / (dim + 0.05)
        grounds.setdefault(ground, text if style.reverse else back)
    assert {pair: round(value, 1) for pair, value in contrasts.items() if value < 4.5} == {}
    assert grounds["selection"] not in (grounds["background"], grounds["surface"])


@pytest.mark.parametrize("cut", range(1, len(LIGHT_REPLY)))
def test_the_terminals_answer_is_no_key_wherever_the_line_cuts_it(cut):
    decoder = InputDecoder()
    tokens = decoder.feed(LIGHT_REPLY[:cut].encode()) + decoder.feed(f"{LIGHT_REPLY[cut:]}j".encode())
    assert [token.text for token in tokens] == [LIGHT_REPLY, "j"]
    assert is_light(tokens[0].text)


@pytest.mark.parametrize(
    ("chosen", "term", "reply", "ground", "accent"),
    [
        ("", "truecolor", LIGHT_REPLY, "fbfaf6", "1f56c2"),
        ("", "truecolor", "\x1b]11;rgb:00/2b/36\x07", "17181c", "8fb2ff"),
        ("dark", "truecolor", LIGHT_REPLY, "17181c", "8fb2ff"),
        ("", "", "", "default", "cyan"),
        ("terminal", "truecolor", LIGHT_REPLY, "default", "blue"),
    ],
)
def test_the_theme_suits_the_terminal_unless_one_is_chosen(guild, chosen, term, reply, ground, accent):
    guild.request()
    write_settings(f"theme: '{chosen}'\n")
    with workbench(guild, env={"TERM": "xterm", "COLORTERM": term}) as terminal:
        assert (ASK_FOR_BACKGROUND.encode() in terminal.output) == (chosen != "dark")
        terminal.send(f"{reply}2")
        terminal.shows("No issues")
        cells = terminal.screen.buffer
        terminal.until(lambda: (cells[20][100].bg, cells[0][1].fg) == (ground, accent))
    assert states(guild) == ["pending"]
