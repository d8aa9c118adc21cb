"""The queue of writes: each waits for its own time, and a bulk write can be stopped."""

from datetime import timedelta

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent
from guildboard.core.live.writes import Batch, WriteQueue
from guildboard.core.session import Session
from tests.support.guild import NOW, FakeClock
from tests.support.terminal import states


def approving(guild, *numbers):
    return Batch(
        guild.root, [Intent(ACTIONS["request.approve"], "ada", guild.request(each)) for each in numbers]
    )


def test_a_write_that_is_due_releases_no_other(guild):
    clock = FakeClock()
    queue = WriteQueue(Session("ada", clock=clock), lambda _: None, lambda: None)
    first, second, rehearsing = (approving(guild, number) for number in (1, 2, 3))
    for batch in (first, second, rehearsing):
        queue.hold(batch)
    first.due, second.due = NOW + timedelta(seconds=1), NOW + timedelta(seconds=3)
    clock.advance(2)
    queue.tick()
    queue.release(lambda _: False).result(20)
    assert states(guild) == ["approved", "pending", "pending"]
    assert queue.waiting == [second, rehearsing]


def test_a_bulk_write_that_is_stopped_leaves_the_other_rows_alone(guild):
    batch = approving(guild, 1, 2, 3)
    queue = WriteQueue(
        Session("ada", clock=FakeClock()), lambda _: None, lambda: setattr(batch, "stopped", True)
    )
    queue.write(batch).result(20)
    assert states(guild) == ["approved", "pending", "pending"]
