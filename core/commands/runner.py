"""Starting and stopping one of the user's commands."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from guildboard.core import programs
from guildboard.core.code.branches import Branches
from guildboard.core.code.environment import command_values
from guildboard.core.code.evidence import code_folder, code_repository
from guildboard.core.code.finder import find_evidence
from guildboard.core.errors import GuildboardError
from guildboard.core.folders import make_folder
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root
from guildboard.core.times import stamp
from guildboard.core.user.runs import Run, start_time
from guildboard.core.views.board import Board

_OURS = ("GUILDBOARD_", "GUILD_CONFIG", "GUILD_ACTOR", "GUILD_WAVE_ID")
_LOGS_KEPT = 200


class Invocation(NamedTuple):
    command: list[str]
    folder: str
    environment: dict[str, str]


def new_run(session: Session, board: Board, command: str, opened: Opened | None, reason: str) -> Run:
    """It asks git, so it is slow."""
    root, actor, facts = board.snapshot.root, board.actor, {}
    if opened:
        row, parsed = opened.row, opened.parsed
        facts = {"ID": row.id, "KIND": row.kind, "TITLE": row.title, "STATE": row.state, "REASON": reason}
        facts["FILE"] = str(root.config.directory(parsed.kind.directory) / parsed.name) if parsed else ""
        facts |= _code(session, board, opened)
    values = command_values(root, actor, facts)
    return Run(str(root.config_path), command, actor or "", stamp(session.clock()), values)


def invocation(session: Session, root: Root, run: Run) -> Invocation:
    folder = code_folder(root, session) or root.config.content_root
    with suppress(GuildboardError):
        folder = code_repository(root, session).top
    program, *arguments = map(os.path.expanduser, session.settings.commands[run.command].run)
    program = os.path.join(folder, program) if os.sep in program else program
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
    return Invocation(programs.command_line([program, *arguments]), str(folder), environment | run.values)


def note_as_starting(run: Run) -> None:
    """If we die before `start`, it then shows as unknown. Raises `OSError`."""
    run.watched_by(os.getpid()).save()


def start(session: Session, root: Root, run: Run) -> None:
    """In the background, where it outlives us. A failure to start is noted like any other."""
    try:
        job = invocation(session, root, run)._asdict()
        _make_room(run.log)
        supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", "guildboard.core.commands.supervisor"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert supervisor.stdin
        with supervisor.stdin as pipe:
            run.watched_by(supervisor.pid).save()
            pipe.write(json.dumps({**job, "run": asdict(run)}).encode())
    except OSError as error:
        replace(run, state="failed", ending=f"could not be started: {error}").save()
        return
    threading.Thread(target=supervisor.wait, name="reaper", daemon=True).start()


def stop(run: Run) -> bool:
    """False if the command has not started yet, or has ended."""
    pid, started = run.processes[-1] if run.processes else (0, 0)
    if len(run.processes) < 2 or start_time(int(pid)) != started:
        return False
    programs.end_session(int(pid), lambda: start_time(int(pid)) is None)
    return True


def _code(session: Session, board: Board, opened: Opened) -> dict[str, str]:
    """Of the record's change. Where each executor has one, of the actor's own, or else of the first."""
    try:
        branches = Branches(code_repository(board.snapshot.root, session))
        changes = find_evidence(branches, board, opened, linking=False).changes
    except GuildboardError:
        return {}
    for change in sorted(changes, key=lambda each: each.executor != board.actor)[:1]:
        return {"COMMIT": change.head, "BRANCH": change.branch or "", "BASE": change.base}
    return {}


def _make_room(log: Path) -> None:
    make_folder(log.parent)
    log.touch(0o600)
    with suppress(OSError):  # another process is tidying too
        for old in sorted(log.parent.iterdir(), key=os.path.getmtime)[:-_LOGS_KEPT]:
            old.unlink()
