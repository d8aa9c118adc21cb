"""A large root shows its open work first, and keeps that up to date while it reads the rest."""

import pytest

from guildboard.core import kinds
from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.session import Session
from guildboard.core.tasks.tables import Viewer
from guildboard.core.views.board import Board
from guildboard.core.views.team import all_duties
from tests.support.guild import NOW, FakeClock, message, wait_for
from tests.support.slow_root import CLOSED, SlowRoot


@pytest.fixture
def slow(guild, monkeypatch):
    slow = SlowRoot(guild, monkeypatch)
    yield slow
    slow.finish()


@pytest.fixture
def start(guild):
    monitors, boards = [], []

    def start(**options):
        def note():
            boards.append(monitor.latest.board)

        monitor = RootMonitor(guild.root, Session("ada", clock=FakeClock()), note, **options)
        monitors.append(monitor)
        monitor.start()
        return monitor, boards

    yield start
    for monitor in monitors:
        monitor.stop()


def read_at_once(guild):
    return Board(Session().reader(guild.root).read(), Viewer("ada"), NOW)


def states(board):
    return {row.id: row.state for row in board.rows("requests") if not row.done or row.state == "denied"}


def test_open_work_and_mail_come_first_and_claim_no_more(guild, slow, start):
    key = guild.request()
    guild.issue()
    guild.inbox("ada", message("hello"))
    monitor, _ = start()
    wait_for(lambda: monitor.latest.board.rows("requests"))
    early = monitor.latest.board
    envelope = early.snapshot.envelope(NOW)
    assert [row.id for row in early.rows("requests")] == [key]
    assert [need.reason for need in early.rows("needs-me")] == ["decide", "read"]
    assert not envelope.complete
    assert {"requests", "issues"} <= set(envelope.alert_source_ids)
    slow.finish()
    wait_for(lambda: not monitor.latest.board.snapshot.loading)
    whole = monitor.latest.board
    assert whole.snapshot.envelope(NOW).complete
    assert whole.rows("requests") == read_at_once(guild).rows("requests")
    assert list(whole.rows("activity")) == list(read_at_once(guild).rows("activity"))
    assert not monitor.news
    assert not whole.arrived


def test_team_has_the_open_work_while_the_rest_is_read(guild, slow, start):
    key = guild.request(state="executing")
    monitor, _ = start()
    wait_for(lambda: monitor.latest.board.rows("requests"))
    early = monitor.latest.board
    assert early.snapshot.loading
    assert {duty.id for duty in all_duties(early)} == {key}
    slow.finish()
    wait_for(lambda: not monitor.latest.board.snapshot.loading)
    assert all_duties(monitor.latest.board) == all_duties(read_at_once(guild))


@pytest.mark.parametrize("paused", [False, True])
def test_a_write_shows_at_once_and_the_whole_read_does_not_undo_it(guild, slow, start, paused):
    key = guild.request()
    monitor, boards = start(paused=paused)
    slow.allow(1)
    wait_for(lambda: slow.reads == 1)
    guild.do("request.approve", key)
    shown = monitor.reread([guild.path / f"requests/approved/{key}.yaml"])
    slow.allow(2)
    shown.result(20)
    assert monitor.latest.board.snapshot.loading
    assert states(monitor.latest.board) == {key: "approved"}
    boards.clear()
    slow.finish()
    wait_for(lambda: boards and not boards[-1].snapshot.loading)
    assert all(states(board) == {key: "approved"} for board in boards)


def test_a_refresh_is_done_only_after_the_first_read(guild, slow, start):
    guild.request()
    monitor, _ = start()
    refreshed = monitor.refresh()
    slow.allow(3)
    wait_for(lambda: slow.reads == 3)
    assert not refreshed.done()
    slow.finish()
    refreshed.result(20)
    assert len(monitor.latest.board.snapshot.records(kinds.REQUESTS)) == CLOSED + 1


def test_leaving_the_root_ends_the_read(guild, slow, start):
    guild.request()
    monitor, _ = start()
    wait_for(lambda: monitor.latest.board.rows("requests"))
    monitor.stop()
    slow.finish()
    wait_for(lambda: not monitor._thread.is_alive())
    assert slow.reads <= 1
    assert monitor.latest.notices == ()


def test_a_small_root_is_shown_whole(guild, start):
    guild.request()
    guild.request(2, "completed")
    _, boards = start()
    wait_for(lambda: boards and not boards[-1].snapshot.loading)
    assert {len(board.rows("requests")) for board in boards} <= {0, 2}
