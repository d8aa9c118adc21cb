"""Starting and stopping one of the user's commands."""

import json
import os
import sysconfig
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from guildboard.core.base import programs
from guildboard.core.base.errors import BadConfigError, GuildboardError, StoppedError
from guildboard.core.base.folders import make_folder
from guildboard.core.base.programs import Stop, start_our_own
from guildboard.core.base.times import stamp
from guildboard.core.commands.agents import worktree_for
from guildboard.core.commands.instructions import prompt_for
from guildboard.core.commands.supervisor import Invocation
from guildboard.core.git.branches import GitCommit
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.runner import users_environment
from guildboard.core.records.request import Request
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import STORE_FOLDERS, Root, find_root
from guildboard.core.user.runs import Run, forget_old_runs, read_run, start_time
from guildboard.core.views.board import Board
from guildboard.core.work.evidence import code_folder, code_repository
from guildboard.core.work.survey import Surveyor

_OURS = ("GUILDBOARD_", "GUILD_CONFIG", "GUILD_ACTOR", "GUILD_WAVE_ID")
_LOGS_KEPT = 200
_LOOK_SECONDS = 0.03


def new_run(
    session: Session,
    board: Board,
    command: str,
    opened: Opened | None,
    reason: str,
    change: CodeChange | None = None,
    answers: Sequence[str] = (),
) -> Run:
    """`change` is the one that it is for. `answers` are for an agent that is started again."""
    root, actor, facts = board.snapshot.root, board.actor, {}
    if opened:
        row, parsed = opened.row, opened.parsed
        facts = {"ID": row.id, "KIND": row.kind, "TITLE": row.title, "STATE": row.state, "REASON": reason}
        facts["FILE"] = str(root.config.directory(parsed.kind.directory) / parsed.name) if parsed else ""
    if change:
        facts |= {"COMMIT": change.head, "BRANCH": change.branch or "", "BASE": change.base}
    settings = session.settings.commands.get(command)
    place = None
    if settings and settings.worktree and opened and isinstance(opened.record, Request):
        place = worktree_for(board, opened.row, code_repository(root, session).top)
        facts["BRANCH"] = place.branch
        trunk = board.code.trunk or "the trunk"
        facts["PROMPT"] = prompt_for(actor or "", opened.record, lead_of(board), trunk, answers)
    values, now = command_values(root, actor, facts), stamp(session.clock())
    run = Run(str(root.config_path), command, actor or "", now, values, worktree=[*(place or ())])
    if not (change and settings and settings.checkout and command != "merge"):
        return run
    if not settings.is_check:
        return replace(run, commit=change.head)
    run = replace(run, commit=change.head, onto=change.onto, tree=change.tree, recipe=settings.digest)
    if change.is_open:
        return replace(run, base=change.base if change.reverts else "")
    return replace(run, made=change.landed_as[-1] if change.landed_as else change.head, onto="")


def lead_of(board: Board) -> str:
    """Whom agents are to ask: the first who steers and has an inbox."""
    return next((name for name in board.steerers if name in board.snapshot.members), "LEAD")


def trunk_as_change(commit: GitCommit) -> CodeChange:
    """For a check of the trunk itself."""
    return CodeChange("", None, "", commit.id, "", merge="merged", tree=commit.tree)


def changes_of(surveyor: Surveyor, board: Board, opened: Opened) -> list[CodeChange]:
    """As git has them now. Where each executor has one, the actor's own is first."""
    try:
        changes = surveyor.look(board, opened).changes
    except GuildboardError:
        return []
    return sorted(changes, key=lambda each: each.executor != board.actor)


def invocation(session: Session, root: Root, run: Run) -> Invocation:
    settings = session.settings.commands[run.command]
    top = code_folder(root, session) or home_of(root)
    with suppress(GuildboardError):
        top = code_repository(root, session).top
    is_at_home = settings.cwd == "root" or guild_found_from(top) not in (None, root.identity)
    folder = home_of(root) if is_at_home and not (run.commit or run.worktree) else top

    def found(words: Sequence[str]) -> list[str]:
        program, *arguments = map(os.path.expanduser, words)
        if os.sep not in program:
            return programs.command_line([program, *arguments])
        return [program if run.commit else os.path.join(top, program), *arguments]

    inherited = users_environment() if run.commit or run.worktree else os.environ
    environment = {name: value for name, value in inherited.items() if not name.startswith(_OURS)}
    environment |= run.values | ({"GUILDBOARD_RUN": run.name} if run.commit else {})
    if run.worktree:  # its prompt has our commands, and we may have been started by our whole path
        environment["PATH"] = environment.get("PATH", os.defpath) + os.pathsep + sysconfig.get_path("scripts")
    setup = found(settings.setup) if settings.setup else ()
    return Invocation(found(settings.run), str(folder), environment, settings.timeout, setup)


