"""The monitor on real folders, with the real watcher."""

import errno
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from watchdog.observers.api import BaseObserver

from guildboard.core.base.times import utc_now
from guildboard.core.live.lookout import Lookout
from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.live.watcher import Hints, Watcher
from guildboard.core.session import Session
from tests.support import CHECKOUT
from tests.support.guild import FakeClock, dead_pid, wait_for

BRIEF_LOCKS = """
import json, os, sys, time
from datetime import UTC, datetime
for n in range(10):
    now = datetime.now(UTC).isoformat()
    with open(sys.argv[1], "x") as file:
        json.dump({"pid": os.getpid(), "actor": f"agent{n}", "started_at": now}, file)
    time.sleep(0.025 * (n % 2))
    os.unlink(sys.argv[1])
    print(flush=True)
    input()
"""


class Live:
    def __init__(self, guild, clock=None, **options):
        self.clock = clock or FakeClock()
        self.monitor = RootMonitor(guild.root, Session("ada", clock=self.clock), lambda: None, **options)
        self.monitor.start()
        self.settle()

    def settle(self):
        self.monitor.reread([]).result(20)

    @property
    def update(self):
        return self.monitor.latest

    @property
    def envelope(self):
        return self.update.board.envelope(self.clock())

    def rows(self, view):
        return [f"{row.id} {row.state}" for row in self.update.board.rows(view)]

    def until(self, view, *expected):
        wait_for(lambda: self.rows(view) == list(expected))


@pytest.fixture
def follow(guild):
    started = []
    yield lambda **options: started.append(Live(guild, **options)) or started[-1]
    for live in started:
        live.monitor.stop()


def test_a_request_that_is_created_and_then_moved_is_one_row(guild, follow):
    live = follow()
    key = guild.request()
    live.until("requests", f"{key} pending")
    guild.do("request.approve", key)
    live.until("requests", f"{key} approved")
    guild.do("request.execute", key)
    live.until("requests", f"{key} executing")
    wait_for(lambda: live.update.board.snapshot.problems == [])


def test_a_paused_view_turns_stale_after_300_seconds_and_a_quiet_watched_one_does_not(follow):
    paused, watched = follow(paused=True), follow()
    for _ in range(15):
        for live in (paused, watched):
            live.clock.advance(20)
            live.settle()
    assert paused.envelope.fresh
    paused.clock.advance(1)
    watched.clock.advance(1)
    assert paused.envelope.alert_reasons == ["stale_sources"]
    assert watched.envelope.alert is False
    assert watched.update.notices == ()
    paused.monitor.refresh().result(20)
    assert paused.envelope.fresh


def test_reading_one_file_again_makes_no_source_younger(guild, follow):
    guild.issue(1)
    live = follow()
    live.clock.advance(20)
    guild.issue(2)
    wait_for(lambda: len(live.rows("issues")) == 2)
    assert {source.staleness_seconds for source in live.envelope.sources if source.last_read_at} == {20}


def test_our_own_reads_cause_no_reload(guild):
    guild.request()
    guild.issue()
    heard = []
    watcher = Watcher(guild.root, heard.append, lambda _: None)
    try:
        guild.snapshot()
        # Events keep their order within a watch, so these come after any that reading caused.
        guild.request(2)
        guild.issue(2)
        wait_for(lambda: len({store for hints in heard for store in hints.files}) == 2)
    finally:
        watcher.stop()
    names = {name for hints in heard for names in hints.files.values() for name in names}
    assert names == {"pending/2026-12-25-0002.yaml", "i-2026-12-25-0002.yaml"}
    assert not any(hints.stores or hints.config for hints in heard)


def test_while_paused_only_the_files_of_an_own_write_are_read(guild, follow):
    first, second = guild.issue(1), guild.issue(2)
    live = follow(paused=True)
    guild.issue(2, state="deferred")
    live.monitor.reread(guild.do("issue.resolve", first).written).result(20)
    assert live.rows("issues") == [f"{second} open", f"{first} resolved"]
    live.monitor.set_paused(False).result(20)
    assert live.rows("issues")[0] == f"{second} deferred"


