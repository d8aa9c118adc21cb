"""The example roots of guild-cli, where GUILDBOARD_REAL_ROOTS says they are."""

from collections import Counter

import pytest

from guildboard.core.spans import unstyled
from guildboard.core.store import layout
from guildboard.core.text import literal
from guildboard.core.views.board import VIEWS, Board
from guildboard.core.views.counts import counts
from guildboard.core.views.detail import detail
from guildboard.tui.cells import width_of, wrapped
from tests.guild import NOW

ROOTS = {
    "dogfood-session": ({"completed": 16, "pending": 1}, {"open": 4, "resolved": 4}, 7, {}, {}, 4),
    "agent-first-session": ({"completed": 3}, {}, 0, {}, {}, 3),
    "three-passages-framing": ({}, {}, 0, {"concluded": 1}, {}, 1),
    "swarm-engagement-loop": ({}, {}, 0, {"concluded": 2}, {}, 1),
    "swarm-profile": ({"pending": 5, "approved": 1}, {}, 0, {}, {}, 0),
    "morning": (
        {"completed": 20, "pending": 4},
        {"open": 4, "resolved": 9},
        18,
        {"concluded": 4, "playing": 1, "suspended": 1},
        {"open": 3, "concluded": 1},
        8,
    ),
}


@pytest.mark.parametrize("name", ROOTS)
def test_counts_and_no_error(real_root, name):
    snapshot = real_root(name).snapshot()
    found = {store: +Counter(states) for store, states in counts(snapshot, None).items()}
    mail, members = found["inbox"]["total"], len(snapshot.records(layout.MEMBERS))
    assert (found["requests"], found["issues"], mail, found["plays"], found["reviews"], members) == ROOTS[
        name
    ]
    assert not snapshot.envelope(NOW).alert
    board = Board(snapshot, None, NOW)
    assert all(detail(board, row).lines for view in VIEWS for row in board.rows(view))


@pytest.mark.parametrize(("actor", "more"), [("nao", {"review": 1, "read": 5}), ("human", {})])
def test_needs_me_in_the_morning(real_root, actor, more):
    rows = Board(real_root("morning").snapshot(), actor, NOW).rows("needs-me")
    assert Counter(row.reason for row in rows) == {
        "decide": 4,
        "finding": 2,
        "resume": 1,
        "triage": 4,
        **more,
    }


@pytest.mark.parametrize("width", [40, 80, 160])
def test_no_review_loses_a_character(real_root, width):
    board = Board(real_root("morning").snapshot(), "nao", NOW)
    texts = [
        (item, review.comment) for item in board.items(layout.REQUESTS) for review in item.record.reviews
    ]
    texts += [(item, entry.text) for item in board.items(layout.REVIEWS) for entry in item.record.entries]
    assert max(text.count("\n") for _, text in texts) > 50
    for item, text in texts:
        lines = list(wrapped(detail(board, item).lines, width))
        assert max(map(width_of, lines)) <= width
        assert "".join(literal(text.replace("\n", "")).split()) in "".join(
            literal("".join(map(unstyled, lines))).split()
        )
