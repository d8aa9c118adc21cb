"""The user's commands that are running, and how the recent ones ended."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from guildboard.core.base.folders import FOLDERS
from guildboard.core.user.files import is_locked, locked, read_state, root_state, write_state

if TYPE_CHECKING:
    from filelock import FileLock

_MOST_ENDED = 300
_HOLDERS = ("starter", "supervisor")
RunState = Literal["running", "passed", "failed", "unable", "unknown", "limit", "held", "damaged", "refused"]


def new_name() -> str:
    return os.urandom(6).hex()


@dataclass(frozen=True)
class Run:
    root: str
    """The path of its config."""
    command: str
    actor: str
    at: str
    values: dict[str, str]
    """What it gets in its environment."""
    rule: str = ""
    """Empty where a key started it."""
    entry: str = ""
    """The row that the rule ran it for."""
    state: RunState = "running"
    """`limit`, `held` and `damaged` are what a rule has to say. `refused` is why a merge did not land."""
    ending: str = ""
    output: str = ""
    """Its end, once it has failed."""
    processes: list[list[float]] = field(default_factory=list)
    """The process id and start time of the supervisor, and then of the command."""
    name: str = field(default_factory=new_name)
    commit: str = ""
    """For a check: the head of the change, or the trunk's commit."""
    dismissed: bool = False
    onto: str = ""
    """For a check: the trunk's commit that the change is merged into."""
    tree: str = ""
    """The tree that it tests, by which its result is found."""
    recipe: str = ""
    """A digest of the command as it was then. A result without one counts for nothing."""
    made: str = ""
    """The commit to test, where that has been made already."""
    base: str = ""
    """Where the change starts, if it is to be merged whole after a revert."""
    worktree: list[str] = field(default_factory=list)
    """For an agent: the parts of its `TaskWorktree`."""

    @property
    def path(self) -> Path:
        return root_state("runs", os.path.realpath(self.root)) / f"{self.name}.json"

    @property
    def log(self) -> Path:
        return FOLDERS.state / "logs" / f"{self.command}-{self.name}.log"

    @property
    def record(self) -> str:
        return self.values.get("GUILDBOARD_ID", "")

    @property
    def is_notice(self) -> bool:
        return self.state in ("limit", "held", "damaged")

    @property
    def needs_a_fix(self) -> bool:
        """How a check ended is news about the work, unless it never began."""
        is_result = self.commit and not (self.is_notice or self.state == "unable")
        return not (self.state in ("running", "passed") or self.dismissed or is_result)

    def not_started(self, cause: object) -> "Run":
        state: RunState = "unable" if self.commit else "failed"
        return replace(self, state=state, ending=f"could not be started: {cause}")

    def save(self) -> None:
        write_state(self.path, asdict(self))

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def dismiss(self) -> None:
        """It leaves Needs me, and stays in its record's detail."""
        replace(self, dismissed=True).save() if self.record or self.is_notice else self.remove()

    def watched_by(self, *pids: int) -> "Run":
        return replace(self, processes=[[pid, started] for pid in pids if (started := start_time(pid))])

    @contextmanager
    def held_by(self, holder: str) -> Iterator[None]:
        """It counts as running meanwhile. No clock moves a lock, and the system frees it at any kill."""
        path = self.path.with_suffix(f".{holder}")
        with locked(path, 10):
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()

    @property
    def is_held(self) -> bool:
        return any(is_locked(self.path.with_suffix(f".{holder}")) for holder in _HOLDERS)


def all_runs(config_path: Path) -> tuple[Run, ...]:
    """The oldest first."""
    folder = root_state("runs", os.path.realpath(config_path))
    paths = (os.path.join(folder, name) for name in glob("*.json", root_dir=folder))
    return tuple(sorted(filter(None, map(read_run, paths)), key=lambda run: (run.at, run.name)))


def read_run(path: Path | str) -> Run | None:
    """One that nobody holds, whose processes are gone, and that noted no exit is unknown."""
    run = _load(path)
    if run and run.state == "running" and not run.is_held:
        if any(start_time(int(pid)) == at for pid, at in run.processes):  # it has outlived its supervisor
            return run
        again = _load(path)  # it may have ended just now
        if again != run:
            return again
        return replace(run, state="unknown", ending="ended unseen, so its exit is unknown")
    return run


def turn_to_test(config_path: Path) -> "FileLock":
    """The lock of whoever may start a root's next check. A landing holds it throughout."""
    return locked(root_state("runs", os.path.realpath(config_path), ".lock"), 0)


def running_checks(config_path: Path) -> list[Run]:
    return [run for run in all_runs(config_path) if run.commit and run.state == "running"]


def forget_old_runs(config_path: Path) -> None:
    ended = [run for run in all_runs(config_path) if run.state != "running" and not run.needs_a_fix]
    for run in ended[:-_MOST_ENDED]:
        run.remove()


def start_time(pid: int) -> float | None:
    """It tells a process from a later one with the same id. None for one that has ended."""
    import psutil  # slow to import, and most users have no commands

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            # Counted from the boot, since the system's idea of when that was moves with the clock.
            return round(process.create_time() - psutil.boot_time(), 1)
    return None


def _load(path: Path | str) -> Run | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return _parsed(os.fspath(path), (facts.st_ino, facts.st_mtime_ns, facts.st_size))


@lru_cache(maxsize=4096)
def _parsed(path: str, version: object) -> Run | None:
    return read_state(Path(path), lambda stored: Run(**stored))