@pytest.mark.parametrize("how", ["renamed", "deleted"])
def test_the_root_goes_away_and_returns(guild, follow, tmp_path, how):
    key = guild.issue()
    live = follow()
    shutil.copytree(guild.path, tmp_path / "spare")
    shutil.rmtree(guild.path) if how == "deleted" else guild.path.rename(tmp_path / "away")
    wait_for(lambda: "content_root" in live.envelope.alert_source_ids)
    assert not live.envelope.complete
    (tmp_path / "spare").rename(guild.path)
    wait_for(lambda: not live.envelope.alert)
    live.until("issues", f"{key} open")
    guild.issue(state="deferred")
    live.until("issues", f"{key} deferred")


def test_a_store_is_deleted_then_replaced_and_is_still_watched(guild, follow):
    guild.issue(1)
    live = follow()
    shutil.rmtree(guild.path / "issues")
    wait_for(lambda: live.update.notices == ("issues/ is gone",))
    key = guild.issue(2)
    live.until("issues", f"{key} open")
    guild.issue(2, state="deferred")
    live.until("issues", f"{key} deferred")
    assert live.update.notices == ()


def test_a_store_that_is_denied_alerts_until_it_is_allowed(guild, follow, monkeypatch):
    key, scandir = guild.issue(), os.scandir
    live = follow()

    def deny(path):
        if Path(path).name == "issues":
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", deny)
        (guild.path / "issues").chmod(0o700)
        live.until("issues", "issues unreadable")
        assert live.envelope.alert_source_ids == ["issues"]
        assert live.envelope.coverage.expected_count is None
    (guild.path / "issues").chmod(0o755)
    live.until("issues", f"{key} open")


def test_a_new_game_folder_and_its_play_appear(guild, follow):
    live = follow()
    first = guild.play("design")
    live.until("plays", f"{first} playing")
    second = guild.play("naming")
    live.until("plays", f"{first} playing", f"{second} playing")
    guild.do("play.conclude", second)
    live.until("plays", f"{first} playing", f"{second} concluded")


