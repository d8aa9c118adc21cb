"""A row is for its title. Whatever stands beside it gives way, in every list."""

from collections.abc import Sequence

from guildboard.core.base.spans import Span
from guildboard.tui.cells import fit, width_of

LEAST_TITLE = 46
"""Columns, with the ellipsis."""


def leaves_room(beside: Sequence[Span], title: str, width: int) -> bool:
    """Whether the title would still be whole, or have its least."""
    return width - width_of(beside) >= min(LEAST_TITLE, width_of([(title[: 2 * LEAST_TITLE], "")]))


def titled(
    before: Sequence[Span], title: Span, after: Sequence[Span], width: int, spare: Sequence[Span] = ()
) -> list[Span]:
    """A line of exactly this width. The `spare` spans are left out, in that order, to make room."""
    text, role = title
    for span in spare:
        if not leaves_room([*before, *after], text, width):
            before, after = ([each for each in side if each != span] for side in (before, after))
    return [*before, (fit(text, width - width_of([*before, *after])), role), *after]
