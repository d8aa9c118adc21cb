"""The roots of one run. Each is generated once, in a folder that goes when the run ends."""

import tempfile
from functools import cache
from pathlib import Path

from scripts.bench.generate import Generator

HOME = tempfile.TemporaryDirectory(prefix="guildboard-bench-")


@cache
def guild(records: int) -> Generator:
    generator = Generator(Path(HOME.name, f"guild-{records}"))
    generator.fill(records)
    return generator


def root(records: int) -> Path:
    return guild(records).folder
