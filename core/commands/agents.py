"""The agents that we start: each task's own worktree, what starts one again, and tidying up after them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from guildboard.core.base.errors import GitError, RefusedError
from guildboard.core.base.folders import FOLDERS, make_folder, name_for
from guildboard.core.base.text import headline
from guildboard.core.base.times import epoch
from guildboard.core.git.branches import Branches, BranchTips
from guildboard.core.git.merging import trunk_checkout
from guildboard.core.git.runner import Repository, real, run_as_user
from guildboard.core.git.worktrees import edit_times
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.session import Session
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.tasks.rounds import all_rounds, earlier_rounds
from guildboard.core.user.files import is_locked, locked, read_state, root_state, write_state
from guildboard.core.user.runs import Run
from guildboard.core.views.board import Board
from guildboard.core.views.signs import Question, all_questions
from guildboard.core.work.judge import Stage

_PATIENCE_SECONDS = 600


class TaskWorktree(NamedTuple):
    folder: str
    branch: str
    start: str
    request: str
    """The id of its task's first round."""

    @property
    def lock(self) -> Path:
        return FOLDERS.state / "agents" / f"{name_for(self.folder)}.lock"

    def note(self, config_path: Path | str) -> Path:
        """The file which says that we have made it."""
        return root_state("worktrees", os.path.realpath(config_path)) / f"{name_for(self.folder)}.json"


def worktree_for(board: Board, request: Row, top: Path) -> TaskWorktree:
    """A later round has that of the first. It starts from the trunk, or from the task's work so far."""
    rounds = [request, *earlier_rounds(board, request)]
    executors = request.code.executors
    name, first = board.actor if board.actor in executors else executors[0], rounds[-1].id
    so_far = (each.head for row in rounds for each in board.work(row).changes if each.is_open or each.reverts)
    start = next(so_far, board.code.latest[0].id if board.code.latest else "HEAD")
    folder = FOLDERS.data / "worktrees" / f"{top.name}-{name_for(top)[:8]}" / f"{name}-{first}"
    return TaskWorktree(str(folder), f"{name}/{first}", start, first)


@contextmanager
def working_in(place: TaskWorktree, users: Repository, config_path: str) -> Iterator[Repository]:
    """Make the worktree if it is not there. Raises `GuildboardError` and `OSError`."""
    if is_locked(place.lock):
        raise RefusedError(f"another command is running on {place.branch}")
    with locked(place.lock, 0):
        # git can fail if it adds two worktrees at once.
        with locked(place.lock.with_name("adding.lock"), _PATIENCE_SECONDS):
            folder = _folder_of(place, users, config_path)
        yield users._replace(top=Path(folder))


def _folder_of(place: TaskWorktree, users: Repository, config_path: str) -> str:
    known = Branches(users._replace(trunk="")).by_name.get(place.branch, BranchTips())
    if known.folder == str(users.top):
        raise RefusedError(f"{place.branch} is checked out in your own checkout")
    for folder in (place.folder, known.folder):
        if folder and os.path.lexists(f"{folder}/.git"):
            return folder
    make_folder(Path(place.folder).parent)
    if not known.local:
        run_as_user(users.top, "branch", "--no-track", place.branch, known.fetched or place.start)
        write_state(place.note(config_path), place._asdict())
    # Without the force, git refuses a worktree of ours whose folder the user has deleted.
    run_as_user(users.top, "worktree", "add", "--force", place.folder, place.branch)
    return place.folder


def answers_to(board: Board, request: Row) -> Iterator[tuple[Row, Row]]:
    """Each question that the actor has asked about a request, with the record that answers it."""
    for question in asked_by_the_actor(board, request):
        asked = question.row
        if asked.kind == "issue" and asked.events[-1].by != board.actor:
            yield asked, asked
        mail = (each.subject for each in board.rows("inbox") if each.subject.kind == "message")
        for row in mail:
            is_later = epoch(row.at) >= epoch(asked.at) and row.fields["from"] in question.to
            if is_later and row.key == board.actor and (request.id in row.references or not question.waits):
                yield asked, row


def asked_by_the_actor(board: Board, request: Row) -> list[Question]:
    """Their questions about a request, and those since it was made that name none."""
    own = [each for each in all_questions(board) if each.name == board.actor]
    recent = (each for each in own if not each.request and epoch(each.row.at) >= request.milestones.created)
    return [*(each for each in own if each.request == request.id), *recent]


def is_at_work(board: Board, request: Row | None) -> bool:
    return request is not None and not request.done and board.actor in dict(request.milestones.workers)


def has_walked_away(run: Run, started: float) -> bool:
    """Whether an agent that has exited has neither completed, failed nor asked, as the files are now."""
    session, root = Session(run.actor), Root.at(Path(run.root))
    board = Board(Reader(root).read(), session.viewer(root), session.clock())
    request = board.row(REQUESTS, run.record)
    asked = asked_by_the_actor(board, request) if request else []
    has_asked = any(each.waits or epoch(each.row.at) >= started for each in asked)
    return is_at_work(board, request) and not has_asked


def made_worktrees(config_path: Path) -> list[TaskWorktree]:
    paths = sorted(root_state("worktrees", os.path.realpath(config_path)).glob("*.json"))
    found = (read_state(path, lambda stored: TaskWorktree(**stored)) for path in paths)
    return sorted(filter(None, found))


def is_finished_with(place: TaskWorktree, board: Board, branches: Branches) -> bool:
    """Whether its task is merged, and neither its branch nor its folder holds anything more."""
    first = board.row(REQUESTS, place.request)
    work = board.work(all_rounds(board, first)[-1]) if first else None
    if not (work and work.stage in (Stage.MERGED, Stage.DONE)) or is_locked(place.lock):
        return False
    known = branches.by_name.get(place.branch, BranchTips())
    is_the_change = any(each.head == known.local for each in work.changes)
    if known.local and not (is_the_change or branches.on_trunk(known.local)):
        return False
    if not os.path.lexists(place.folder):
        return True
    is_on_its_branch = known.folder and real(known.folder) == real(place.folder)
    return bool(is_on_its_branch) and not edit_times(branches.git._replace(top=Path(place.folder)), ())


def tidy_up(place: TaskWorktree, branches: Branches, config_path: Path) -> str:
    """Remove it, without force. Returns why git has kept a part, if it has."""
    top, known = trunk_checkout(branches).top, branches.by_name.get(place.branch, BranchTips())
    try:
        if known.folder and real(known.folder) == real(place.folder):
            thorough = {"status.showUntrackedFiles": "all"}
            run_as_user(top, "worktree", "remove", place.folder, settings=thorough)
        if known.local:
            run_as_user(top, "branch", "--delete", place.branch)
    except GitError as error:
        return f"{place.branch}: {headline(str(error), 200)}"
    place.note(config_path).unlink(missing_ok=True)
    return ""
