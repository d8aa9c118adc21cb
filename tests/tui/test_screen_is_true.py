"""What the terminal shows is what a key acts on."""

import re

import pytest

from tests.support.screen import NARROW, WIDE, on_terminal


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_a_pane_that_is_returned_to_is_drawn_and_its_row_is_the_one_approved(guild, size):
    keys = [guild.request(number, action=f"job {number}.") for number in range(1, 5)]
    async with on_terminal(guild, size=size) as screen:
        for key in "10j1":
            await screen.later(20)
            await screen.press(key)
            await screen.assert_as_if_redrawn()
        assert "╭─ 1 Requests" in screen.text
        assert re.search("▌.*job 1", screen.text)
        await screen.press("a enter")
    assert f"requests/approved/{keys[0]}.yaml" in guild.files()
