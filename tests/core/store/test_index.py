"""The index changes no answer, whatever happens to the root or to it."""

import io
import os
import random
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from guildboard.cli.reports import LISTS
from guildboard.core import kinds
from guildboard.core.base.folders import FOLDERS
from guildboard.core.session import Session
from guildboard.core.store import index, parsing, workers
from guildboard.core.store.parsing import code_version
from guildboard.core.store.reader import Reader
from guildboard.core.store.texts import texts_of
from tests.support.guild import Guild, write_settings
from tests.support.pipes import output_despite_a_stop

REPORTS = (
    *(("list", name) for name in LISTS),
    *(("status",), ("team",), ("digest",), ("list", "requests", "--filter", "gauge,潮見")),
    *(("show", "2026-12-25-0008"), ("thread", "2026-12-25-0008")),
)


def databases():
    return sorted(FOLDERS.cache.glob("index/*/*.sqlite3"))


def entries(table="issues_rows"):
    with closing(sqlite3.connect(databases()[0])) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def read(guild):
    return Session().reader(guild.root).read()


def rows_and_texts(snapshot):
    files = [file for kind in kinds.KINDS for _, file in sorted(snapshot.records(kind).items())]
    rows = [row for file in files for row in file.rows]
    return snapshot.problems, [row._replace(search="") for row in rows], texts_of(snapshot, rows)


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that this process parses."""
    names, parse_packed = [], parsing.parse_packed

    def noting(kind, name, data):
        names.append(name)
        return parse_packed(kind, name, data)

    monkeypatch.setattr(parsing, "parse_packed", noting)
    return names


def disturb(guild, chance):
    files = sorted(path for path in guild.path.glob("*/**/*.yaml") if "0008" not in path.name)
    path, [database] = chance.choice(files), databases() or [None]
    match chance.choice(("edit", "edit", "move", "remove", "config", "flip", "flip", "page", "cut", "swap")):
        case "edit":
            facts, data = path.stat(), bytearray(path.read_bytes())
            data[chance.randrange(len(data))] = chance.choice(b"aeiz19")
            path.write_bytes(data)
            os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
        case "move":
            path.rename(chance.choice(files).with_name(path.name))
        case "remove":
            path.unlink()
        case "config":
            store = chance.choice(("issues", "ctx", "inbox"))
            guild.write(
                "guild.config.yaml",
                f"host_names: [{chance.choice(('mika', 'zoe'))}]\npaths: {{issues: {store}}}\n",
            )
        case "swap" if database:
            with closing(sqlite3.connect(database)) as connection, connection:
                connection.execute(
                    "UPDATE requests_rows SET (value, checksum) = (SELECT value, checksum FROM requests_rows)"
                )
        case damage if database:
            data = bytearray(database.read_bytes())
            used = [offset for offset, byte in enumerate(data) if byte]
            start = chance.choice(used or [0])
            if damage == "flip":
                for offset in chance.sample(used, min(len(used), 40)):
                    data[offset] ^= 1 << chance.randrange(8)
            else:
                data[start:] = chance.randbytes(4096) + data[start + 4096 :] if damage == "page" else b""
            database.write_bytes(data)


@pytest.mark.parametrize("seed", range(4))
def test_every_report_equals_one_made_without_it(demo, cli, seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(workers, "_BATCH_FILES", 100 if seed % 2 else 3)
    place = ("--root", demo.path, "--actor", "mika")
    for step in range(15):
        for words in REPORTS if step == 14 else chance.sample(REPORTS, 2):
            assert cli.json(*words, *place) == cli.json(*words, *place, "--no-index")
        for _ in range(chance.randint(1, 3)):
            with suppress(sqlite3.Error, UnicodeError):  # a damaged index may refuse further damage
                disturb(demo, chance)
        assert rows_and_texts(read(demo)) == rows_and_texts(Reader(demo.root).read())


def test_the_same_bytes_are_parsed_once_for_each_version_of_ours(guild, parsed, monkeypatch):
    guild.write("issues/i-2026-12-25-0002.yaml", "a: [")
    read(guild)
    parsed.clear()
    key = guild.issue()
    read(guild)
    assert parsed == [f"{key}.yaml"]
    monkeypatch.setattr(index, "code_version", lambda: b"next one")
    read(guild)
    assert len(parsed) == 6
    assert entries() == 2


def test_a_warm_read_imports_neither_the_models_nor_textual(demo):
    def imported(*words):
        command = [sys.executable, "-X", "importtime", "-m", "guildboard", *words, "--root", demo.path]
        return subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert " pydantic\n" in imported("status")
    for words in (["status"], ["list", "needs-me"], ["team"]):
        modules = imported(*words)
        assert not [name for name in (" pydantic\n", "textual", "core.records.") if name in modules]


def test_it_is_private_pruned_and_can_be_turned_off(guild, tmp_path, cli):
    keys = [guild.issue(number) for number in (1, 2)]
    write_settings("index: false\n")
    cli("status", "--root", guild.path)
    write_settings("")
    cli("status", "--root", guild.path, "--no-index")
    assert not databases()
    read(guild)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in FOLDERS.cache.rglob("*"))
    (guild.path / f"issues/{keys[0]}.yaml").unlink()
    read(guild)
    assert entries() == entries("issues_texts") == 1
    [old] = databases()
    shutil.rmtree(guild.path)
    read(Guild.create(tmp_path / "other"))
    assert not old.parent.exists()


@pytest.mark.parametrize("trouble", ["locked", "a file in its place", "full"])
def test_an_index_that_cannot_be_used_blocks_nobody(guild, trouble):
    read(guild)
    key = guild.issue()
    command = [sys.executable, "-m", "guildboard", "list", "issues", "--strict", "--root", guild.path]
    with closing(sqlite3.connect(databases()[0])) as other:
        if trouble == "locked":
            other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        elif trouble == "full":
            command[:0] = ["bash", "-c", 'ulimit -f 0; exec "$@"', "-"]
        else:
            shutil.rmtree(FOLDERS.cache)
            FOLDERS.cache.write_text("")
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert key in done.stdout
    assert not done.stderr


@pytest.mark.parametrize("start", [workers._START, "import sys; sys.exit(1)"])
def test_many_files_are_parsed_by_workers_or_here_if_they_die(guild, parsed, monkeypatch, start):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is one core")
    for number in range(1, 61):
        guild.issue(number)
    expected = Reader(guild.root).read([kinds.ISSUES]).records(kinds.ISSUES)
    parsed.clear()
    alive = start == workers._START
    monkeypatch.setattr(workers, "_BATCH_FILES", 3)
    monkeypatch.setattr(workers, "_START", start)
    children = psutil.Process().children()
    assert Reader(guild.root).read([kinds.ISSUES]).records(kinds.ISSUES) == expected
    assert len(parsed) == (0 if alive else 60)
    assert psutil.Process().children() == children


def test_workers_start_only_for_many_files_that_the_index_lacks(guild, parsed, monkeypatch):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is one core")
    started = guild.path.parent / "started"
    monkeypatch.setattr(workers, "_START", f"open({str(started)!r}, 'w'); {workers._START}")
    monkeypatch.setattr(workers, "_MANY_FILES", 20)
    for number in range(1, 21):
        guild.issue(number)
    read(guild)
    assert started.exists()
    assert not any(name.startswith("i-") for name in parsed)
    started.unlink()
    parsed.clear()
    key = guild.issue(21)
    assert len(read(guild).records(kinds.ISSUES)) == 21
    assert parsed == [f"{key}.yaml"]
    assert not started.exists()


def test_a_worker_that_is_stopped_in_the_middle_of_an_answer_finishes_it(guild, tmp_path):
    name = f"{guild.issue(text='tide ' * 60_000)}.yaml"
    with (tmp_path / "question").open("w+b") as question:
        workers.send(question, ("issues", [(name, (guild.path / "issues" / name).read_bytes())]))
        question.seek(0)
        answer = output_despite_a_stop(["-c", workers._START, code_version().hex()], question)
    [(_, texts)] = workers.receive(io.BytesIO(answer))
    assert texts.count(b"tide") == 60_000


def test_every_module_that_makes_a_row_is_in_the_version(tmp_path, monkeypatch):
    script = (
        "import sys; from guildboard.core.store import parsing; from guildboard.core.kinds import KINDS\n"
        "for kind in KINDS: kind.code('rows')\n"
        "print(*(each.__file__ for name, each in sys.modules.items() if '.core.' in name), sep='\\n')"
    )
    used = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    copy = shutil.copytree(parsing._CORE, tmp_path / "core")
    paths = [copy / Path(path).resolve().relative_to(parsing._CORE.resolve()) for path in used]
    monkeypatch.setattr(parsing, "_CORE", copy)
    versions = {code_version.__wrapped__()}
    for path in paths:
        path.write_bytes(path.read_bytes() + b"#")
        versions.add(code_version.__wrapped__())
    assert len(versions) == len(paths) + 1 > 30
