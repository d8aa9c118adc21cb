"""Whatever value a key holds, every view, report and action copes: it shows, refuses, or names an error."""

import json
import random
from contextlib import suppress

import pytest

from guildboard.core.actions.catalog import actions_on, intents, situation, why_not
from guildboard.core.actions.perform import perform
from guildboard.core.base.errors import GuildboardError
from guildboard.core.details.detail import detail
from guildboard.core.reports.listing import list_report
from guildboard.core.reports.records import show_report
from guildboard.core.store.opened import open_row
from guildboard.core.views.board import VIEWS
from guildboard.core.views.query import matching_rows
from guildboard.tui.panes import wording
from guildboard.tui.panes.list_state import Frame, ListState
from guildboard.tui.spans import wrapped
from guildboard.tui.widgets.row_list import Cursor
from tests.support.guild import NASTY, NOW, FakeClock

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


def attempt_every_action(guild, row):
    for action in actions_on(row):
        snapshot = guild.snapshot()
        opened = open_row(snapshot, row)
        if why_not(action, snapshot, "mika", [opened]):
            continue
        weighed = situation(snapshot, "mika", opened)
        answers = {}
        for field in (field for field in action.fields if field.required):
            offered = field.choices(weighed) if hasattr(field, "choices") else ["text"]
            answers[field.name] = field.initial(weighed) or next(iter(offered), "")
        action.quotes(weighed, answers)
        with suppress(GuildboardError):
            perform(guild.root, intents(action, "mika", [opened], answers)[0], FakeClock())


def broken_files(snapshot):
    return [store.contents.gaps.broken for store in snapshot.stores.values()]


@pytest.mark.parametrize("seed", range(12))
def test_odd_values_everywhere(demo, seed):
    chance = random.Random(seed)
    for name in sorted(demo.files().keys() - {"guild.config.yaml", "members/mika.yaml"}):
        value = demo.value(name)
        for holder, key in chance.sample(list(places(value)), 2):
            holder[key] = chance.choice(ODD)
        demo.write(name, json.dumps(value, indent=1, ensure_ascii=False))
    board = demo.board("mika", looked_at=NOW).prepare()
    snapshot = board.snapshot
    envelope = snapshot.envelope(NOW)
    frame = Frame(board, envelope, NOW, {}, str, "dark")
    assert envelope.coverage.expected_count == len(demo.files()) - 1
    for view in VIEWS:
        state = ListState(view, Cursor())
        state.show(board)
        picture = state.picture(frame, focused=True, width=80)
        assert wording.title("0 Any", view, picture)
        assert list_report(board, envelope, view, "").render("markdown")
        matching_rows(board, view, "-x -by:a -since:2d -is:mine,new -tag:a -area:a -game:a -lense:a")
        for index, row in enumerate(state.rows):
            assert view == "everything" or wording.first_line(picture, index, 80)
            assert list(wrapped(detail(board, open_row(snapshot, row.subject)).lines, 40))
            shown = show_report(board, envelope, row.subject).render("json")
            json.loads(shown.encode(), parse_constant=pytest.fail)
    rows = [row for view in ("requests", "issues", "inbox", "plays", "reviews") for row in board.rows(view)]
    for row in chance.sample([row for row in rows if row.source_id], 8):
        attempt_every_action(demo, row)
    assert broken_files(demo.snapshot()) == broken_files(snapshot)
