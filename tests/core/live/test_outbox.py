"""The outbox: each write waits for its own time, and what is confirmed outlives the workbench."""

import subprocess
import sys

import pytest

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent
from guildboard.core.base.folders import FOLDERS
from guildboard.core.live.outbox import Batch, Outbox
from guildboard.core.session import Session
from tests.support.guild import NOW, FakeClock, finding, states
from tests.support.killed import KILLED_WRITE

# It dies just before, or just after, the nth change to a file of the root.


def approving(guild, *numbers):
    return Batch(
        guild.root, [Intent(ACTIONS["request.approve"], "ada", guild.request(each)) for each in numbers]
    )


def new_outbox(clock=None, changed=lambda: None):
    return Outbox(Session("ada", clock=clock or FakeClock()), changed)


def recovered(guild):
    outbox = new_outbox()
    outbox.recover(guild.root).result(20)
    outbox.close()
    return [each.cause for each in outbox.unwritten(guild.root)]


def test_a_write_that_is_due_releases_no_other_and_waits_for_earlier_input(guild):
    clock = FakeClock()
    outbox = new_outbox(clock)
    first, second, rehearsing = (approving(guild, number) for number in (1, 2, 3))
    for batch in (first, second, rehearsing):
        outbox.hold(batch)
    outbox.start_wait(first)
    clock.advance(2)
    outbox.start_wait(second)
    clock.advance(4)
    outbox.tick(unanswered_since=NOW)
    assert outbox.waiting == [first, second, rehearsing]
    outbox.tick()
    outbox.release(lambda _: False).result(20)
    assert states(guild) == ["approved", "pending", "pending"]
    assert outbox.waiting == [second, rehearsing]


def test_a_bulk_write_that_is_stopped_leaves_the_other_rows_alone(guild):
    batch = approving(guild, 1, 2, 3)
    new_outbox(changed=lambda: setattr(batch, "stopped", True)).write(batch).result(20)
    assert states(guild) == ["approved", "pending", "pending"]


def test_what_a_running_workbench_holds_is_left_alone_and_taking_back_removes_it(guild):
    running = new_outbox()
    running.hold(approving(guild, 1))
    assert len(list(FOLDERS.state.glob("outbox/*/*.json"))) == 1
    assert recovered(guild) == []
    running.take_back()
    running.close()
    assert [path for path in FOLDERS.state.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(
    ("action", "target", "answers", "changes", "said"),
    [
        ("request.deny", "2026-12-25-0001", '{"reason": "no"}', 0, "was not written"),
        ("request.deny", "2026-12-25-0001", '{"reason": "no"}', 1, None),
        ("issue.promote", "i-2026-12-25-0001", "{}", 1, "was only partly written"),
        ("issue.promote", "i-2026-12-25-0001", "{}", 2, None),
        ("devil.resolve", "rev-2026-12-25-001/e-001", "{}", 0, "was not written"),
        ("devil.resolve", "rev-2026-12-25-001/e-001", "{}", 1, None),
        ("inbox.send", "", '{"to": "ben", "text": "hi"}', 0, "was not written"),
        ("inbox.send", "", '{"to": "ben", "text": "hi"}', 1, None),
    ],
)
def test_after_a_kill_only_what_did_not_reach_the_disk_is_shown(
    guild, action, target, answers, changes, said
):
    key = guild.request()
    guild.issue()
    guild.review(finding(1), finding(2, status="resolved"))
    done = subprocess.run(
        [sys.executable, "-c", KILLED_WRITE, guild.path, str(changes), action, target, answers]
    )
    assert done.returncode == -9
    guild.do("request.thank", key, to="ben")
    before = guild.files()
    for _ in range(2):
        assert [cause.partition(":")[0] for cause in recovered(guild)] == ([said] if said else [])
    assert guild.files() == before
