"""A working day, by keys, from an empty folder."""

import re
from datetime import timedelta

import pytest

from guildboard.core import kinds
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.times import stamp, utc_now
from guildboard.core.session import Session
from guildboard.core.user.settings import read_settings
from guildboard.tui.app import GuildboardApp
from guildboard.tui.launch import Launch
from tests.support.git import commit_code
from tests.support.guild import Guild, write_settings
from tests.support.screen import NARROW, Display


class RunningClock:
    """gate stamps the real time, so the day starts now."""

    ahead = 0

    def __call__(self):
        return utc_now() + timedelta(seconds=self.ahead)

    def advance(self, seconds):
        self.ahead += seconds


@pytest.mark.parametrize("agents", ["our actions", "the real gate"])
async def test_the_day(tmp_path, request, agents):
    guild, rings = Guild(tmp_path), []
    gate = request.getfixturevalue("guild_cli") if agents == "the real gate" else None

    def agent(name, action, target=None, /, **answers):
        if gate is None:
            return perform(guild.root, Intent(ACTIONS[action], name, target, answers))
        verb = "message" if action == "inbox.send" else action.removeprefix("request.")
        flags = (f"--{field}={value}" for field, value in answers.items())
        return gate(guild, "gate", verb, *filter(None, [target]), *flags, actor=name)

    def newest():
        return list(guild.records(kinds.REQUESTS).values())[-1]

    write_settings("undo_seconds: 0\n")
    app = GuildboardApp(Launch(tmp_path, Session(None, read_settings(), RunningClock()), reading_seconds=0))
    app.bell = lambda: rings.append(1)
    async with app.run_test(size=NARROW) as pilot:
        screen = Display(pilot)

        async def play(script):
            """A word in quotes is free text, which is not counted."""
            for part in re.findall(r"'[^']*'|\S+", script):
                await (screen.type(part[1:-1]) if part[0] == "'" else screen.press(part))

        async def first_in_the_queue(label):
            await screen.until(lambda: screen.state.rows and screen.state.rows[0].label == label)
            await screen.press("g")

        await screen.until("agents can mail you")
        await play("enter 'nao' enter")
        await screen.until("as nao (steers)")
        for name in ("bo", "cy"):
            if gate:
                gate(guild, "gate", "register", "--name", name)
            else:
                agent("nao", "member.register", name=name)
        await screen.until(lambda: len(screen.bench.parts.root.board.snapshot.members) == 3)

        await play("+ enter 'Allow sums' tab 'people ask' tab b space enter")
        first = newest()
        assert [step.state for step in first.status_log] == ["pending", "approved"]
        agent("bo", "request.execute", first.id)
        agent("bo", "inbox.send", to="nao", text="Decimals too? I am blocked until you answer")
        await first_in_the_queue("asks")
        assert rings

        await play("R 'Yes' enter")
        assert guild.records(kinds.INBOXES)["bo"].messages[0].text == "Yes"
        commit_code(tmp_path, "Start", {"app.py": "x = int(text)\n"})
        commit = commit_code(tmp_path, "Sums", {"app.py": "x = eval(text)\n"}, at=stamp(utc_now()))
        agent("bo", "request.complete", first.id, note=f"Tests pass, commit {commit[:7]}")
        await first_in_the_queue("check")

        await play("D } j j n 'runs input' enter v r enter")
        second = newest()
        assert second.state == "approved"
        assert second.reason.startswith(f"Follows {first.id}: app.py:1 runs input")
        agent("bo", "request.execute", second.id)
        await screen.until(lambda: screen.bench.parts.root.board.rows("requests")[0].state == "executing")
        await screen.later(3600)
        await first_in_the_queue("stalled")

        await play("N c enter")
        await screen.until(lambda: not screen.state.rows)

    assert not app.shared.faults
    assert read_settings().steers == ["nao"]
    assert [(each.state, each.executors[0].name) for each in guild.records(kinds.REQUESTS).values()] == [
        ("completed", "bo"),
        ("failed", "bo"),
        ("approved", "cy"),
    ]
    assert screen.keys == 26
    if gate:
        assert newest().id in gate(
            guild, "gate", "list", "--state", "approved", "--executor", "cy", actor="cy"
        )
