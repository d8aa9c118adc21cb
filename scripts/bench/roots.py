"""The roots of one run. Each is generated once, in a folder that goes when the run ends."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

from guildboard.core.store.root import find_root
from scripts.bench import code
from scripts.bench.generate import Generator

HOME = tempfile.TemporaryDirectory(prefix="guildboard-bench-")


@cache
def guild(records: int) -> Generator:
    generator = Generator(Path(HOME.name, f"guild-{records}"))
    generator.fill(records)
    return generator


def root(records: int) -> Path:
    return guild(records).folder


@cache
def with_and_without_code() -> tuple[Path, Path]:
    """The same 2,500 records: beside 40,000 commits and 50 open changes, and in no repository."""
    folder = Path(HOME.name, "code")
    code.repository(folder)
    records = shutil.copytree(root(2500), folder / "guild")
    (records / "guild.config.yaml").write_text("host_names: [boss, ada]\n")
    code.open_changes(folder, find_root(records), 50)
    return records, shutil.copytree(records, Path(HOME.name, "plain"))
