"""What was typed is kept until it is sent or cleared, and what was sent is written once."""

import asyncio
import json
import os
import re
import subprocess
import sys

import pytest

from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.kinds import ISSUES, REQUESTS
from guildboard.core.store.root import Root
from guildboard.core.user.marks import read_snoozes
from tests.support.commands import with_rule
from tests.support.git import commit_code
from tests.support.guild import states
from tests.support.killed import KILLED_WRITE
from tests.support.screen import on_terminal, opened


async def fill_in(screen, action):
    await screen.press("1 +")
    await screen.type(action)
    await screen.press("tab")
    await screen.type("why")


def killed(root, files, action, target, answers, **environment):
    command = [sys.executable, "-c", KILLED_WRITE, root, str(files), action, target, json.dumps(answers)]
    assert subprocess.run(command, env=os.environ | environment, check=False).returncode == -9


async def test_a_form_is_empty_while_its_last_request_waits_and_an_undo_brings_the_text_back(guild):
    async with on_terminal(guild, "boss", undo=600) as screen:
        await fill_in(screen, "first brief")
        await screen.press("enter +")
        assert "first brief" not in screen.text
        assert "what you wrote earlier" not in screen.text
        await screen.type("second brief")
        await screen.press("escape u +")
        assert re.search("action +first brief ", screen.text)
        assert "what you wrote earlier" in screen.text
        await screen.press("enter +")
        assert re.search("action +second brief ", screen.text)
        await screen.press("ctrl+r")
        assert "second brief" not in screen.text
        await screen.press("escape")
    assert [each.action for each in guild.records(REQUESTS).values()] == ["first brief"]
    assert list(FOLDERS.state.glob("drafts/*/*")) == []


async def test_the_text_comes_back_when_the_action_fails(guild, impatient):
    async with on_terminal(guild, "boss", undo=5) as screen:
        await fill_in(screen, "first brief")
        await screen.press("enter")
        guild.lock()
        await screen.later(6)
        await screen.until("was not written")
        await screen.until(lambda: list(FOLDERS.state.glob("drafts/*/*")))
        await screen.press("+")
        assert re.search("action +first brief ", screen.text)


async def test_typing_ahead_does_not_run_on_into_a_draft_of_an_earlier_day(guild):
    key = guild.request()
    async with on_terminal(guild) as screen:
        await screen.press("d o l d escape")
    async with on_terminal(guild, reading_seconds=600) as screen:
        await screen.burst("d n e w enter")
        assert "dropped, as it was typed ahead: new‹enter›" in screen.text
        assert re.search("reason +old ", screen.text)
    assert f"requests/pending/{key}.yaml" in guild.files()


async def test_a_remark_survives_a_restart(guild):
    commit_code(guild.path, "start", {"a.py": "one\n"})
    done = commit_code(guild.path, "work", {"a.py": "two\n"})
    guild.request(state="completed", by="ben", executor="ben", completion_note=f"commit {done}")
    async with on_terminal(guild) as screen:
        await screen.press("1 D G n w h y enter q q")
    async with on_terminal(guild) as screen:
        await screen.press("1 v")
        assert "a.py:1 why" in screen.text


@pytest.mark.parametrize("files", [1, 2])
async def test_a_follow_up_that_was_killed_midway_is_not_made_twice(guild, files):
    old = guild.request(state="executing", executor="ben")
    answers = {"action": "again", "reason": "silent", "executors": "cy", "abort": "yes"}
    killed(guild.path, files, "request.follow-up", old, answers)
    async with on_terminal(guild) as screen:
        screen.app.shared.outbox().release().result(20)
        if files == 1:
            await screen.until("only partly written")
            await screen.press("!")
            assert "written: the new request" in screen.text
            assert f"missing: aborting {old}" in screen.text
            await screen.press("enter enter")
        assert "written:" not in screen.text
    aborted, new = guild.records(REQUESTS).values()
    assert aborted.failure == f"handed on as {new.id}"