def test_a_store_that_is_a_symlink_is_watched(guild, follow, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (guild.path / "issues").symlink_to(tmp_path / "elsewhere")
    live = follow()
    live.until("issues", f"{guild.issue()} open")


def test_the_config_breaks_and_then_moves_a_store(guild, follow):
    key = guild.issue()
    live = follow()
    guild.write("guild.config.yaml", "paths: [\n")
    wait_for(lambda: live.envelope.alert_source_ids == ["config"])
    assert live.rows("issues") == [f"{key} open"]
    guild.write("bugs/i-2026-12-25-0007.yaml", guild.text(f"issues/{key}.yaml").replace("0001", "0007"))
    guild.write("guild.config.yaml", "paths: {issues: bugs}\n")
    live.until("issues", "i-2026-12-25-0007 open")
    (guild.path / "bugs/i-2026-12-25-0007.yaml").unlink()
    live.until("issues")
    assert not live.envelope.alert


def test_a_half_written_file_alerts_until_it_is_whole_and_an_editor_may_rename(guild, follow):
    key = guild.issue()
    path, text = guild.path / f"issues/{key}.yaml", guild.text(f"issues/{key}.yaml")
    live = follow()
    with path.open("w", encoding="utf-8") as file:
        file.write(text[:25])
        file.flush()
        wait_for(lambda: live.envelope.alert)
        file.write(text[25:])
    wait_for(lambda: not live.envelope.alert)
    path.rename(f"{path}~")
    path.write_text(text.replace("open", "deferred"), encoding="utf-8")
    live.until("issues", f"{key} deferred")


def test_at_the_inotify_limit_it_polls_says_so_and_recovers(guild, follow, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    with monkeypatch.context() as patch:
        patch.setattr(BaseObserver, "schedule", full)
        live = follow()
        assert live.update.mode == "polling"
        assert live.update.notices == ("the inotify limit is reached",)
        key = guild.issue()
        live.clock.advance(10)
        live.until("issues", f"{key} open")
    live.clock.advance(25)
    wait_for(lambda: (live.update.mode, live.update.notices) == ("watching", ()))


def test_an_overflowing_event_queue_means_a_full_read_and_polling(guild, follow):
    live = follow(poll=True)
    key = guild.issue()
    live.monitor._on_file_event(Hints(lost=True))
    live.until("issues", f"{key} open")
    assert live.update.notices == ("the event queue overflowed",)


def test_the_real_overflow_is_noticed(guild):
    limit = Path("/proc/sys/fs/inotify/max_queued_events")
    if not limit.exists() or int(limit.read_text(encoding="ascii")) > 20_000:
        pytest.skip("needs inotify with a queue of the usual size")
    guild.issue()
    command = [sys.executable, "-m", __name__, guild.path]
    pipes = {"stdout": subprocess.PIPE, "text": True, "cwd": CHECKOUT}
    with subprocess.Popen(command, **pipes) as watching:
        assert watching.stdout.readline() == "armed\n"
        subprocess.run(["kill", "-STOP", str(watching.pid)], check=True)
        for n in range(21_000):
            (guild.path / "issues" / f".noise{n % 2}").touch()
        subprocess.run(["kill", "-CONT", str(watching.pid)], check=True)
        assert watching.stdout.readline() == "lost\n"


def test_a_clock_that_steps_back_makes_no_read_look_younger(follow):
    live = follow(paused=True)
    live.clock.advance(20)
    live.settle()
    live.clock.advance(-7200)
    live.settle()
    assert live.envelope.oldest_read_seconds >= 20
    assert live.update.notices == ("the clock stepped back 2h",)


def test_after_sleep_the_view_is_read_again_and_says_why(follow):
    live = follow()
    live.clock.advance(8 * 3600)
    live.settle()
    assert live.envelope.fresh is True
    assert live.update.notices == ("asleep, or the clock jumped, for 8h",)


def test_every_lock_is_remembered_even_one_too_brief_to_read(guild, follow):
    locks = follow(clock=utc_now, paused=True).monitor.locks
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", BRIEF_LOCKS, guild.path / ".guild-lock"], **pipes) as agent:
        for n in range(1, 11):
            agent.stdout.readline()
            wait_for(lambda n=n: len(locks.history) >= n)
            os.write(agent.stdin.fileno(), b"\n")
    assert len(locks.history) == 10
    named = [hold for hold in locks.history if hold.lock.who.startswith("agent")]
    assert named
    assert all(hold.seconds > 0 for hold in named)


def test_the_death_of_a_holder_is_seen_without_an_event(guild, follow):
    locks = follow(clock=utc_now).monitor.locks
    with subprocess.Popen(
        [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
    ) as holder:
        guild.lock(holder.pid)
        wait_for(lambda: locks.current.state == "held")
    wait_for(lambda: locks.current.rule == "pid dead")
    guild.lock(dead_pid(), actor="cy")
    wait_for(lambda: locks.current.who == "cy gate approve")
    assert locks.history[-1].lock.who == "ben gate approve"


if __name__ == "__main__":
    from guildboard.core.store.root import find_root

    lost = threading.Event()
    Watcher(find_root(sys.argv[1]), lambda hints: hints.lost and lost.set(), lambda _: None)
    print("armed", flush=True)
    print("lost" if lost.wait(20) else "nothing", flush=True)
    os._exit(0)


def test_a_published_board_is_left_alone_by_the_reading_thread(guild):
    guild.request()
    published = []

    def note():
        board = monitor.latest.board
        published.append((board, set(board._memo), set(board._tables)))

    monitor = RootMonitor(guild.root, Session("ada", clock=FakeClock()), note)
    monitor.start()
    monitor.reread([]).result(20)
    guild.request(2)
    monitor.tell(Lookout.mark_seen).result(20)
    monitor.refresh().result(20)
    monitor.stop()
    assert len({id(board) for board, _, _ in published}) >= 3
    assert [(board, set(board._memo), set(board._tables)) for board, _, _ in published] == published


def test_the_tables_that_are_off_screen_are_built_on_the_reading_thread_too(guild, follow):
    guild.request()
    live = follow()
    wait_for(lambda: "activity" in live.update.board._memo)
