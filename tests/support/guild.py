"""Builds content roots on disk for tests, without going through the code under test."""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

from yaml12 import format_yaml, parse_yaml

from guildboard.core import kinds
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform, rehearse
from guildboard.core.base.times import stamp
from guildboard.core.store.parsing import parse_file
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import find_root
from guildboard.core.tasks.tables import Viewer
from guildboard.core.user.runs import all_runs
from guildboard.core.user.settings import settings_path
from guildboard.core.views.board import Board
from guildboard.core.write.documents import open_document

NOW = datetime(2026, 12, 26, tzinfo=UTC)
NASTY = "[/x] <name> \x1b[31m 日本語"
NASTY_SHOWN = "[/x] <name> \\x1b[31m 日本語"


def ago(**delta):
    return stamp(NOW - timedelta(**delta))


class FakeClock:
    def __init__(self, now=NOW):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += timedelta(seconds=seconds)


def wait_for(condition, patience=20):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return result


def dead_pid():
    process = subprocess.Popen([sys.executable, "-S", "-c", ""])
    process.wait()
    return process.pid


def message(text, sender="ben", to="ada", read=False, at=None, **more):
    return {
        "from": sender,
        "to": to,
        "type": "message",
        "text": text,
        "at": at or ago(hours=1),
        "read": read,
        **more,
    }


def finding(number=1, severity="high", status="open", **more):
    return {
        "id": f"e-{number:03d}",
        "at": ago(hours=3),
        "by": "cy",
        "persona": "red-team",
        "lense": "injection",
        "kind": "finding",
        "text": f"finding {number}",
        "severity": severity,
        "severity_rationale": "it matters",
        "status": status,
        **more,
    }


class Guild:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path):
        guild = cls(path)
        guild.write("guild.config.yaml", "host_names: [boss]\n")
        for name in ("ada", "ben", "cy"):
            guild.write(f"members/{name}.yaml", {"name": name, "category": "core", "active": True})
        return guild

    @property
    def root(self):
        return find_root(self.path)

    def write(self, name, content):
        """Replaces the file at once, as guild-cli does."""
        if isinstance(content, dict):
            content = format_yaml(content).removeprefix("---\n") + "\n"
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(".tmp-test")
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
        temporary.replace(path)
        return path

    def text(self, name):
        return (self.path / name).read_bytes().decode()

    def value(self, name):
        return parse_yaml(self.text(name).removeprefix("\ufeff"))

    def files(self):
        found = (path for path in self.path.rglob("*") if path.is_file())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in found}

    def request(self, number=1, state="pending", author="ben", at=None, by="ada", **more):
        key, at = f"2026-12-25-{number:04d}", at or ago(hours=5)
        log = [{"state": "pending", "by": author, "at": at, "note": "created"}]
        if state != "pending":
            log.append({"state": state, "by": by, "at": at})
        base = {"id": key, "from": author, "action": f"request {number}", "reason": "because", "state": state}
        self.write(
            f"requests/{state}/{key}.yaml",
            {**base, "created_at": at, "status_log": log, "reviews": [], **more},
        )
        return key

    def issue(self, number=1, author="ben", **more):
        key = f"i-2026-12-25-{number:04d}"
        base = {"id": key, "from": author, "severity": "med", "area": "docs", "text": f"issue {number}"}
        self.write(f"issues/{key}.yaml", {**base, "state": "open", "created_at": ago(hours=4), **more})
        return key

    def inbox(self, owner, *messages, version=1):
        self.write(f"inbox/{owner}.yaml", {"messages": list(messages), "version": version})

    def play(self, game="design", number=1, **more):
        key = f"2026-12-24-{number:03d}"
        self.write(f"agora/games/{game}.yaml", {"slug": game, "kind": "quest", "title": f"The {game} game"})
        base = {"id": key, "game": game, "state": "playing", "started_at": ago(days=1), "started_by": "cy"}
        self.write(f"agora/plays/{game}/{key}.yaml", {**base, "moves": [], **more})
        return f"{game}/{key}"

    def review(self, *entries, number=1, **more):
        key = f"rev-2026-12-25-{number:03d}"
        base = {"id": key, "target": {"type": "file", "ref": "src/app.py"}, "state": "open"}
        opened = {"opened_at": ago(hours=6), "opened_by": "cy"}
        self.write(f"devil/reviews/{key}.yaml", {**base, **opened, "entries": list(entries), **more})
        return key

    def lock(self, pid=None, **more):
        payload = {"pid": pid or os.getpid(), "ppid": 1, "started_at": stamp(datetime.now(UTC))}
        self.write(
            ".guild-lock",
            json.dumps({**payload, "verb": "approve", "actor": "ben", "passage": "gate", **more}),
        )

    def snapshot(self):
        return Reader(self.root, FakeClock()).read()

    def board(self, actor="ada", now=NOW, **viewer):
        return Board(self.snapshot(), Viewer(actor, **viewer), now)

    def parsed(self, kind, key):
        return open_document(self.root.config, kind, key).parsed

    def records(self, kind):
        """Each id's whole record."""
        directory = self.root.config.directory(kind.directory)
        files = sorted(self.snapshot().records(kind).items())
        return {key: parse_file(kind, f.name, (directory / f.name).read_bytes()).record for key, f in files}

    def do(self, action, target=None, /, actor="ada", *, seen=None, messages=(), dry_run=False, **answers):
        answers = {name.rstrip("_").replace("_", "-"): value for name, value in answers.items()}
        intent = Intent(ACTIONS[action], actor, target, answers, seen, messages)
        return (rehearse if dry_run else perform)(self.root, intent, FakeClock())


def states(guild, kind=kinds.REQUESTS):
    return [record.state for record in guild.records(kind).values()]


def write_settings(text):

    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(text)


def open_runs(config_path):
    """Those that are running, or need a fix."""
    return tuple(run for run in all_runs(config_path) if run.state == "running" or run.needs_a_fix)
