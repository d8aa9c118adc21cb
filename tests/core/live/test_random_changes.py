"""Random writes, faults and repairs, checked against a model of what is on disk."""

import os
import random
import shutil
from contextlib import suppress

import pytest

from guildboard.core.base.errors import GuildboardError
from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.records.request import STATES
from guildboard.core.session import Session
from guildboard.core.store.reader import Reader
from guildboard.core.tasks.tables import Viewer
from guildboard.core.views.board import VIEWS, Board
from guildboard.core.views.links import links
from tests.support.guild import NOW, FakeClock, ago, finding, message, wait_for

DAMAGE = [b"{", b"\xff\xfe", b"- a\n", b"<<<<<<< HEAD\n", b"id: a\nid: b\n", "fifo", "symlink"]


class Mischief:
    """`damaged` is the model: the files that cannot be understood, with their former bytes."""

    def __init__(self, guild, seed):
        self.guild, self.chance, self.damaged = guild, random.Random(seed), {}

    def step(self):
        chance = self.chance
        chance.choice(
            [self.create] * 4 + [self.act] * 3 + [self.damage, self.repair, self.repair, self.remove]
        )()
        self.damaged = {path: data for path, data in self.damaged.items() if self.still_damaged(path)}

    def still_damaged(self, path):
        return os.path.lexists(path) and (path.is_symlink() or path.is_fifo() or path.read_bytes() in DAMAGE)

    def records(self):
        return sorted(path for path in self.guild.path.glob("*/**/*.yaml") if path not in self.damaged)

    def create(self):
        guild, pick, n = self.guild, self.chance.choice, self.chance.randint(1, 4)
        about, at = f"see 2026-12-25-000{self.chance.randint(1, 4)}", ago(hours=self.chance.randint(1, 9))
        concern = {"by": "cy", "lense": "devil", "verdict": "concern", "at": ago(hours=5)}
        pick(
            [
                lambda: guild.request(
                    n, pick(STATES.words), pick(["ada", "ben"]), at, reason=about, reviews=[concern]
                ),
                lambda: guild.request(n, executors=["ada"], target="same"),
                lambda: guild.issue(n, "ada", text=about, created_at=at, state=pick(["open", "resolved"])),
                lambda: guild.inbox(pick(["ada", "cy"]), *[message(about, read=n == 1)] * n),
                lambda: guild.play(pick(["go", "shogi"]), n),
                lambda: guild.review(*[finding(1)] * n, finding(2, "low"), number=n % 2),
            ]
        )()

    def act(self):
        n = self.chance.randint(1, 4)
        action, target = self.chance.choice(
            [
                *((f"request.{verb}", f"2026-12-25-000{n}") for verb in ("approve", "execute", "complete")),
                *((f"issue.{verb}", f"i-2026-12-25-000{n}") for verb in ("promote", "reopen")),
                ("inbox.mark-read", "ada"),
            ]
        )
        with suppress(GuildboardError):
            self.guild.do(action, target)

    def damage(self):
        for path in self.chance.sample(self.records(), min(1, len(self.records()))):
            how = self.chance.choice(DAMAGE)
            self.damaged[path] = path.read_bytes()
            path.unlink()
            if how == "fifo":
                os.mkfifo(path)
            elif how == "symlink":
                path.symlink_to("gone")
            else:
                path.write_bytes(how)

    def repair(self):
        for path in sorted(self.damaged)[:1]:
            self.guild.write(path, self.damaged[path])

    def remove(self):
        for path in self.chance.sample(self.records(), min(1, len(self.records()))):
            shutil.rmtree(path.parent) if self.chance.random() < 0.3 else path.unlink()


def everything(board):
    rows = {view: [(row.summary(), row.order) for row in board.rows(view)] for view in VIEWS}
    linked = [[link.id for link in links(board, row)] for row in board.rows("requests")]
    return rows, linked, board.snapshot.problems, board.envelope(NOW).coverage


@pytest.mark.parametrize("seed", range(6))
def test_the_envelope_is_complete_exactly_when_every_file_was_understood(guild, seed):
    mischief, reader, board, verdicts = Mischief(guild, seed), Reader(guild.root, FakeClock()), None, set()
    for _ in range(80):
        mischief.step()
        board = Board(reader.read(), Viewer("ada"), NOW, previous=board).prepare()
        envelope = board.envelope(NOW)
        verdicts.add(envelope.complete)
        assert envelope.complete == envelope.fresh == (not mischief.damaged)
        assert envelope.coverage.included_count == len(mischief.records())
        assert envelope.coverage.expected_count == len(mischief.records()) + len(mischief.damaged)
        assert everything(board) == everything(guild.board("ada"))
    assert verdicts == {True, False}


@pytest.mark.parametrize("seed", range(6))
def test_after_any_changes_the_live_view_equals_a_fresh_read(guild, seed):
    """The clock stands still, so no periodic read can hide a missed event."""
    mischief, monitor = (
        Mischief(guild, seed),
        RootMonitor(guild.root, Session("ada", clock=FakeClock()), lambda: None),
    )
    monitor.start()
    try:
        for _ in range(15):
            for _ in range(mischief.chance.randint(1, 8)):
                mischief.step()
            fresh = everything(guild.board("ada"))
            wait_for(lambda fresh=fresh: everything(monitor.latest.board) == fresh)
        assert not any("failed" in notice for notice in monitor.latest.notices)
    finally:
        monitor.stop()
