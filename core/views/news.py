"""What is worth a notification."""

from guildboard.core.text import count, headline, literal
from guildboard.core.views.board import Board
from guildboard.core.views.needs import Need


def new_needs(before: Board, after: Board) -> list[Need]:
    """Nothing is new to someone who has only just started to look."""
    if before.snapshot.loading or before.actor != after.actor:
        return []
    known = {(need.reason, need.id) for need in before.rows("needs-me") if isinstance(need, Need)}
    needs = (need for need in after.rows("needs-me") if isinstance(need, Need))
    return [need for need in needs if (need.reason, need.id) not in known]


def announcement(needs: list[Need]) -> str:
    return f"{count(len(needs), 'new item')}: {literal(headline(needs[0].title, 80))}"
