"""The checkout beside an earlier commit, on the same roots and in turns: is anything slower than it was?

The measures are those that the first release can take. Name parts after the commit to run only those.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from scripts.bench import headless, screen
from scripts.bench.roots import HOME, guild, root, with_and_without_code
from scripts.bench.screen import LOADED, Session, p95

CHECKOUT = Path(__file__).parents[2]
Figures = Iterator[tuple[str, float]]
"""Each measure's name, which ends in its unit, and a value of which less is better."""


def export(commit: str) -> Path:
    folder, archive = Path(HOME.name, "earlier"), Path(HOME.name, "earlier.tar")
    subprocess.run(["git", "-C", CHECKOUT, "archive", "--output", archive, commit], check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=1)
    return folder


def use(source: Path) -> None:
    """From here on, each process that we start runs this source, with a cache and a state of its own."""
    os.environ["PYTHONPATH"] = str(source)
    for kind in ("CONFIG", "STATE", "CACHE"):
        os.environ[f"XDG_{kind}_HOME"] = str(Path(HOME.name, f"{source.name}-{kind.lower()}"))


def forget_index() -> None:
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)


def reading() -> Figures:
    folder = root(10_000)
    yield "Read in a process, no index, 10,000 (ms)", headless.bare_read(folder)
    forget_index()
    yield "`status`, no index yet, 10,000 (ms)", headless.command(folder, "status", "--strict")
    yield "`status` again, 10,000 (ms)", headless.command(folder, "status", "--strict")
    headless.command(folder, "status", "--use-projection-cache")
    yield "`status`, cache hit (ms)", headless.command(folder, "status", "--use-projection-cache")
    yield "Lock held for mark-read, full inbox (ms)", headless.lock_held(folder)


def starting() -> Figures:
    yield "Launch to first frame (ms)", screen.launch_until(screen.workbench(root(1000)), "0 Needs me")


def daily() -> Figures:
    for where, folder in zip(("in a repository", "in none"), with_and_without_code(), strict=True):
        headless.command(folder, "status")
        yield f"`status`, 2,500, {where} (ms)", median(headless.command(folder, "status") for _ in range(3))
        launches = (screen.launch_until(screen.workbench(folder), "actions") for _ in range(3))
        yield f"Launch to the first key, {where} (ms)", median(launches)
        with screen.workbench(folder) as terminal:
            session = Session(terminal)
            session.loaded()
            yield f"Key to paint, p95, {where} (ms)", p95([session.key() for _ in range(60)])
            session.rest()
            yield f"Idle for 10 s, processor time, {where} (ms)", session.idle_share(10) * 10


def loading() -> Figures:
    generator = guild(50_000)
    open_work = f"(?s){len(generator.pending):,} pending.*30 unread"
    forget_index()
    yield "`status`, no index yet, 50,000 (ms)", headless.command(generator.folder, "status", "--strict")
    for index in ("index warm", "no index yet"):
        with screen.workbench(generator.folder) as terminal:
            yield f"Launch to open work and mail, {index}, 50,000 (ms)", terminal.expect(open_work)
            launched = terminal.started
            slowest = max(Session(terminal).keys_until(LOADED))
            yield f"Launch to complete under keys, {index}, 50,000 (ms)", terminal.started - launched
            yield f"Slowest key in that load, {index} (ms)", slowest
        forget_index()


def idling() -> Figures:
    with screen.workbench(root(10_000)) as terminal:
        session = Session(terminal)
        session.loaded()
        yield "Memory, loaded, 10,000 (MB)", session.megabytes()
        yield "`r` with nothing changed, 10,000 (ms)", median(session.refresh() for _ in range(5))
        yield "Idle for 70 s, processor time, 10,000 (ms)", session.idle_share(70) * 70


def working() -> Figures:
    generator = guild(50_000)
    with screen.workbench(generator.folder) as terminal:
        session = Session(terminal)
        session.loaded()
        yield "Memory, loaded, 50,000 (MB)", session.megabytes()
        yield "Key to paint, p95, 50,000 (ms)", p95([session.key() for _ in range(100)])
        yield "The same during a refresh (ms)", p95(session.keys_during_refreshes(60))
        session.rest()
        yield "`r` with nothing changed, 50,000 (ms)", median(session.refresh() for _ in range(3))
        yield "One file changed, to the screen, 50,000 (ms)", session.changes(generator.pending[0], 15)
        yield "Filter keystroke, slowest, 50,000 (ms)", max(session.type_query("1/", "migration 排他制御"))
        settled, slowest = session.burst(generator)
        yield "Burst of 2,000 files, 50,000 (ms)", settled
        yield "Slowest key in that burst (ms)", slowest


_ROUNDS = {reading: 9, starting: 31, daily: 3, loading: 3, idling: 3, working: 5}


def compare(part: Callable[[], Figures], earlier: Path) -> None:
    figures: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number in range(_ROUNDS[part]):
        for source in (earlier, CHECKOUT) if number % 2 else (CHECKOUT, earlier):
            use(source)
            for name, value in part():
                figures[name][source].append(value * 1000 if name.endswith("(ms)") else value)
    for name, values in figures.items():
        then, now = values[earlier], values[CHECKOUT]
        print(f"| {name} | {_spread(then)} | {_spread(now)} | {median(now) / median(then):.2f} |", flush=True)


def _spread(values: list[float]) -> str:
    return f"{median(values):,.0f} ({min(values):,.0f}–{max(values):,.0f})"


def main() -> None:
    commit, *parts = sys.argv[1:]
    with HOME:
        earlier = export(commit)
        print(f"| Measure: median (least–most) | {commit} | Now | Ratio |\n|---|---|---|---|")
        for part in _ROUNDS:
            if not parts or part.__name__ in parts:
                compare(part, earlier)


if __name__ == "__main__":
    main()
