"""Whatever value a key holds, every view, report and action copes: it shows, refuses, or names an error."""

import json
import random

import pytest

from guildboard.core.actions.offers import actions_on, intents, perform_each, situation, why_not
from guildboard.core.reports.records import list_report, show_report
from guildboard.core.store.layout import STORES
from guildboard.core.views.board import VIEWS, Board
from guildboard.core.views.detail import detail
from guildboard.core.views.item import Item
from guildboard.core.views.query import filtered
from guildboard.tui.cells import wrapped
from guildboard.tui.widgets.rows import Place
from guildboard.tui.workbench import wording
from guildboard.tui.workbench.pane import Pane
from tests.guild import NASTY, NOW, FakeClock

ODD = [
    *(
        None,
        "",
        " ",
        0,
        -1,
        1.5,
        1e300,
        True,
        [],
        [None],
        [[]],
        ["a", 3],
        {},
        {"a": {"b": 1}},
        [{}],
        NASTY,
        "a/b#1",
    ),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "2026-02-30T00:00:00Z", "1969-01-01", "ADA"),
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def attempt_every_action(guild, board, item):
    for action in actions_on(item):
        if not why_not(action, board.snapshot, "mika", item):
            weighed = situation(board.snapshot, "mika", item)
            offered = {
                each.name: getattr(each, "choices", lambda _: ["text"])(weighed) for each in action.fields
            }
            answers = {
                each.name: each.initial(weighed) or offered[each.name][0]
                for each in action.fields
                if each.required
            }
            list(
                perform_each(
                    guild.root, intents(action, "mika", [item], answers), FakeClock(), lambda _: None
                )
            )
            item.file = (
                Board(guild.snapshot(), "mika", NOW)
                .snapshot.records(item.file.store)
                .get(item.record.key, item.file)
            )


@pytest.mark.parametrize("seed", range(12))
def test_odd_values_everywhere(demo, seed):
    chance = random.Random(seed)
    for name in sorted(demo.files().keys() - {"guild.config.yaml", "members/mika.yaml"}):
        value = demo.value(name)
        for holder, key in chance.sample(list(places(value)), 2):
            holder[key] = chance.choice(ODD)
        demo.write(name, json.dumps(value, indent=1, ensure_ascii=False))
    snapshot = demo.snapshot()
    board, envelope = Board(snapshot, "mika", NOW, looked_at=NOW).prepare(), snapshot.envelope(NOW)
    assert envelope.coverage.expected_count == len(demo.files()) - 1
    for view in VIEWS:
        pane = Pane([view], Place(), board)
        assert wording.title(0, pane, True)
        assert list_report(board, envelope, view).render("markdown")
        filtered(pane.rows, "-x -by:a -since:2d -is:mine,new -tag:a -area:a -game:a -lense:a", board)
        for row in pane.rows:
            assert wording.row_spans(row, pane, NOW, 80)
            assert list(wrapped(detail(board, row).lines, 40))
            json.loads(show_report(board, envelope, row).render("json").encode(), parse_constant=pytest.fail)
    items = [row for view in ("requests", "issues", "inbox", "plays", "reviews") for row in board.rows(view)]
    for item in chance.sample([item for item in items if isinstance(item, Item)], 8):
        attempt_every_action(demo, board, item)
    after = demo.snapshot()
    assert [after.holdings[store].contents.broken for store in STORES] == [
        snapshot.holdings[store].contents.broken for store in STORES
    ]
