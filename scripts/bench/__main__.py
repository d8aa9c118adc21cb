"""Prints each figure beside its baseline from the same run. Name parts to run only those."""

import json
import os
import platform
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.guild import start_guild
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.demo.seed import seed
from guildboard.core.user.registry import add_root
from scripts.bench import code, headless, screen
from scripts.bench.generate import END, Generator
from scripts.bench.headless import side_by_side
from scripts.bench.roots import HOME, guild, root, with_and_without_code
from scripts.bench.screen import Session, launch_until, p95


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def row(measure: str, target: str, measured: str, baseline: str) -> None:
    print(f"| {measure} | {target} | {measured} | {baseline} |", flush=True)


def ratio(measure: str, target: str, ours: float, base: float, name: str) -> None:
    row(measure, target, f"{ms(ours)}, {ours / base:.2f}x", f"{name}: {ms(base)}")


def spread(times: list[float]) -> str:
    return f"{ms(median(times))}, slowest {ms(max(times))}"


def reading() -> None:
    for records, target in ((10_000, "3x"), (50_000, "2x")):
        folder = root(records)
        headless.command(folder, "status", "--strict")
        commands = [("status",), ("list", "needs-me"), ("show", guild(records).pending[0].stem), ("team",)]
        floor, *times = side_by_side(
            partial(headless.floor, folder),
            *(partial(headless.command, folder, *words) for words in commands),
        )
        for words, seconds in zip(commands, times, strict=True):
            name = " ".join(words[:1] if words[0] == "show" else words)
            ratio(f"`{name}`, whole process, {records:,}", target, seconds, floor, "floor")
    floor, first = side_by_side(
        partial(headless.floor, folder), partial(headless.first_status, folder), rounds=3
    )
    ratio("`status` with no index yet, 50,000", "8x", first, floor, "floor")
    demo = seed(Path(HOME.name, "demo"), END).config.content_root
    model, status = side_by_side(headless.one_model, partial(headless.command, demo, "status"), rounds=21)
    ratio("`status` on the demo's guild", "0.6x", status, model, "one pydantic model")


def comparing() -> None:
    generator = Generator(Path(HOME.name, "repository"))
    generator.fill(10_000)
    folder = generator.folder
    headless.commit(folder)
    for path in sorted(folder.glob("issues/*"))[:100]:
        path.write_bytes(path.read_bytes().replace(b"\narea: ", b"\narea: x"))
    headless.command(folder, "status")
    floor, changes = side_by_side(
        partial(headless.floor, folder), partial(headless.command, folder, "changes")
    )
    ratio("`changes`, 100 of 10,000 changed", "5x", changes, floor, "floor")
    row("Lock held for mark-read, full inbox", "50 ms", ms(headless.lock_held(folder)), f"floor: {ms(floor)}")


def judging() -> None:
    records, plain = with_and_without_code()
    folder = records.parent
    usual, huge = code.git(folder, "rev-parse", "HEAD~1", "HEAD").split()
    beside = "beside 40,000 commits and 50 open changes"
    statuses = [partial(headless.command, each, "status") for each in (records, plain)]
    row(f"The first `status` {beside}", "none", ms(statuses[0]()), f"no repository: {ms(statuses[1]())}")
    ratio("A warm one", "1.3x", *side_by_side(*statuses, rounds=9), "no repository")
    with_code, without = side_by_side(partial(code.keys, records), partial(code.keys, plain), rounds=3)
    ratio("Key to paint there, p95", "1x", with_code, without, "no repository")
    idle = []
    for each in (plain, records):
        with screen.workbench(each) as terminal:
            session = Session(terminal)
            session.loaded()
            idle.append(session.idle_share(30))
    row(
        "Idle there, with git's processes",
        "+0.5%",
        f"{idle[1]:.2%} of a core",
        f"no repository: {idle[0]:.2%}",
    )
    with screen.workbench(records) as terminal:
        session = Session(terminal)
        session.loaded()
        terminal.send("/reason:check Open change\r")
        row(
            "A moved branch, to its row",
            "2,000 ms",
            spread(code.moves(folder, session, 5)),
            f"a key: {ms(without)}",
        )
    two = start_guild(Path(HOME.name, "two"), ["ada"])
    for commit in (usual, huge):
        perform(two, Intent(ACTIONS["request.create"], "ada", None, {"action": "look", "reason": commit}))
    with screen.workbench(two.config.content_root, "--code", folder) as terminal:
        session = Session(terminal)
        terminal.expect("Two thousand")
        ours, shown = (
            code.opening(session, "value_20", 9),
            median(code.git_show(folder, usual) for _ in range(9)),
        )
        row(
            "`D`, 2,000 lines",
            "50 ms",
            ms(ours),
            f"`git show`: {ms(shown)}; a key: {ms(without)}",
        )
        terminal.send("j")
        terminal.expect("Huge")
        before, ours = session.megabytes(), code.opening(session, "folded", 3)
        measured = f"{ms(ours)}, {session.megabytes() - before:+.0f} MB"
        row("`D`, 100 MB", "folded at once", measured, f"`git show`: {ms(code.git_show(folder, huge))}")


