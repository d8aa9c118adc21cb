"""Prints each figure beside its baseline from the same run. Name parts to run only those."""

import os
import platform
import sys
import tempfile
from functools import cache
from pathlib import Path
from statistics import median

from scripts.bench import headless, screen
from scripts.bench.generate import Generator
from scripts.bench.headless import side_by_side
from scripts.bench.screen import Session, launch_until, p95

HOME = tempfile.TemporaryDirectory(prefix="guildboard-bench-")


@cache
def guild(records: int) -> Generator:
    generator = Generator(Path(HOME.name, f"guild-{records}"))
    generator.fill(records)
    return generator


def root(records: int) -> Path:
    return guild(records).folder


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def row(measure: str, target: str, measured: str, baseline: str) -> None:
    print(f"| {measure} | {target} | {measured} | {baseline} |", flush=True)


def ratio(measure: str, target: str, ours: float, base: float, name: str) -> None:
    row(measure, target, f"{ms(ours)}, {ours / base:.2f}x", f"{name}: {ms(base)}")


def reading() -> None:
    ten = root(10_000)
    floor, cold, status = side_by_side(
        lambda: headless.floor(ten), lambda: headless.cold_read(ten), lambda: headless.status(ten)
    )
    ratio("Cold read, 10,000", "8x", cold, floor, "floor")
    ratio("`status`, whole process, 10,000", "10x", status, floor, "floor")
    headless.status(ten, "--use-projection-cache")
    model, hit = side_by_side(
        headless.one_model, lambda: headless.status(ten, "--use-projection-cache"), rounds=21
    )
    ratio("`status`, cache hit", "1.3x", hit, model, "one pydantic model")
    five, fifty = root(5_000), root(50_000)
    small, large = side_by_side(lambda: headless.cold_read(five), lambda: headless.cold_read(fifty), rounds=3)
    ratio("Growth: cold read, 50,000", "11x", large, small, "5,000")
    row("Lock held for mark-read, full inbox", "50 ms", ms(headless.lock_held(ten)), f"floor: {ms(floor)}")


def launching() -> None:
    for records in (1_000, 10_000, 50_000):
        folder = root(records)
        empty, first = side_by_side(
            lambda: launch_until(screen.empty_app(), "first frame"),
            lambda folder=folder: launch_until(screen.workbench(folder), "0 Needs me"),
            rounds=9,
        )
        ratio(f"Launch to first frame, {records:,}", "1.5x", first, empty, "empty app")
    urgent = f"(?s){len(guild(50_000).pending):,} pending.*30 unread"
    floor, live = side_by_side(
        lambda: headless.floor(folder), lambda: launch_until(screen.workbench(folder), urgent)
    )
    row("Launch to live requests and inboxes, 50,000", "1,000 ms", ms(live), f"floor: {ms(floor)}")
    whole = launch_until(screen.workbench(folder), "fresh · complete")
    row("Launch to complete, 50,000", "none", ms(whole), f"floor: {ms(floor)}")


def working() -> None:
    with screen.empty_app() as terminal:
        terminal.expect("first frame")
        session = Session(terminal)
        session.rest()
        empty = f"empty app, p95: {ms(p95([session.key() for _ in range(100)]))}"
    generator = guild(50_000)
    floor = f"floor: {ms(headless.floor(generator.folder))}"
    with screen.workbench(generator.folder) as terminal:
        terminal.expect(" pending")
        session = Session(terminal)
        row(
            "Slowest key during the first load, 50,000", "150 ms", ms(max(session.keys_until("fresh"))), empty
        )
        session.rest()
        row("Key to paint, p95, 50,000", "33 ms", ms(p95([session.key() for _ in range(200)])), empty)
        row("The same during a refresh", "33 ms", ms(p95(session.keys_during_refreshes(100))), empty)
        session.rest()
        row(
            "One file changed, to the screen, 50,000",
            "100 ms",
            ms(session.changes(generator.pending[0], 15)),
            floor,
        )
        typed = session.filter("migration 排他制御")
        row("Filter keystroke, 50,000", "100 ms", f"{ms(median(typed))}, slowest {ms(max(typed))}", empty)
        settled, slowest = session.burst(generator)
        row("Burst of 2,000 files, 50,000", "2,000 ms", f"{ms(settled)}, slowest key {ms(slowest)}", floor)


def staying() -> None:
    for records, target in ((10_000, "170 MB"), (50_000, "500 MB")):
        generator = guild(records)
        with screen.empty_app() as terminal:
            terminal.expect("first frame")
            empty = Session(terminal)
            base, base_idle = empty.megabytes(), empty.idle_share(20)
        with screen.workbench(generator.folder) as terminal:
            session = Session(terminal)
            session.loaded()
            sizes = [session.megabytes()]
            if records == 10_000:
                idle = session.idle_share(120)
                row(
                    "Idle for 2 minutes, 10,000", "1%", f"{idle:.2%} of a core", f"empty app: {base_idle:.2%}"
                )
            floor, again = side_by_side(
                lambda folder=generator.folder: headless.floor(folder), session.refresh, rounds=9
            )
            ratio(f"`r` with nothing changed, key to screen, {records:,}", "2x", again, floor, "floor")
            session.changes(generator.pending[0], 1000, pause=0)
            sizes.append(session.megabytes())
            for _ in range(100):
                session.refresh()
            sizes.append(session.megabytes())
        measured = " → ".join(f"{size:.0f}" for size in sizes) + " MB"
        row(
            f"Memory, {records:,}: loaded → 1,000 updates → 100 refreshes",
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
        for part in (reading, launching, staying, working):  # the last one adds records
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()


if __name__ == "__main__":
    main()
