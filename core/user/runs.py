"""The user's commands that are running, or that ended badly. One that succeeds leaves only its log."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from guildboard.core.folders import FOLDERS, name_for
from guildboard.core.user.files import read_state, write_state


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
    state: Literal["running", "failed", "unknown", "limit"] = "running"
    ending: str = ""
    output: str = ""
    """Its end, once it has failed."""
    processes: list[list[float]] = field(default_factory=list)
    """The process id and start time of the supervisor, and then of the command."""
    name: str = field(default_factory=lambda: os.urandom(6).hex())

    @property
    def path(self) -> Path:
        return _folder(self.root) / f"{self.name}.json"

    @property
    def log(self) -> Path:
        return FOLDERS.state / "logs" / f"{self.command}-{self.name}.log"

    @property
    def record(self) -> str:
        return self.values.get("GUILDBOARD_ID", "")

    def save(self) -> None:
        write_state(self.path, asdict(self))

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def watched_by(self, *pids: int) -> "Run":
        return replace(self, processes=[[pid, started] for pid in pids if (started := start_time(pid))])


def read_runs(config_path: Path) -> tuple[Run, ...]:
    """The oldest first."""
    try:
        paths = [
            Path(each.path) for each in os.scandir(_folder(str(config_path))) if each.name.endswith(".json")
        ]
    except OSError:
        return ()
    return tuple(sorted(filter(None, map(read_run, paths)), key=lambda run: (run.at, run.name)))


def read_run(path: Path) -> Run | None:
    """None once it has succeeded. If its processes are gone and none noted an exit, that is unknown."""
    run = _load(path)
    if run and run.state == "running" and not any(start_time(int(pid)) == at for pid, at in run.processes):
        again = _load(path)  # it may have ended, or been handed on, just now
        if again != run:
            return again
        return replace(run, state="unknown", ending="ended unseen, so its exit is unknown")
    return run


def start_time(pid: int) -> float | None:
    """It tells a process from a later one with the same id. None for one that has ended."""
    import psutil  # slow to import, and most users have no commands

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            # Counted from the boot, since the system's idea of when that was moves with the clock.
            return round(process.create_time() - psutil.boot_time(), 1)
    return None


def _load(path: Path) -> Run | None:
    return read_state(path, lambda stored: Run(**stored))


def _folder(config_path: str) -> Path:
    return FOLDERS.state / "runs" / name_for(os.path.realpath(config_path))