def surveying() -> None:
    folder = Path(HOME.name, "branches", "code")
    folder.parent.mkdir()
    code.repository(folder, 20_000, huge=False)
    code.git(folder, "reset", "--quiet", "--hard")
    for key in ("name", "email"):
        code.git(folder, "config", f"user.{key}", "b@example.invalid")
    code.many_branches(folder, start_guild(folder / "guild", ["ada"], ["wren"]), 300, 100)
    started = time.perf_counter()
    for _ in range(300):
        code.git(folder, "merge-tree", "--write-tree", "main", "wren/work-0")
    base = f"300 bare trial merges: {ms(time.perf_counter() - started)}"
    settings = Path(HOME.name, "guildboard/settings.yaml")
    settings.parent.mkdir(exist_ok=True)
    settings.write_text("undo_seconds: 0\n")
    with screen.workbench(folder / "guild") as terminal:
        first = terminal.expect("(?s)merge .*Open change 0.*Open change 4")
        row(
            "300 branches, 100 worktrees, 20,000 commits: rows in sight, from cold",
            "3,000 ms",
            ms(first),
            base,
        )
        row("The same: every row", "8,000 ms", ms(terminal.expect(screen.LOADED)), base)
        Session(terminal).rest()
        terminal.send("gI")
        terminal.expect("into: main")
        terminal.read(1)
        terminal.send("\r")
        row("The same: `enter` on a merge, to its row", "1,000 ms", ms(terminal.expect("merged wren/")), base)
    settings.unlink()


def landing() -> None:
    folder, settings = Path(HOME.name, "landing", "code"), Path(HOME.name, "guildboard/settings.yaml")
    folder.parent.mkdir()
    code.repository(folder, 2000, huge=False)
    code.git(folder, "reset", "--quiet", "--hard")
    for key in ("name", "email"):
        code.git(folder, "config", f"user.{key}", "b@example.invalid")
    root, test = (
        start_guild(folder / "guild", ["ada"], ["wren"]),
        ["sh", "-c", f"echo >>{folder}.runs; sleep 5"],
    )
    add_root("landing", root)
    rule = {"root": "landing", "actors": ["ada"], "filter": "reason:merge", "command": "tests"}
    settings.write_text(
        json.dumps(
            {"commands": {"tests": {"run": test, "checkout": True}}, "rules": [rule], "undo_seconds": 0}
        )
    )
    started = time.perf_counter()
    for _ in range(10):
        subprocess.run(test, check=True)
    bare, runs = time.perf_counter() - started, folder.with_suffix(".runs")
    with screen.workbench(folder / "guild") as terminal:
        terminal.expect("✓ tests")  # the trunk
        terminal.send("p")  # no rule runs while reading is paused, so all ten begin with no result
        code.open_changes(folder, root, 10)
        terminal.send("r")
        terminal.expect("Open change 9")
        Session(terminal).rest()
        runs.unlink()
        terminal.send("g" + " " * 10 + "I")
        terminal.expect("into: main")
        terminal.read(1)
        started = time.perf_counter()
        terminal.send("\rp")
        while code.git(folder, "rev-list", "--count", "--merges", "main") != "10":
            terminal.read(0.25)
        seconds = time.perf_counter() - started
        terminal.read(3)
    measured = f"{seconds / bare:.2f}x ({seconds:.1f} s), in {len(runs.read_text())} runs"
    row(
        "Landing ten accepted changes, with a 5 s test",
        "1.3x, 10 runs",
        measured,
        f"ten bare runs: {bare:.1f} s",
    )
    settings.unlink()


