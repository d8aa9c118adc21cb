"""The example roots of guild-cli, where GUILDBOARD_REAL_ROOTS says they are."""

from collections import Counter

import pytest

from guildboard.core import kinds
from guildboard.core.base.doc import unstyled
from guildboard.core.details.detail import detail
from guildboard.core.reports.status import counts
from guildboard.core.store.opened import open_row
from guildboard.core.tasks.tables import Viewer
from guildboard.core.views.board import VIEWS, Board
from guildboard.core.views.links import lookup
from guildboard.tui.spans import showable, width_of, wrapped
from tests.support.guild import NOW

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
    found = {
        store: +Counter(states)
        for store, states in counts(Board(snapshot, Viewer(), NOW)).items()
        if isinstance(states, dict)
    }
    mail, members = found["inbox"]["total"], len(snapshot.records(kinds.MEMBERS))
    assert (found["requests"], found["issues"], mail, found["plays"], found["reviews"], members) == ROOTS[
        name
    ]
    assert not snapshot.envelope(NOW).alert
    board = Board(snapshot, Viewer(None), NOW)
    assert all(
        detail(board, open_row(snapshot, row.subject)).lines for view in VIEWS for row in board.rows(view)
    )


@pytest.mark.parametrize(("actor", "more"), [("nao", {"review": 1, "read": 5}), ("human", {})])
def test_needs_me_in_the_morning(real_root, actor, more):
    rows = real_root("morning").board(actor).rows("needs-me")
    assert Counter(row.reason for row in rows) == {
        "decide": 4,
        "finding": 2,
        "resume": 1,
        "triage": 4,
        **more,
    }


@pytest.mark.parametrize("width", [40, 80, 160])
def test_no_review_loses_a_character(real_root, width):
    guild = real_root("morning")
    board = guild.board("nao")
    requests, reviews = guild.records(kinds.REQUESTS), guild.records(kinds.REVIEWS)
    texts = [(key, review.comment) for key, request in requests.items() for review in request.reviews]
    texts += [(key, entry.text) for key, review in reviews.items() for entry in review.entries]
    assert max(text.count("\n") for _, text in texts) > 50
    for key, text in texts:
        page = detail(board, open_row(board.snapshot, lookup(board, key)))
        lines = [line.spans for line in wrapped(page.lines, width)]
        assert max(map(width_of, lines)) <= width
        drawn = showable("".join(map(unstyled, lines)))
        assert "".join(showable(text.replace("\n", "")).split()) in "".join(drawn.split())
