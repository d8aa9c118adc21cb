"""The lock's rules, and writers that race or die. Real processes throughout."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import timedelta

import pytest

from guildboard.core import kinds
from guildboard.core.base.errors import ConflictError, LockBusyError, RefusedError
from guildboard.core.base.times import stamp, utc_now
from guildboard.core.store.lock import read_lock
from guildboard.core.write import locking
from tests.support.guild import Guild, dead_pid, message

WRITER = """
import sys
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.errors import LockBusyError
from guildboard.core.store.root import find_root
root, name = find_root(sys.argv[1]), sys.argv[2]
print("ready", flush=True)
sys.stdin.read()
for n in range(25):
    text = f"{name}-{n}"
    action, answers = [
        ("request.create", {"action": text, "reason": "r"}),
        ("issue.add", {"severity": "low", "area": "a", "text": text}),
        ("inbox.send", {"to": "ada", "text": text}),
    ][n % 3]
    while True:
        try:
            print(action, perform(root, Intent(ACTIONS[action], "ben", None, answers)).results[0].id, text)
            break
        except LockBusyError:
            pass
"""
# Signals itself just before the n-th call that changes something in the root.
DYING = """
import os, signal, sys
from guildboard.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup ignores it
root, number, left = sys.argv.pop(1), int(sys.argv.pop(1)), [int(sys.argv.pop(1))]
def step(frame, event, function):
    changes = ("link", "replace", "unlink", "mkdir", "fsync", "chmod", "flush")
    on_disk = event == "c_call" and type(function.__self__).__name__ in ("module", "BufferedWriter")
    if on_disk and function.__name__ in changes and "cli" not in frame.f_code.co_filename.split("/"):
        left[0] -= 1
        if left[0] == 0:
            os.kill(os.getpid(), number)
