"""Files past the limits are refused in a process that has 1 GB, and never take it down."""

import json
import resource
import subprocess
import sys

import pytest

BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
HOSTILE = {
    "huge": (lambda: "text: " + "x" * 2**24, "16 MiB"),
    "deep block": (lambda: "".join(" " * n + "a:\n" for n in range(4000)), "64 levels"),
    "deep dashes": (lambda: "- " * 1_000_000, "limit"),
    "deep dashes after a BOM": (lambda: "\ufeff" + "- " * 100_000, "64 levels"),
    "deep keys": (lambda: "? " * 100_000, "64 levels"),
    "deep flow": (lambda: "[" * 100_000, "64 levels"),
    "just too deep": (lambda: "a: " + "[" * 64 + "]" * 64, "64 levels"),
    "colons without keys": (lambda: "a: [" + ": " * 100_000, "bad YAML"),
    "colons without keys or blanks": (lambda: "a: [" + '""::,' * 100_000, "too large to check"),
    "alias bomb with odd names": (
        lambda: BOMB.replace("&a", "&\u3000").replace("*a", "*\u3000"),
        "aliases expand",
    ),
    "alias bomb": (lambda: BOMB, "aliases expand"),
    "long text, often repeated": (lambda: f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "aliases expand"),
    "many values": (lambda: "a: [" + "1," * 5_000_000 + "]", "750,000 values"),
}


def status_with_one_gigabyte(guild):
    result = subprocess.run(
        [sys.executable, "-m", "guildboard", "status", "--root", guild.path, "--format", "json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)),
        capture_output=True,
        check=True,
    )
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", HOSTILE)
def test_a_file_past_a_limit_is_an_error_for_that_file_alone(guild, name):
    make, cause = HOSTILE[name]
    guild.write("issues/i-2026-12-25-0001.yaml", make())
    guild.issue(2)
    status = status_with_one_gigabyte(guild)
    [problem] = status["problems"]
    assert cause in problem["message"]
    assert status["counts"]["issues"]["open"] == 1


def test_files_just_inside_the_limits_are_read(guild):
    start = "from: ben\nseverity: low\narea: a\n"
    guild.write("issues/i-2026-12-25-0001.yaml", f"id: i-2026-12-25-0001\n{start}text: {'x' * (2**24 - 100)}")
    deep = "[" * 63 + "]" * 63
    guild.write(
        "issues/i-2026-12-25-0002.yaml", f"id: i-2026-12-25-0002\n{start}text: &t '[['\nb: *t\nc: {deep}"
    )
    guild.write(
        "issues/i-2026-12-25-0003.yaml", f"id: i-2026-12-25-0003\n{start}text: '{'[' * 99}'\nc: {deep}"
    )
    status = status_with_one_gigabyte(guild)
    assert status["problems"] == []
    assert status["counts"]["issues"]["open"] == 3
