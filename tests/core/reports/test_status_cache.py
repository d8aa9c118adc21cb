"""`status --use-projection-cache`."""

import json
import subprocess
import sys

import pytest

from guildboard.core.base.folders import FOLDERS
from scripts.bench.generate import Generator
from tests.support.guild import ago

AUDITED = """
import sys
opened = []
reads = ("open", "os.scandir", "os.listdir")
sys.addaudithook(lambda event, given: event in reads and opened.append(str(given[0])))
from guildboard.cli.main import main
try:
    main()
finally:
    print(*opened, *sys.modules, sep="\\n", file=sys.stderr)
"""


@pytest.fixture
def cached(cli, guild):
    return lambda *more, **expected: cli.json(
        "status", "--root", guild.path, "--use-projection-cache", *more, **expected
    )


def test_a_hit_keeps_observed_at_and_is_judged_again(cli, guild, cached):
    assert cached()["cache"] == {"hit": False, "miss_reason": "no_entry"}
    guild.issue()
    cli.clock.advance(119)
    hit = cached()
    assert hit["cache"] == {"hit": True, "miss_reason": None}
    assert hit["counts"]["issues"]["open"] == 0
    envelope = hit["projection_envelope"]
    assert envelope["observed_at"] == ago()
    assert envelope["age_seconds"] == 119
    assert envelope["served_from_cache"] is True
    cli.clock.advance(200)
    assert cached("--cache-ttl", 999, "--strict", status=3)["projection_envelope"]["alert_reasons"] == [
        "stale_sources"
    ]
    line = cli("status", "--root", guild.path, "--use-projection-cache", "--cache-ttl", 999, "--oneline")
    assert line == "▲ stale · 5m ago · 0 need me · 0 pending · 0 open · 0 unread\n"
    expired = cached()
    assert expired["cache"]["miss_reason"] == "expired"
    assert expired["counts"]["issues"]["open"] == 1


def test_an_entry_from_the_future_is_a_miss(cli, cached):
    cached()
    cli.clock.advance(-60)
    assert cached()["cache"]["miss_reason"] == "expired"


def test_each_root_and_actor_has_its_own_entry(cli, cached, demo):
    cached("--actor", "ada")
    assert not cached("--actor", "ben")["cache"]["hit"]
    assert not cli.json("status", "--root", demo.path, "--actor", "ada", "--use-projection-cache")["cache"][
        "hit"
    ]
    assert cached("--actor", "ada")["cache"]["hit"]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda entry: "half a fi", "corrupt"),
        (lambda entry: [], "corrupt"),
        (lambda entry: {**entry, "counts": 3}, "corrupt"),
        (lambda entry: {**entry, "version": 2}, "other_version"),
        (lambda entry: {**entry, "projection_envelope": None}, "missing_projection_envelope"),
        (lambda entry: {**entry, "projection_envelope": {"fresh": True}}, "invalid_projection_envelope"),
    ],
)
def test_a_spoiled_entry_is_a_miss_with_its_reason_and_is_replaced(cached, spoil, reason):
    cached()
    [path] = (FOLDERS.cache / "status").iterdir()
    spoiled = spoil(json.loads(path.read_bytes()))
    path.write_text(spoiled if isinstance(spoiled, str) else json.dumps(spoiled), encoding="utf-8")
    assert cached()["cache"] == {"hit": False, "miss_reason": reason}
    assert cached()["cache"]["hit"]


def test_a_cache_that_cannot_be_written_only_costs_time(cached):
    FOLDERS.cache.parent.mkdir()
    FOLDERS.cache.touch()
    assert cached("--strict")["cache"]["hit"] is False


def test_a_hit_on_ten_thousand_records_reads_no_record_file(tmp_path):
    Generator(root := tmp_path / "large").fill(10_000)
    command = [
        sys.executable,
        "-c",
        AUDITED,
        "status",
        "--root",
        root,
        "--use-projection-cache",
        "--format=json",
    ]
    miss, hit = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2))
    assert miss.stderr.count(str(root)) > 10_000
    assert [line for line in hit.stderr.split("\n") if str(root) in line] == [str(root / "guild.config.yaml")]
    assert json.loads(hit.stdout)["counts"] == json.loads(miss.stdout)["counts"]
    assert not {"textual", "rich"} & {*miss.stderr.split("\n"), *hit.stderr.split("\n")}