sys.argv += ["--root", root, "--actor", "ada"]
import guildboard.core.actions.catalog, guildboard.core.actions.perform, ruamel.yaml
sys.setprofile(step)
main()
"""


@pytest.fixture
def sleeper():
    with subprocess.Popen(
        [sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        yield process.pid


def judged(guild):
    lock = read_lock(guild.path, utc_now())
    return lock.state, lock.rule


def test_the_reclaim_rules_in_order(guild, sleeper, monkeypatch):
    assert judged(guild) == ("free", "")
    guild.lock(sleeper, host="elsewhere")
    assert judged(guild) == ("held", "pid alive")
    guild.lock(sleeper, started_at="2001-01-01T00:00:00Z")
    assert judged(guild) == ("stale", "taken before boot")
    guild.lock(dead_pid())
    assert judged(guild) == ("stale", "pid dead")
    monkeypatch.setenv("GUILD_LOCK_MAX_AGE_MS", "1")
    earlier = stamp(utc_now() - timedelta(milliseconds=50))
    guild.lock(sleeper, started_at=earlier)
    assert judged(guild) == ("stale", "older than GUILD_LOCK_MAX_AGE_MS")
    guild.lock(os.getppid(), started_at=earlier)
    assert judged(guild) == ("held", "pid alive")


def as_file(text):
    return lambda path: path.write_text(text, encoding="utf-8")


MALFORMED = {
    "empty": as_file(""),
    "garbage": as_file("\0{{"),
    "list": as_file("[1]"),
    "deep": as_file("[" * 100_000),
    "huge": as_file(" " * 2**22),
    "directory": lambda path: (path / "theirs").mkdir(parents=True),
    "fifo": os.mkfifo,
    "symlink": lambda path: path.symlink_to("guild.config.yaml"),
    **{
        f"pid {pid[:9]}": as_file(f'{{"pid": {pid}}}')
        for pid in ("-1", "0", "9" * 5000, "2147483648", '"7"', "true", "NaN")
    },
}


@pytest.mark.parametrize("kind", MALFORMED)
def test_a_malformed_lock_is_stale_after_two_seconds_and_then_reclaimed(guild, kind):
    path = guild.path / ".guild-lock"
    MALFORMED[kind](path)
    assert judged(guild) == ("held", "being written")
    os.utime(path, (time.time() - 3,) * 2, follow_symlinks=False)
    assert judged(guild)[0] == "stale"
    assert guild.do("issue.resolve", guild.issue()).written
    assert judged(guild)[0] == "free"
    assert (guild.path / "guild.config.yaml").exists()


def test_a_live_lock_is_never_taken_or_cleared(guild, sleeper, impatient):
    key = guild.issue()
    guild.lock(sleeper)
    before = guild.files()
    with pytest.raises(LockBusyError, match="ben gate approve"):
        guild.do("issue.resolve", key)
    with pytest.raises(RefusedError, match="not stale"):
        guild.do("lock.clear")
    assert guild.files() == before


def test_a_stale_lock_can_be_cleared(guild):
    guild.lock(dead_pid())
    assert "ben gate approve" in guild.do("lock.clear", actor=None).summary
    assert judged(guild)[0] == "free"


def test_our_lock_is_filled_and_is_removed_only_if_it_is_still_ours(guild):
    with locking.holding_lock(guild.path, actor="ada", passage="gate", verb="deny"):
        payload = json.loads(guild.text(".guild-lock"))
        assert payload["pid"] == os.getpid()
        assert payload["guild_cli_version"][:11] == "guildboard/"
        guild.lock(actor="cy")
    assert json.loads(guild.text(".guild-lock"))["actor"] == "cy"


def test_eight_writers_lose_no_write_and_reuse_no_id(guild):
    guild.lock(dead_pid())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, guild.path, f"w{n}"], **pipes) for n in range(8)
    ]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 8
    for writer in writers:
        writer.stdin.close()
    acknowledged = {tuple(line.split()) for writer in writers for line in writer.stdout}
    assert [writer.wait() for writer in writers] == [0] * 8
    inbox = guild.records(kinds.INBOXES)["ada"]
    stored = {
        *(("request.create", key, record.action) for key, record in guild.records(kinds.REQUESTS).items()),
        *(("issue.add", key, record.text) for key, record in guild.records(kinds.ISSUES).items()),
        *(("inbox.send", "ada", each.text) for each in inbox.messages),
    }
    assert len(acknowledged) == 200
    assert stored == acknowledged
    assert inbox.version == 64
    assert [name for name in guild.files() if "/." in f"/{name}"] == []


WRITES = {
    "move": (
        ["request.approve", "2026-12-25-0001"],
        lambda s: s.records(kinds.REQUESTS)["2026-12-25-0001"].revision,
    ),
    "replace": (["inbox.mark-read", "ada"], lambda s: s.records(kinds.INBOXES)["ada"].revision),
    "create": (
        ["issue.add", "--severity=low", "--area=a", "--text=b"],
        lambda s: 1 + len(s.records(kinds.ISSUES)),
    ),
}


@pytest.mark.parametrize(
    ("kind", "number"),
    [
        *((kind, signal.SIGKILL) for kind in WRITES),
        ("move", signal.SIGTERM),
        ("replace", signal.SIGHUP),
        ("create", signal.SIGINT),
    ],
)
def test_a_writer_stopped_at_each_step(tmp_path, kind, number):
    arguments, version = WRITES[kind]
    seen = set()
    for step in range(1, 100):
        guild = Guild.create(tmp_path / str(step))
        guild.request()
        guild.inbox("ada", message("hi"))
        command = [sys.executable, "-c", DYING, guild.path, str(int(number)), str(step), "do", *arguments]
        if subprocess.run(command, capture_output=True, check=False).returncode == 0:
            break
        snapshot = guild.snapshot()
        assert [problem for problem in snapshot.problems if problem.severity == "error"] == []
        seen.add(version(snapshot))
        if number != signal.SIGKILL:
            assert [name for name in guild.files() if "/." in f"/{name}"] == []
        assert guild.do(
            "request.review", "2026-12-25-0001", lense="user", verdict="ok", comment="next"
        ).written
    assert step > 6
    assert seen == ({1, 2} if number == signal.SIGKILL else {2})


def test_a_lock_that_was_taken_again_is_not_reclaimed(guild, monkeypatch):
    guild.lock(dead_pid())

    def read_then_replace(*arguments):
        lock = read_lock(*arguments)
        monkeypatch.setattr(locking, "read_lock", read_lock)
        guild.lock(actor="cy")
        return lock

    monkeypatch.setattr(locking, "read_lock", read_then_replace)
    assert locking.reclaim(guild.path) is None
    assert '"cy"' in guild.text(".guild-lock")


@pytest.mark.parametrize(("seen", "error"), [(False, RefusedError), (True, ConflictError)])
def test_the_record_is_checked_again_under_the_lock(guild, monkeypatch, seen, error):
    key = guild.request()
    parsed = guild.parsed(kinds.REQUESTS, key) if seen else None

    def denied_meanwhile(*arguments, **options):
        (guild.path / f"requests/pending/{key}.yaml").unlink()
        guild.request(state="denied")
        return locking.holding_lock(*arguments, **options)

    monkeypatch.setattr("guildboard.core.actions.perform.holding_lock", denied_meanwhile)
    with pytest.raises(error):
        guild.do("request.approve", key, seen=parsed)
    assert [name for name in guild.files() if key in name] == [f"requests/denied/{key}.yaml"]
