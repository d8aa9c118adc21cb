"""Measures that need no screen. Each runs in a fresh process, with the files in the page cache."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from guildboard.core.base.folders import FOLDERS, name_for

GUILDBOARD = str(Path(sys.executable).with_name("guildboard"))
_FLOOR = """
import os, sys, time
start = time.perf_counter()
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            file.read()
print(time.perf_counter() - start)
"""
_BARE_READ = """
import sys, time
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import find_root
start = time.perf_counter()
snapshot = Reader(find_root(sys.argv[1])).read()
print(time.perf_counter() - start)
assert snapshot.envelope(snapshot.observed_at).complete
"""
_LOCK_HELD = """
import sys, time
from guildboard.core.actions.mail import MARK_READ
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.store.root import find_root
times = []
def note(event, arguments):
    if event in ("os.link", "os.remove") and str(arguments[event == "os.link"]).endswith("/.guild-lock"):
        times.append(time.perf_counter())
sys.addaudithook(note)
assert perform(find_root(sys.argv[1]), Intent(MARK_READ, "hal", "hal", {"index": sys.argv[2]})).written
print(times[-1] - times[0])
"""
_ONE_MODEL = "import pydantic\nclass Model(pydantic.BaseModel):\n    name: str"


def side_by_side(*measures: Callable[[], float], rounds: int = 5) -> list[float]:
    """Medians, with the measures taking turns so that they meet the same noise."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [median(column) for column in zip(*results, strict=True)]


def _reported(script: str, *arguments: object) -> float:
    return float(subprocess.check_output([sys.executable, "-P", "-c", script, *map(str, arguments)]))


def _whole(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def floor(root: Path) -> float:
    return _reported(_FLOOR, root)


def bare_read(root: Path) -> float:
    return _reported(_BARE_READ, root)


def command(root: Path, *words: str) -> float:
    return _whole(GUILDBOARD, *words, "--root", root, "--actor", "ada")


def first_status(root: Path) -> float:
    """With no index yet."""
    shutil.rmtree(FOLDERS.cache / "index" / name_for(root / "guild.config.yaml"), ignore_errors=True)
    return command(root, "status")


def commit(root: Path) -> None:
    git = [
        "git",
        "-C",
        root,
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.invalid",
        "-c",
        "gc.auto=0",
    ]
    for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "all"]):
        subprocess.run([*git, *words], check=True)


def one_model() -> float:
    return _whole(sys.executable, "-c", _ONE_MODEL)


def lock_held(root: Path) -> float:
    inbox = root / "inbox" / "hal.yaml"
    unread = inbox.read_bytes()
    seconds = median(_reported(_LOCK_HELD, root, index) for index in range(480, 485))
    inbox.write_bytes(unread)
    return seconds
