"""Searching every record, with the text in the index."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.session import Session
from guildboard.core.tasks.tables import Viewer
from guildboard.core.views.board import Board
from guildboard.core.views.query import matching_rows
from tests.support.guild import NOW, ago, finding, message

MOVES = [
    {"id": f"00{n}", "at": ago(hours=9 - n), "by": "cy", "text": text}
    for n, text in enumerate(("north", "Ｓouth\x1e"), 1)
]


@pytest.fixture
def ask(guild, cli):
    guild.request(1, "denied", deny_reason="first line\nthe 潮位 is south of here", at=ago(hours=2))
    guild.review(finding(text="south"))
    guild.inbox("ada", message("north"), message("go south", read=True, read_at=ago(minutes=1)))
    guild.play(moves=MOVES)
    return lambda *words, **ending: cli.json(*words, "--root", guild.path, **ending)["items"]


def test_every_kind_is_searched_newest_first_with_its_matching_line(guild, ask, cli):
    assert [(item["kind"], item["match"]) for item in ask("search", "SOUTH")] == [
        ("message", "go south"),
        ("request", "the 潮位 is south of here"),
        ("review", "south"),
        ("play", "Ｓouth"),
    ]
    assert [item["id"] for item in ask("search", "潮位", "--limit", "1")] == ["2026-12-25-0001"]
    assert ask("search", "south -north from:cy") == ask("search", "south -north from:cy", "--no-index") != []
    assert "No match." in cli("search", "west", "--root", guild.path)
    guild.write("issues/i-2026-12-25-0001.yaml", "west: [")
    assert "No match in what could be read" in cli("search", "west", "--root", guild.path)


@pytest.mark.parametrize(
    ("query", "verbs"),
    [
        ("north game:design", ["move 001"]),
        ("south game:design", ["move 002"]),
        ("-north game:design", ["move 002", "started", "created"]),
        ("marked", ["marked read"]),
    ],
)
def test_in_activity_a_filter_matches_an_events_own_text(ask, query, verbs):
    assert [item["state"] for item in ask("list", "activity", "--filter", query)] == verbs


@pytest.mark.parametrize("trouble", [None, "removed", "altered", "emptied"])
def test_the_text_waits_in_the_index_and_no_trouble_with_it_changes_an_answer(guild, ask, trouble):
    board = Board(Session().reader(guild.root).read(), Viewer(), NOW)
    assert not (board.snapshot.texts or any(row.search for row in board.rows("everything")))
    [database] = FOLDERS.cache.glob("index/*/*.sqlite3")
    if trouble == "removed":
        shutil.rmtree(FOLDERS.cache)
    elif trouble:
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute(
                "UPDATE requests_texts SET value = x'00'"
                if trouble == "altered"
                else "DELETE FROM inbox_texts"
            )
    for view in ("everything", "activity", "findings"):
        found = [row.id for row in matching_rows(board, view, "south")]
        assert found == [row.id for row in matching_rows(guild.board(), view, "south")] != []


def test_a_thread_is_what_was_said_in_the_order_of_time(guild, cli):
    issue = guild.issue(
        text="the idea",
        created_at=ago(hours=9),
        notes=[{"by": "cy", "text": "last word", "at": ago(hours=1)}],
    )
    key = guild.request(state="denied", reason=f"for {issue}", deny_reason="too costly")
    text = cli("thread", key, "--root", guild.path).partition("## What was said")[2]
    words = ["ben opened in i-12-25-0001", "the idea", "ada denied in 12-25-0001", "too costly", "last word"]
    assert sorted(words, key=text.index) == words


def test_a_text_that_holds_our_separators_stays_with_its_event(guild):
    notes = [{"by": "cy", "text": text, "at": ago(hours=1)} for text in ("a\x1e\x1e\x1fb", "zebra")]
    key = guild.issue(notes=notes)
    assert [row.id for row in matching_rows(guild.board(), "activity", "zebra")] == [f"{key}#1002"]