@contextmanager
def starting(run: Run) -> Iterator[None]:
    """Notes it as running, so that a kill before `start` shows as unknown. An error takes the note back."""
    with run.held_by("starter"):
        run.save()
        try:
            yield
        except Exception:
            run.remove()
            raise


def start(session: Session, root: Root, run: Run, *, spoiling: bool = False) -> None:
    """Within `starting`. It goes on in the background, and outlives us."""
    try:
        job = invocation(session, root, run)._replace(spoiling=spoiling)._asdict()
        _make_room(root, run.log)
        supervisor = start_our_own("-m", "guildboard.core.commands.supervisor", start_new_session=True)
        assert supervisor.stdin and supervisor.stdout
        with supervisor.stdin as pipe:
            pipe.write(json.dumps({**job, "run": asdict(run)}).encode())
        with supervisor.stdout as pipe:
            pipe.readline()
    except OSError as error:
        run.not_started(error).save()
        return
    threading.Thread(target=supervisor.wait, name="reaper", daemon=True).start()


def wait_for(run: Run, given_up: Stop) -> Run:
    """The run as it ended. Raises `StoppedError` once it is `given_up`, and leaves it running."""
    while (now := read_run(run.path)) and now.state == "running":
        if given_up():
            raise StoppedError("it was cancelled")
        time.sleep(_LOOK_SECONDS)
    return now or replace(run, state="unknown", ending="ended unseen")


def run_check(session: Session, root: Root, run: Run, given_up: Stop, spoiling: bool = False) -> Run:
    """Start it, and wait for its result. One that is `given_up` is stopped, and leaves none."""
    with starting(run):
        start(session, root, run, spoiling=spoiling)
    try:
        return wait_for(run, given_up)
    except GuildboardError:
        while (now := read_run(run.path)) and now.state == "running":
            stop(now)
            time.sleep(_LOOK_SECONDS)
        run.remove()
        raise


def stop(run: Run) -> bool:
    """False if the command has not started yet, or has ended."""
    pid, started = run.processes[-1] if run.processes else (0, 0)
    if len(run.processes) < 2 or not (run.is_held or start_time(int(pid)) == started):
        return False
    programs.end_session(int(pid), lambda: start_time(int(pid)) is None)
    return True


def _make_room(root: Root, log: Path) -> None:
    with suppress(OSError):  # another process is tidying too, or the disk is full
        make_folder(log.parent)
        log.touch(0o600)
        forget_old_runs(root.config_path)
        for old in sorted(log.parent.iterdir(), key=os.path.getmtime)[:-_LOGS_KEPT]:
            old.unlink()


def command_values(root: Root, actor: str | None, facts: Mapping[str, str]) -> dict[str, str]:
    """`facts` are about its record, by the ends of their names."""
    values = {
        "GUILD_ACTOR": actor or "",
        "GUILD_CONFIG": str(root.config_path) if root.config_path.exists() else "",
        "GUILDBOARD_ROOT": str(home_of(root)),
        "GUILDBOARD_STORES": "\n".join(map(str, _stores_with_files(root))),
        "GUILD_WAVE_ID": facts["ID"] if facts.get("KIND") == "request" else "",
        **{f"GUILDBOARD_{name}": text for name, text in facts.items()},
    }
    return {name: _storable(text) for name, text in values.items() if text}


def home_of(root: Root) -> Path:
    """The content root, unless gate would not find the guild's config from there."""
    content_root = root.config.content_root
    is_found = not root.config_path.exists() or guild_found_from(content_root) == root.identity
    return content_root if is_found else root.config_path.parent


def guild_found_from(folder: Path) -> Path | None:
    """The identity of the guild that gate 0.4 would use there, since it ignores `GUILD_CONFIG`."""
    try:
        return find_root(folder).identity
    except BadConfigError:
        return folder
    except GuildboardError:
        return None


def _stores_with_files(root: Root) -> list[Path]:
    stores = sorted(map(root.config.directory, STORE_FOLDERS))
    return [each for each in stores if any(files for _, _, files in os.walk(each))]


def _storable(text: str) -> str:
    """An environment holds neither a NUL nor half a surrogate pair."""
    try:
        return os.fsdecode(os.fsencode(text)).replace("\0", "")
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode().replace("\0", "")