async def test_an_answer_that_was_killed_midway_is_mailed_once(guild):
    issue = guild.issue()
    killed(guild.path, 1, "issue.answer", issue, {"text": "yes", "resolve": "yes"})
    async with on_terminal(guild) as screen:
        await screen.until("only partly written")
        await screen.press("!")
        assert "missing: the note on the issue" in screen.text
        await screen.press("enter enter")
    assert len(guild.value("inbox/ben.yaml")["messages"]) == 1
    assert states(guild, ISSUES) == ["resolved"]


async def test_a_form_that_is_sent_again_after_a_partial_failure_writes_only_the_rest(guild):
    guild.write("inbox/cy.yaml", "[")
    async with on_terminal(guild) as screen:
        await screen.command("inbox: broadcast")
        await screen.press("h i enter")
        assert "only partly done" in screen.text
        guild.inbox("cy")
        await screen.press("enter")
    assert [len(guild.value(f"inbox/{name}.yaml")["messages"]) for name in ("ben", "cy")] == [1, 1]


async def test_what_was_stored_through_a_symlink_is_found_by_the_real_path(guild, tmp_path, monkeypatch):
    key, other, link = guild.request(1), guild.request(2), tmp_path / "link"
    link.symlink_to(guild.path)
    config = link / "guild.config.yaml"
    killed("", 0, "request.deny", key, {"reason": "no"}, GUILD_CONFIG=str(config))
    [stored] = FOLDERS.state.glob("outbox/*/*.json")
    # As the third release spelled and placed them.
    entry = {**json.loads(stored.read_text()), "root": str(config)}
    guild.write(FOLDERS.state / "outbox" / name_for(config) / stored.name, json.dumps(entry))
    stored.unlink()
    for path, id in ((config, key), (guild.root.config_path, other)):
        snoozes = {id: {"until": None, "fingerprint": "any"}}
        place = FOLDERS.state / "snoozed" / name_for(path) / f"{name_for('ada')}.json"
        guild.write(place, json.dumps({"version": 1, "snoozes": snoozes}))
    assert set(read_snoozes(Root.at(config), "ada")) == set(read_snoozes(guild.root, "ada")) == {key, other}
    async with on_terminal(guild) as screen:
        await screen.until(f"deny {key} was not written")


async def test_all_state_and_caches_are_for_the_user_alone_old_files_too(guild, cli):
    def open_to_others():
        paths = (path for top in (FOLDERS.state, FOLDERS.cache) for path in (top, *top.rglob("*")))
        return [path for path in paths if path.stat().st_mode & 0o077]

    with_rule(guild, cli, run=["false"])
    guild.request(1, "approved", executor="ben")
    guild.request(2)
    await asyncio.to_thread(cli, "dispatch", "--once", status=1)
    await asyncio.to_thread(cli, "status", "--use-projection-cache", "--root", guild.path)
    async with opened(guild, undo=600) as screen:
        await screen.press("d x escape a enter")
        assert len(list(FOLDERS.state.glob("*/*/*.json"))) >= 3
        assert open_to_others() == []
    guild.write(FOLDERS.state / "drafts" / "20261226-000000-1.json", "{}").chmod(0o644)
    FOLDERS.state.chmod(0o755)
    await asyncio.to_thread(cli, "lock", "--root", guild.path)
    assert open_to_others() == []


async def test_keys_typed_ahead_dismiss_no_failure_that_was_not_shown(guild, impatient):
    async with on_terminal(guild, "boss", undo=5) as screen:
        for brief in ("first brief", "second brief"):
            await fill_in(screen, brief)
            await screen.press("enter")
        guild.lock()
        await screen.later(6)
        await screen.until("(and 1 more)")
        await screen.burst("! d ! d")
        assert len(screen.app.shared.outbox().unwritten(guild.root)) == 1
        await screen.until("second brief")