def launching() -> None:
    folder = root(2500)
    headless.command(folder, "status")
    empty, whole, ready = side_by_side(
        lambda: launch_until(screen.empty_app(), "first frame"),
        lambda: launch_until(screen.workbench(folder), screen.LOADED),
        lambda: launch_until(screen.workbench(folder), "actions"),
        rounds=9,
    )
    ratio("Launch to complete, 2,500", "2.4x", whole, empty, "empty app")
    ratio("And to the detail and the first key", "none", ready, empty, "empty app")
    folder = root(50_000)
    headless.command(folder, "status")
    empty, first, floor, whole = side_by_side(
        lambda: launch_until(screen.empty_app(), "first frame"),
        lambda: launch_until(screen.workbench(folder), "0 Needs me"),
        lambda: headless.floor(folder),
        lambda: launch_until(screen.workbench(folder), "fresh · complete"),
        rounds=3,
    )
    ratio("Launch to first frame, 50,000", "1.5x", first, empty, "empty app")
    ratio("Launch to complete, 50,000", "4x", whole, floor, "floor")


def working() -> None:
    with screen.empty_app() as terminal:
        terminal.expect("first frame")
        session = Session(terminal)
        session.rest()
        empty = f"empty app, p95: {ms(p95([session.key() for _ in range(100)]))}"
        few = f"empty app: {session.bytes_of_a_key() / 1000:.1f} KB"
    generator = guild(50_000)
    headless.command(generator.folder, "status")
    floor = f"floor: {ms(headless.floor(generator.folder))}"
    with screen.workbench(generator.folder) as terminal:
        session = Session(terminal)
        session.loaded()
        row("Key to paint, p95, 50,000", "16 ms", ms(p95([session.key() for _ in range(200)])), empty)
        sent = [session.bytes_of_a_key() / 1000 for _ in range(50)]
        row(
            "Sent for a key, as the list scrolls", "8 KB", f"{median(sent):.1f} KB, most {max(sent):.1f}", few
        )
        row("Key to paint during a refresh, p95", "16 ms", ms(p95(session.keys_during_refreshes(100))), empty)
        session.rest()
        row(
            "One file changed, to the screen, 50,000",
            "50 ms",
            ms(session.changes(generator.pending[0], 15)),
            floor,
        )
        for name, keys in (("filter", "1/"), ("search", "S")):
            drawn = session.type_query(keys, "migration 排他制御")
            row(f"A character typed in a {name}, with its hits, 50,000", "50 ms", spread(drawn), empty)
        for name, seconds in session.views().items():
            row(f"{name} opens, 50,000", "100 ms", ms(seconds), empty)
        settled, slowest = session.burst(generator)
        row("Burst of 2,000 files, 50,000", "2,000 ms", f"{ms(settled)}, slowest key {ms(slowest)}", floor)


def staying() -> None:
    for records, target in ((10_000, "none"), (50_000, "320 MB")):
        generator = guild(records)
        headless.command(generator.folder, "status")
        with screen.empty_app() as terminal:
            terminal.expect("first frame")
            empty = Session(terminal)
            base, base_idle = empty.megabytes(), empty.idle_share(5)
        with screen.workbench(generator.folder) as terminal:
            session = Session(terminal)
            session.loaded()
            sizes = [session.megabytes()]
            if records == 10_000:
                idle = session.idle_share(60)
                row(
                    "Idle for a minute, 10,000",
                    "0.7%",
                    f"{idle:.2%} of a core",
                    f"empty app: {base_idle:.2%}",
                )
            floor, again = side_by_side(
                lambda folder=generator.folder: headless.floor(folder), session.refresh, rounds=5
            )
            ratio(f"`r` with nothing changed, key to screen, {records:,}", "2x", again, floor, "floor")
            session.changes(generator.pending[0], 300, pause=0)
            sizes.append(session.megabytes())
            for _ in range(10):
                session.refresh()
            sizes.append(session.megabytes())
            session.type_query("S", "migration")
            sizes.append(session.megabytes())
        measured = " → ".join(f"{size:.0f}" for size in sizes) + " MB"
        row(
            f"Memory, {records:,}: loaded → 300 updates → 10 refreshes → a search",
            target,
            measured,
            f"empty app: {base:.0f} MB",
        )


def main() -> None:
    os.environ.update({f"XDG_{kind}_HOME": HOME.name for kind in ("CONFIG", "STATE", "CACHE")})
    sizes = [path.stat().st_size for path in root(10_000).rglob("*.yaml") if path.parent.name != "inbox"]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    print(f"A record has {sum(sizes) / len(sizes):,.0f} bytes on average.\n")
    print("| Measure | Target | Measured | Baseline |\n|---|---|---|---|")
    with HOME:
        for part in (
            reading,
            comparing,
            judging,
            surveying,
            landing,
            launching,
            staying,
            working,
        ):  # the last one adds records
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()


if __name__ == "__main__":
    main()
